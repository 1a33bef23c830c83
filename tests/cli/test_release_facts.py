"""What differs between releases of Ansible, on fake installations of the releases that no test installs."""

import json
import re

import pytest
from test_upgrade_gate import run_validate

DEFINITIONS = """
GALAXY_SERVER_LIST: {type: list, ini: [{section: galaxy, key: server_list}]}
DEFAULT_VAULT_IDENTITY_LIST: {type: list, ini: [{section: defaults, key: vault_identity_list}]}
COMPUTED: {default: "{{ BASE ~ '/x' }}"}
BASE: {default: base}
"""
SERVER_OPTIONS = {
    "auth_url": "u",
    "v3": "true",
    "api_version": "3",
    "validate_certs": "false",
    "client_id": "i",
    "client_secret": "s",
    "timeout": "5",
}


def make_runner(shell, version):
    """Return a function that runs lateconf for an installation of Ansible `version`."""
    files = {"config/base.yml": DEFINITIONS, "release.py": f"__version__ = '{version}'", "constants.py": ""}
    for name, text in files.items():
        shell.write(f"package/{name}", text)
    link = shell.home / "ansible-config"
    link.symlink_to(shell.program)
    return lambda *arguments, **options: shell.run(link, *arguments, "--ansible", "package", **options)


def get_read_server_options(shell, run):
    lines = "".join(f"{key} = {value}\n" for key, value in SERVER_OPTIONS.items())
    shell.write("ansible.cfg", f"[galaxy]\nserver_list = hub\n[galaxy_server.hub]\nurl = http://127.0.0.1:0\n{lines}")
    return set(SERVER_OPTIONS) - {finding["name"].split()[-1] for finding in run_validate(run)}


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("2.10.17", ""),
        ("2.11.0", "v3"),
        ("2.12.0", "v3 validate_certs client_id"),
        ("2.13.13", "v3 validate_certs client_id"),
        ("2.14.0", "v3 validate_certs client_id timeout"),
        ("2.15.13", "v3 validate_certs client_id timeout"),
        ("2.16.0", "api_version validate_certs client_id timeout"),
        ("2.18.20", "api_version validate_certs client_id timeout"),
        ("2.19.0", "api_version validate_certs client_id client_secret timeout"),
        ("2.20.0", "validate_certs client_id client_secret timeout"),
    ],
)
def test_each_release_reads_its_own_server_options(shell, version, expected):
    assert get_read_server_options(shell, make_runner(shell, version)) == {"auth_url", *expected.split()}


@pytest.mark.since("2.14")
def test_the_server_options_are_those_of_the_installed_release(ansible, shell):
    code = """
        import ansible.cli.galaxy, ansible.config.manager
        options = getattr(ansible.config.manager, "GALAXY_SERVER_DEF", None) or ansible.cli.galaxy.SERVER_DEF
        print(*(option[0] for option in options))
    """
    expected = set(ansible.run(code, hooked=False).stdout.split()) & set(SERVER_OPTIONS)
    assert get_read_server_options(shell, ansible.lateconf) == expected


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("2.13.13", ["BASE(default) = base", "COMPUTED(default) = {{ BASE ~ '/x' }}"]),
        ("2.14.0", ["BASE(default) = base", "COMPUTED(default) = base/x", "CONFIG_FILE() = None"]),
    ],
)
def test_dump_computes_defaults_and_lists_the_file_since_2_14(shell, version, expected):
    assert re.findall(r"^[BC].*", make_runner(shell, version)("dump").stdout, re.M) == expected


@pytest.mark.parametrize(("version", "severity"), [("2.12.10", "error"), ("2.13.0", "warning")])
def test_a_broken_vault_source_is_skipped_since_2_13(shell, version, severity):
    shell.write("password", "secret")
    shell.write("ansible.cfg", "[defaults]\nvault_identity_list = a@password, b@missing\n")
    assert [finding["severity"] for finding in run_validate(make_runner(shell, version))] == [severity]


@pytest.mark.parametrize("is_listed", [True, False])
def test_galaxy_servers_have_a_limit(shell, is_listed):
    def write_servers(count):
        names = [f"s{index}" for index in range(count)]
        sections = "".join(f"[galaxy_server.{name}]\nurl = u\n" for name in names)
        shell.write("ansible.cfg", f"[galaxy]\nserver_list = {','.join(names if is_listed else names[:1])}\n{sections}")

    write_servers(1000)
    assert json.loads(shell.lateconf("validate", "--format", "json").stdout) == []
    write_servers(1001)
    result = shell.lateconf("validate", status=1)
    assert "more Galaxy servers than the limit of 1000" in result.stdout + result.stderr


def test_the_name_of_a_galaxy_server_has_a_limit(shell):
    result = shell.lateconf("dump", env={"ANSIBLE_GALAXY_SERVER_LIST": "s" * 1025}, status=1)
    assert "longer than the limit of 1024 bytes" in result.stderr
