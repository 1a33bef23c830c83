import json
import os
import re
import signal

import jsonschema
import pytest
import tomllib

OLD = """
# The team's settings
[defaults]
hostfile = hosts
callback_whitelist = ['junit', 'ansible.builtin.junit']
host_key_checking = True # always
gather_timeout = 20
become = True
roles_path = roles:~/roles
library = "modules"

[ssh_connections]
pipelining = True
scp_if_ssh = True

[accelerate]

[ara]
api_client = http"""


def test_validate_reports_compiler_style_and_as_json(shell):
    file = shell.write("ansible.cfg", OLD)
    text = shell.lateconf("validate", status=1).stdout
    assert (
        f"{file}:3: warning: [defaults] hostfile was renamed, and is ignored since 2.8\n  | hostfile = hosts\n  fix: write [defaults] inventory\n"
        in text
    )
    findings = json.loads(shell.lateconf("validate", "--format", "json", status=1).stdout)
    assert [(finding["line"], finding["cause"], finding["migration"]) for finding in findings[3:5]] == [
        (6, "removed", "certain"),
        (7, "wrong-section", "guess"),
    ]
    shell.write("ansible.cfg", "[ara]\napi_client = http\n")
    assert "notice: [ara] belongs to ara" in shell.lateconf("validate").stdout


def test_validate_knows_installed_collections_and_galaxy_servers(shell):
    shell.write(
        "ansible.cfg",
        "[defaults]\ncollections_path = .\n[callback_mine]\nlevel = high\n[galaxy]\nserver_list = hub\n[galaxy_server.hub]\nurll = x\n",
    )
    shell.write(
        "ansible_collections/my/tools/plugins/callback/mine.py",
        "DOCUMENTATION = 'options: {level: {type: int, ini: [{section: callback_mine, key: level}]}}'",
    )
    text = shell.lateconf("validate", status=1).stdout
    for expected in (
        "ansible.cfg:4: warning: my.tools.mine.level: invalid value",
        "typo for [galaxy_server.hub] url",
        "hub.url: this setting is required",
    ):
        assert expected in text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_diff_is_what_write_does(shell, ending):
    file = shell.project / "ansible.cfg"
    original = OLD.replace("\n", ending).encode()
    file.write_bytes(original)
    with (shell.home / "diff").open("w") as diff:
        shell.lateconf("migrate", "--guess", "--check", status=1, stdout=diff)
    assert file.read_bytes() == original
    shell.run("patch", "--binary", "-p0", "-i", shell.home / "diff", "-o", shell.home / "patched")
    assert (
        "changes a value in effect: DEFAULT_BECOME: False -> True"
        in shell.lateconf("migrate", "--guess", "--write").stderr
    )
    assert file.read_bytes() == (shell.home / "patched").read_bytes()
    assert (shell.project / "ansible.cfg.bak").read_bytes() == original
    assert shell.lateconf("migrate", "--guess", "--check").stdout == ""
    shell.lateconf("validate")


@pytest.mark.parametrize("call", ["write", "fchown", "fsync", "linkat", "renameat2"])
@pytest.mark.traced
def test_a_kill_at_any_step_leaves_an_intact_file(shell, call):
    old, new = "[defaults]\nhostfile = a\n", "[defaults]\ninventory = a\n"
    statuses = set()
    for count in range(1, 6):
        file = shell.write("ansible.cfg", old)
        command = (
            "strace",
            "-e",
            f"inject={call}:signal=KILL:when={count}",
            shell.program,
            "migrate",
            "--write",
            "--ansible",
            "none",
        )
        statuses.add(shell.run(*command, status=None).returncode)
        assert file.read_text() in (old, new)
    assert -9 in statuses
    assert not list(shell.project.glob(".*"))


LONGER_CONFIG = "[defaults]\ncallback_whitelist = ['junit']\n"
SHORTER_CONFIG = "[defaults]\ncallbacks_enabled = junit\n"


def build_overwrite_command(shell, injection):
    """Returns a `migrate --write` under strace, on a file system that cannot swap files."""
    options = ["-f", "-o", shell.home / "trace", "-e", "inject=renameat2:error=EINVAL", "-e", f"inject={injection}"]
    return ["strace", *options, shell.program, "migrate", "--write", "--ansible", "none"]


@pytest.mark.traced
def test_a_kill_before_the_truncation_of_an_overwrite_leaves_an_intact_file(shell):
    file = shell.write("ansible.cfg", LONGER_CONFIG)
    shell.run(*build_overwrite_command(shell, "ftruncate:signal=KILL"), status=None)
    assert "killed by SIGKILL" in (shell.home / "trace").read_text()
    assert file.read_text().rstrip() in (LONGER_CONFIG.rstrip(), SHORTER_CONFIG.rstrip())


@pytest.mark.traced
def test_an_overwrite_finishes_after_its_process_group_is_killed(shell):
    file = shell.write("ansible.cfg", LONGER_CONFIG)
    command = build_overwrite_command(shell, "ftruncate:delay_enter=500000")
    # With -DDD the tracer leaves the process group, so it outlives the kill.
    with shell.start(command[0], "-DDD", *command[1:], start_new_session=True) as process:
        shell.wait_for(lambda: file.read_text().startswith(SHORTER_CONFIG))
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate(timeout=60)
    assert file.read_text() == SHORTER_CONFIG
    assert (shell.project / "ansible.cfg.bak").read_text() == LONGER_CONFIG


def test_env_lines_keep_any_value_as_text(shell):
    value = "a'b $(touch hacked) `x`\n\\"
    env = {
        "ANSIBLE_HOSTS": value,
        "ANSIBLE_SCP_IF_SSH": "yes",
        "ANSIBLE_GALAXY_TOKEN": "hunter2",
        "ANSIBLE_BECOME_PAS": "hunter2",
        "ANSIBLE_X\n;": "",
    }
    script = shell.lateconf("migrate", "--env", "--guess", env=env).stdout
    assert "hunter2" not in script
    show = 'printf "%s|" "$ANSIBLE_INVENTORY" "$ANSIBLE_SSH_TRANSFER_METHOD" "$ANSIBLE_BECOME_PASS" "${ANSIBLE_HOSTS-gone}"'
    assert shell.run("sh", "-ec", script + show, env=env).stdout == f"{value}|scp|hunter2|gone|"


def test_to_toml_never_overwrites_and_can_be_undone(shell):
    file = shell.write("ansible.cfg", "[defaults]\nforks = 9\n")
    file.chmod(0o640)
    shell.lateconf("migrate", "--to", "toml")
    assert (shell.project / "ansible.toml").stat().st_mode == file.stat().st_mode
    assert "exists already" in shell.lateconf("migrate", "--to", "toml", "-c", file, status=1).stderr
    file.unlink()
    shell.lateconf("migrate", "--to", "ini")
    assert file.read_text().partition("\n")[2] == "[defaults]\nforks = 9\n"
    (shell.project / "ansible.toml").unlink()
    shell.lateconf("migrate", "--to", "toml")
    assert (shell.project / "ansible.toml").read_text() == "[defaults]\nforks = 9\n"


def test_to_ini_refreshes_its_own_output_unless_that_was_edited(shell):
    generated = shell.project / "ansible.cfg"
    for forks in (7, 8, 9):
        shell.write("ansible.toml", f"defaults.forks = {forks}")
        shell.lateconf("migrate", "--to", "ini")
        assert shell.lateconf("get", "forks", "-c", generated).stdout == f"{forks}\n"
        generated.write_bytes(generated.read_bytes().replace(b"\n", b"\r\n"))
    assert sorted(path.name for path in shell.project.iterdir()) == ["ansible.cfg", "ansible.toml"]
    shell.lateconf("validate")
    assert "exists already" in shell.lateconf("migrate", "--to", "ini", "-c", generated, status=1).stderr
    for text in (generated.read_text() + "timeout = 1\n", "[defaults]\nforks = 9\n", ""):
        generated.write_text(text)
        assert "exists already" in shell.lateconf("migrate", "--to", "ini", status=1).stderr
        assert generated.read_text() == text


def test_merging_a_private_layer_gives_a_private_file_that_agrees(shell):
    shell.write("ansible.toml", "include = 'sub/mine.cfg'")
    shell.write("sub/mine.cfg", "[defaults]\nroles_path = roles\n[galaxy_server.hub]\ntoken = hunter2\n").chmod(0o600)
    shell.lateconf("migrate", "--to", "ini")
    assert (shell.project / "ansible.cfg").stat().st_mode & 0o777 == 0o600
    shell.lateconf("validate")


def test_a_migrated_file_fits_the_schema_and_a_wrong_type_does_not(shell):
    shell.write("ansible.cfg", OLD + "\n[galaxy_server.hub]\ntimeout = 5\n")
    shell.lateconf("migrate", "--write", "--guess")
    shell.lateconf("migrate", "--to", "toml")
    schema = json.loads(shell.lateconf("schema").stdout)
    jsonschema.validate(tomllib.loads((shell.project / "ansible.toml").read_text()), schema)
    for invalid_line in (
        "defaults.forks = 'many'",
        "defaults.gathering = 'often'",
        "galaxy_server.hub.timeout = true",
        "forks = 1",
        "include = 1",
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(tomllib.loads(invalid_line), schema)


@pytest.mark.since("2.14")
def test_stock_ansible_agrees_after_migration_and_on_toml(ansible, shell):
    def extract_values(result):
        return re.sub(r"^(CONFIG_FILE|DEFAULT_LOCAL_TMP).*|\(/.*?\)", "", result.stdout, flags=re.M)

    shell.write("ansible.cfg", OLD.partition("[ara]")[0])
    ansible.lateconf("migrate", "--write", "--guess")
    if ansible.version >= (2, 20):
        ansible.config("validate", "-t", "all")
    stock = extract_values(ansible.config("dump", "-t", "all"))
    assert "CALLBACKS_ENABLED = ['junit', 'ansible.builtin.junit']" in stock
    dumped = extract_values(ansible.lateconf("dump", "-t", "all"))
    ansible.lateconf("migrate", "--to", "toml")
    (shell.project / "ansible.cfg").unlink()
    assert extract_values(ansible.lateconf("dump", "-t", "all")) == dumped
    assert extract_values(ansible.lateconf("run", "--", "ansible-config", "dump", "-t", "all")) == stock


def test_the_result_for_a_key_does_not_depend_on_other_keys(shell):
    shell.write(
        "ansible_collections/my/tools/plugins/callback/mine.py",
        "DOCUMENTATION = 'options: {user: {type: int, ini: [{section: defaults, key: remote_user}]}}'",
    )
    statuses = set()
    for extra_lines in ("", "[ara]\nx = 1\n"):
        shell.write("ansible.cfg", f"[defaults]\ncollections_path = .\nremote_user = bob\n{extra_lines}")
        statuses.add(shell.lateconf("validate", status=None).returncode)
    assert len(statuses) == 1


def test_env_lines_rewrite_values_that_stock_misreads(shell):
    env = {"ANSIBLE_HOST_KEY_CHECKING": '"True"', "NO_COLOR": "please"}
    script = shell.lateconf("migrate", "--env", "--check", env=env, status=1).stdout
    assert shell.run("sh", "-ec", script + "echo $ANSIBLE_HOST_KEY_CHECKING $NO_COLOR", env=env).stdout == "True 1\n"


@pytest.mark.parametrize("name", ["settings", "ansible.cfg.bak", "ansible.cfg.j2"])
def test_a_named_file_is_ini_unless_it_ends_in_toml(shell, name):
    assert shell.lateconf("get", "forks", "-c", shell.write(name, "[defaults]\nforks = 9")).stdout == "9\n"


@pytest.mark.traced
def test_an_edit_just_before_the_rename_is_not_lost(shell):
    file = shell.write("ansible.cfg", "[defaults]\nhostfile = a\n")
    pause = "strace", "-o", shell.home / "trace", "-e", "inject=rename,renameat2:delay_enter=1000000:when=1"
    process = shell.start(*pause, shell.program, "migrate", "--write", "--ansible", "none")
    shell.wait_for(lambda: (shell.project / "ansible.cfg.bak").exists())
    file.write_text("[defaults]\nforks = 9\n")
    assert "changed while" in process.communicate(timeout=60)[1]
    assert [path.read_text() for path in shell.project.iterdir()] == ["[defaults]\nforks = 9\n"]


def test_the_rules_in_the_definitions_apply_at_load_and_migrate_every_layer(shell):
    definitions = shell.root / "tests/migration/rules/runner.toml"
    file = shell.write(
        "runner.toml", '[[runners]]\nname = "ci"\nurl = "u"\ndocker.allowed_images = ["a"] # only this\n'
    )
    env_file = shell.write("ci.env", "RUNNER_CHECK_INTERVAL=10\n")

    def run(*arguments, **options):
        return shell.run(shell.program, "--definitions", definitions, *arguments, "--env-file", env_file, **options)

    def dump_values():
        return re.sub(r"\(.*?\)", "", run("dump").stdout)

    values = dump_values()
    assert ("POLL = 10s" in values, "ALLOWED_IMAGES = ['a']" in values) == (True, True)
    assert "`runner config migrate --write` updates the file" in run("get", "poll").stderr
    assert "ci.env:1: warning: RUNNER_CHECK_INTERVAL is deprecated" in run("validate", status=1).stdout
    run("migrate", "--check", status=1)
    assert "changes a value in effect" not in run("migrate", "--write").stderr
    assert file.read_text().endswith('container.allowed_images = ["a"] # only this\n')
    assert env_file.read_text() == "RUNNER_SCHEDULER_POLL=10s\n"
    assert (dump_values(), run("get", "poll").stderr) == (values, "")
    run("validate")


def test_a_pickled_config_keeps_its_rules_and_python_validates_and_migrates_with_them(shell):
    shell.write("runner.toml", "workers = 4\n")
    code = f"""
        import pickle, lateconf
        config = pickle.loads(pickle.dumps(lateconf.load("{shell.root}/tests/migration/rules/runner.toml")))
        print(config["CONCURRENT"], len(config.check()), len(lateconf.validate(config)))
        print(lateconf.plan_migration(config)[0].text)
    """
    result = shell.run("/usr/bin/python3", shell.write("script.py", code), env={"PYTHONPATH": shell.python_path})
    assert result.stdout == "4 1 1\nscheduler.concurrent = 4\n\n"
