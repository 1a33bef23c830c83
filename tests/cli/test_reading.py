import json
import os
import pty
import re
import resource
import signal

import pytest

SERVER = """
[defaults]
forks = 9
[galaxy]
server_list = hub
[galaxy_server.hub]
url = https://me:hunter2@hub.invalid/
token = hunter2
[sudo_become_plugin]
password = hunter2 # mine
"""


@pytest.mark.parametrize(
    "command", ["dump -t all", "get forks", "explain local_tmp", "list", "validate", "migrate", "init"]
)
@pytest.mark.traced
def test_reading_creates_and_changes_nothing(shell, command):
    shell.write("ansible.cfg", "[defaults]\nlog_path = log\n")
    shell.home.chmod(0o555)
    calls = shell.run(
        "strace", "-f", "-e", "trace=%file,%process,ftruncate,fchmod,flock", shell.program, *command.split()
    ).stderr
    assert "base.yml" in calls
    # Creating a thread is allowed; the thread's own calls are still checked.
    calls = re.sub(r"clone3?\(.*CLONE_THREAD.*", "", calls)
    assert set(re.findall(r"^(?:\[pid +\d+\] )?(\w+)\(", calls, re.M)) <= {
        "execve",
        "access",
        "openat",
        "newfstatat",
        "readlink",
        "getcwd",
        "exit",
        "exit_group",
    }
    assert calls.count("execve(") == 1
    assert not re.search("O_WRONLY|O_RDWR|O_CREAT", calls)
    assert not list(shell.home.iterdir())


def test_get_accepts_a_name_key_or_variable_and_suggests_a_similar_name(shell):
    shell.write("ansible.cfg", "[defaults]\nforks = 9\n[ssh_connection]\nretries = 3\n")
    for name in ("DEFAULT_FORKS", "forks", "defaults.forks", "ANSIBLE_FORKS"):
        assert shell.lateconf("get", name).stdout == "9\n"
    assert shell.lateconf("get", "ssh.retries").stdout == "3\n"
    assert shell.lateconf("get", "DEFAULT_LOCAL_TMP").stdout == f"{shell.base}\n"
    assert "did you mean DEFAULT_FORKS?" in shell.lateconf("get", "froks", status=1).stderr
    assert "ask for defaults.inventory" in shell.lateconf("get", "hostfile", status=1).stderr
    assert "did you mean ssh.ssh_args?" in shell.lateconf("get", "ssh_arg", status=1).stderr


def test_explain_lists_each_layer_file_and_source(shell):
    shell.write("ansible.toml", "include = 'team.cfg'\n[defaults]\nforks = 9\n")
    shell.write("team.cfg", "[defaults]\nforks = 7\nhome = /srv\n")
    (shell.home / ".ansible.cfg").touch()
    text = shell.lateconf("explain", "forks", env={"ANSIBLE_FORKS": "11"}).stdout
    assert text.replace(str(shell.project), ".").replace(str(shell.home), "~").splitlines() == [
        "DEFAULT_FORKS = 11",
        "  type         integer",
        "  set by       env: ANSIBLE_FORKS",
        "  overrides    ./ansible.toml:3 [defaults] forks = 9",
        "  overrides    ./team.cfg:2 [defaults] forks = 7",
        "  overrides    default = 5",
        "  config file  ./ansible.toml",
        "  includes     ./team.cfg",
        "  skipped      ~/.ansible.cfg: ./ansible.toml comes first",
        "  set it with  ANSIBLE_FORKS (environment)",
        "               [defaults] forks (config file)",
    ]
    assert (
        f"depends on   ANSIBLE_HOME = /srv ({shell.project}/team.cfg:3)"
        in shell.lateconf("explain", "roles_path").stdout
    )


def test_bad_values_are_reported_together_and_fail_only_the_reads_that_need_them(shell):
    shell.write("ansible.cfg", "[defaults]\nforks = x\nnocows = ture\n")
    result = shell.lateconf("dump", status=1)
    assert result.stdout == ""
    assert "ansible.cfg:2: error: DEFAULT_FORKS" in result.stderr
    assert "ansible.cfg:3: error: ANSIBLE_NOCOWS" in result.stderr
    assert shell.lateconf("get", "DEFAULT_TIMEOUT").stdout == "10\n"


@pytest.mark.parametrize(
    "command",
    [
        "dump -t all",
        "dump -t all -f json",
        "dump -t all -f yaml",
        "get hub.token",
        "explain hub.url",
        "validate",
        "validate -f json",
    ],
)
def test_secrets_are_masked_without_show_secrets(shell, command):
    shell.write("ansible.cfg", SERVER)
    result = shell.lateconf(*command.split(), status=None)
    assert "********" in result.stdout
    assert "hunter2" not in result.stdout + result.stderr
    assert "hunter2" in shell.lateconf(*command.split(), "--show-secrets", status=None).stdout


@pytest.mark.parametrize("output_format", ["json", "yaml"])
def test_bytes_that_are_not_utf8_break_no_format(shell, output_format):
    env = {"ANSIBLE_LOG_PATH": os.fsdecode(b"/\xff")}
    assert shell.lateconf("get", "log_path", env=env).stdout == env["ANSIBLE_LOG_PATH"] + "\n"
    assert re.search("/(\ufffd|.uFFFD)", shell.lateconf("dump", "-f", output_format, env=env).stdout)


def test_colour_is_for_terminals_only(shell):
    def dump_to_terminal(env):
        reader, writer = pty.openpty()
        shell.lateconf("dump", "--only-changed", stdout=writer, env=env)
        return os.read(reader, 4096)

    assert b"\033[" in dump_to_terminal({})
    assert b"\033[" not in dump_to_terminal({"NO_COLOR": "1"})
    assert "\033[" not in shell.lateconf("dump").stdout


@pytest.mark.parametrize("disposition", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_the_program_without_a_message(shell, disposition):
    reader, writer = os.pipe()
    os.close(reader)
    result = shell.lateconf(
        "dump", stdout=writer, status=None, preexec_fn=lambda: signal.signal(signal.SIGPIPE, disposition)
    )
    assert (result.stderr, result.returncode) in [("", -signal.SIGPIPE), ("", 128 + signal.SIGPIPE)]


def test_a_full_disk_is_an_error(shell):
    with open("/dev/full", "w") as full:
        assert "No space left" in shell.lateconf("dump", stdout=full, status=1).stderr


def test_help_and_the_man_page_cover_every_command_and_option(shell):
    page = (shell.root / "cli/lateconf.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  ([a-z]+)  ", shell.lateconf("--help").stdout, re.M)
    assert len(commands) == 13
    for command in commands:
        text = shell.lateconf(command, "--help").stdout
        assert f"Examples:\n  lateconf {command}" in text
        assert [word for word in [command, *re.findall(r"--[a-z][a-z-]+", text)] if word not in page] == []
    assert "did you mean dump?" in shell.lateconf("dmup", status=2).stderr


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("ex", "explain"),
        ("get default_fo", "DEFAULT_FORCE_HANDLERS DEFAULT_FORKS"),
        ("sweep --dr", "--dry-run"),
        ("init -f t", "toml"),
    ],
)
def test_bash_completion(shell, command_line, expected):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _lateconf "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"'
    assert (
        shell.run(
            "bash", "-c", script, "-", shell.root / "cli/completion.bash", shell.program, *command_line.split()
        ).stdout
        == expected + "\n"
    )


LIMITS = {
    "16 MiB": ("a.cfg", lambda excess: "[a]\n" + "#" * (2**24 - 4 + excess)),
    "64 levels": ("a.toml", lambda excess: "[" + "a." * (63 + excess) + "a]"),
    "64 bits": ("a.toml", lambda excess: f"[a]\nb = {2**63 - 1 + excess}"),
    "100,000": (
        "definitions.toml",
        lambda excess: "".join(f"\n[settings.S{n}]\ndefault = {n}" for n in range(100_000 + excess)),
    ),
    "1 MiB": (
        "definitions.toml",
        lambda excess: f"[settings.A]\ndefault = '{'x' * (2**19 + excess)}'\n[settings.B]\ndefault = '{{{{ A ~ A }}}}'",
    ),
}


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.traced
def test_input_over_a_limit_is_rejected_in_256_mib_and_input_at_it_works(shell, limit):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28))

    name, make_text = LIMITS[limit]
    option = "--definitions" if name.startswith("definitions") else "-c"
    shell.run(shell.program, "dump", option, shell.write(name, make_text(0)), preexec_fn=limit_memory)
    assert (
        f"limit of {limit}"
        in shell.run(
            shell.program, "dump", option, shell.write(name, make_text(1)), status=1, preexec_fn=limit_memory
        ).stderr
    )


def test_version_names_the_catalog_and_the_file(ansible, shell):
    file = shell.write("ansible.cfg", "")
    text = ansible.lateconf("--version").stdout
    assert "catalog = Ansible {}.{}.".format(*ansible.version) in text
    assert f"config file = {file}" in text
    assert "embedded" in shell.lateconf("--version").stdout
    assert json.loads(ansible.lateconf("dump", "-t", "all", "-f", "json").stdout)
