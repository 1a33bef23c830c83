"""What `validate` says of the settings of ssh, beside real Ansible with a real server."""

import json
import re

import pytest

pytestmark = pytest.mark.slow
MASTER = "-o ControlMaster=auto -o ControlPersist=1"
LONG_NAME = "d" * 110


@pytest.fixture
def check_login(ansible, shell, sshd):
    """Checks that `validate` reports `expected` if Ansible cannot log in, and otherwise nothing."""

    def check(arguments, lines, expected):
        # These come first, so that ssh reaches only the test's server, whichever word it takes for the host.
        server = f"-o HostName=127.0.0.1 -o Port={re.search(r'port=([0-9]+)', sshd)[1]} -o UserKnownHostsFile=/dev/null"
        shell.write("hosts", f"web1 {sshd.replace('ansible_ssh_private_key_file=user_key', '')}")
        text = f"""
            [defaults]
            inventory = hosts
            host_key_checking = false
            private_key_file = user_key
            [ssh_connection]
            control_path_dir = {shell.tmp}
            ssh_args = {server} {arguments}
        """
        config = shell.write("ansible.cfg", text)
        config.write_text(config.read_text() + lines.replace("$TMP", str(shell.tmp)) + "\n")
        findings = json.loads(ansible.lateconf("validate", "--format", "json", status=None).stdout)
        messages = [f"{finding['message']}; {finding['fix']}" for finding in findings]
        assert [bool(expected) and expected in message for message in messages] == [True] * bool(expected), messages
        result = shell.run("ansible", "web1", "-m", "raw", "-a", "true", status=None)
        assert (result.returncode == 0) == (expected is None), result.stdout + result.stderr

    return check


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("""-4C -oCompression=no -o 'SetEnv A=b' -o LocalCommand="a; b" -F /dev/null""", None),
        ('-o LocalCommand="a', "close the quote"),
        pytest.param('-o LocalCommand="a ; b"', "starts a comment even inside quotes", marks=pytest.mark.since("2.9")),
        ("Compression=yes", "argument 7 is not an option"),
        ("-o LocalCommand=echo hello", "argument 9 is not an option"),
        ("-o Compression yes", "argument 8 is an option without its value"),
        ("-o Compression=yes, -o TCPKeepAlive=no", "ends in a comma"),
        ("'-o Compression=yes -o TCPKeepAlive=no'", "inside one pair of quotes"),
        ("--verbose", "argument 7 is not an option"),
        ("-F ~/.ssh/config", "nothing expands ~"),
    ],
)
def test_ssh_must_accept_its_arguments(check_login, arguments, expected):
    check_login(arguments, "", expected)


@pytest.mark.parametrize(
    ("arguments", "lines", "expected"),
    [
        (MASTER, "control_path = %(directory)s/%%h", None),
        (MASTER.lower(), f"control_path = $TMP/{LONG_NAME}", "a socket's can take 90"),
        (f"{MASTER} -o ControlPath=none", f"control_path = $TMP/{LONG_NAME}", None),
        (f"{MASTER} -o ControlPath=/{LONG_NAME}", "", "at least 111 bytes"),
        (f"{MASTER} -o ControlPath=%(directory)s/%h", "", "only in control_path"),
        (MASTER, "control_path = $TMP/missing/%%h", "/missing does not exist"),
        (MASTER, "control_path = $TMP/%%z", "token that ssh lacks"),
        ("", "ssh_executable = ssh -4", "has arguments"),
        ("", "ssh_executable = missing-ssh", "is not a program"),
    ],
)
def test_the_control_path_and_the_program_must_be_usable(check_login, arguments, lines, expected):
    check_login(arguments, lines, expected)


def test_the_private_key_must_exist_and_be_private(check_login, shell):
    key = shell.project / "user_key"
    key.chmod(0o644)
    check_login("", "", "chmod 600")
    key.unlink()
    check_login("", "", "user_key does not exist")


@pytest.mark.since("2.19")
@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("ssh_agent = true", "is not a socket"),
        ("ssh_agent = auto\nssh_agent_executable = missing-agent", "cannot find the program"),
    ],
)
def test_the_agent_must_start(check_login, lines, expected):
    check_login("", f"[connection]\n{lines}", expected)


@pytest.mark.since("2.19")
def test_the_temp_directory_must_fit_the_socket_of_the_agent(check_login, shell):
    shell.env.update(ANSIBLE_SSH_AGENT="auto", ANSIBLE_LOCAL_TEMP=str(shell.tmp))
    check_login("", "", None)
    shell.env["ANSIBLE_LOCAL_TEMP"] = f"{shell.tmp}/".ljust(64, "t")
    check_login("", "", "ssh-agent cannot create its socket")
