"""No command prints a secret without --show-secrets, or copies one to a file that more users can read."""

import pytest

CONFIG_WITH_SECRETS = """
[galaxy_server.hub]
token = hunter2
[defaults]
hostfile = a
# old token: hunter2
sudo_user = b
#[galaxy_server.old]
#toekn = hunter2
[galaxy]
server = https://hunter2@example.org
role_skeleton_ignore = ['a']
[ara]
api_kye = hunter2
  hunter2
"""


def run_git(shell, *arguments):
    return shell.run("git", *arguments).stdout.split()


def test_the_diff_omits_secrets_and_still_applies(shell):
    file = shell.write("ansible.cfg", CONFIG_WITH_SECRETS)
    result = shell.lateconf("migrate", "--check", status=1)
    assert "hunter2" not in result.stdout + result.stderr
    assert "hunter2" in shell.lateconf("migrate", "--show-secrets").stdout
    assert "hunter2" in shell.lateconf("view").stdout
    shell.run("patch", "-p0", "--fuzz=0", "-i", shell.write("diff", result.stdout), "-o", "patched")
    shell.lateconf("migrate", "--write")
    assert (shell.project / "patched").read_text() == file.read_text() != CONFIG_WITH_SECRETS.lstrip()


@pytest.mark.parametrize("extra_line", ["", "token = other\n"])
def test_a_secret_under_a_misspelt_key_is_masked_with_a_notice(shell, extra_line):
    shell.write("ansible.cfg", f"[galaxy_server.hub]\nurl = x\ntoekn = hunter2\nzzz = hunter2\n{extra_line}")
    for command in ("validate", "validate --format json", "migrate", "migrate --guess"):
        result = shell.lateconf(*command.split(), status=None)
        assert "toekn = ********" in result.stdout + result.stderr
        assert "hunter2" not in result.stdout + result.stderr
    assert "will not apply" in result.stderr


def test_a_private_directory_keeps_a_merged_file_private(shell):
    shell.write("ansible.toml", "include = '~/mine.cfg'").chmod(0o644)
    (shell.home / "mine.cfg").write_text("[galaxy_server.hub]\ntoken = hunter2\n")
    (shell.home / "mine.cfg").chmod(0o644)
    for home_mode, expected_mode in ((0o700, 0o600), (0o755, 0o644)):
        shell.home.chmod(home_mode)
        shell.lateconf("migrate", "--to", "ini")
        assert (shell.project / "ansible.cfg").stat().st_mode & 0o777 == expected_mode
        (shell.project / "ansible.cfg").unlink()


@pytest.mark.parametrize("is_ignored", [True, False])
def test_git_adds_copies_only_if_it_adds_the_source(shell, is_ignored):
    run_git(shell, "init", "-q")
    shell.write(".gitignore", "ansible.cfg" if is_ignored else "")
    directory = shell.write("a[1]/ansible.cfg", CONFIG_WITH_SECRETS).parent
    shell.lateconf("migrate", "--write", cwd=directory)
    assert ("info/exclude" in shell.lateconf("migrate", "--to", "toml", cwd=directory).stderr) == is_ignored
    run_git(shell, "add", "-A")
    assert len(list(directory.iterdir())) == 3
    assert len(run_git(shell, "ls-files")) == (1 if is_ignored else 4)


def test_no_copy_is_made_if_a_negated_pattern_would_let_git_add_it(shell):
    run_git(shell, "init", "-q")
    shell.write(".gitignore", "ansible.cfg\n!*.toml")
    shell.write("ansible.cfg", CONFIG_WITH_SECRETS)
    assert "would hold a secret" in shell.lateconf("migrate", "--to", "toml", status=1).stderr
    assert not (shell.project / "ansible.toml").exists()


@pytest.mark.parametrize(
    "text",
    [
        "[defaults]\n[general]\ninventory = hunter2\n",
        "[general]\ninventory = ['hunter2', 'b']\n[defaults]\n",
        "[defaults]\n[general]\nhome = hunter2 # hunter2b\n",
        "[defaults]\n[general]\nhome = /hunter2\n",
        "[ssh_connections]\nssh_arg = -o ProxyCommand='sshpass -p\n  hunter2 ssh'\n",
    ],
)
def test_a_value_that_is_masked_before_a_fix_is_masked_after_it(shell, text):
    shell.write("ansible.cfg", text)
    result = shell.lateconf("migrate", "--guess")
    assert "********" in result.stdout
    assert "hunter2" not in result.stdout + result.stderr
    assert shell.lateconf("migrate", "--guess", "--show-secrets").stdout.count("hunter2") >= 2


def test_get_reports_a_mask_on_standard_error(shell):
    shell.write("ansible.cfg", "[galaxy]\nserver = https://me:hunter2@hub/\n[galaxy_server.hub]\ntoken = hunter2\n")
    for name, expected in (("galaxy.server", "https://me:********@hub/\n"), ("hub.token", "********\n")):
        result = shell.lateconf("get", name)
        assert result.stdout == expected
        assert "--show-secrets" in result.stderr
        assert shell.lateconf("get", name, "--show-secrets").stderr == ""
    assert shell.lateconf("get", "forks").stderr == ""


def test_a_refresh_does_not_give_a_secret_to_more_readers_or_to_git(shell):
    run_git(shell, "init", "-q")
    shell.write(".gitignore", "private.cfg")
    shell.write("ansible.toml", "optional_include = 'private.cfg'").chmod(0o644)
    shell.lateconf("migrate", "--to", "ini")
    run_git(shell, "add", "-A")
    shell.write("private.cfg", "[galaxy_server.hub]\ntoken = hunter2\n").chmod(0o600)
    assert "would hold a secret" in shell.lateconf("migrate", "--to", "ini", status=1).stderr
    run_git(shell, "rm", "--cached", "ansible.cfg")
    shell.lateconf("migrate", "--to", "ini")
    assert (shell.project / "ansible.cfg").stat().st_mode & 0o777 == 0o600
    run_git(shell, "add", "-A")
    assert run_git(shell, "ls-files") == [".gitignore", "ansible.toml"]


def test_the_excerpt_of_a_long_line_shows_no_part_of_a_credential(shell):
    shell.write("ansible.cfg", f"[defaults]\nproxi = https://me:{'hunter2' * 100}@hub/\n")
    output = shell.lateconf("validate", status=1)
    assert "proxi" in output.stdout + output.stderr
    assert "hunter2" not in output.stdout + output.stderr
