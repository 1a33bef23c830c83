"""Values of the right type that Ansible cannot use. Each case also runs real Ansible, which must agree."""

import json

import pytest
from test_upgrade_gate import run_validate

PLAY = "- hosts: all\n  gather_facts: false\n  tasks:\n    - debug: {msg: task output}\n"
INI = "[web]\nweb1\n"
YAML = "all:\n  hosts:\n    web1:\n"
SCRIPT = """#!/bin/sh\necho '{"web": {"hosts": ["web1"]}, "_meta": {"hostvars": {}}}'\n"""
GENERATOR = "plugin: generator\nhosts: {name: '{{ a }}'}\nlayers: {a: [web1]}\n"
PERSISTENT_CONNECTION = """
from ansible.plugins.connection import NetworkConnectionBase
DOCUMENTATION = '''
options:
  persistent_command_timeout: {type: int, default: 60}
  persistent_connect_timeout: {type: int, default: 60}
  persistent_log_messages: {type: bool, default: false}
'''
class Connection(NetworkConnectionBase):
    transport = "lasting"

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self._sub_plugin = {"type": "external"}

    def _connect(self):
        self._connected = True
"""


def assert_reported(ansible, expected, **options):
    """Check that `validate` reports `expected` once, or reports nothing if that is None."""
    messages = [f"{finding['message']}; {finding['fix']}" for finding in run_validate(ansible.lateconf, **options)]
    assert [expected in message for message in messages if expected] == [True] * bool(expected), messages
    assert expected or not messages


def require_release(ansible, minor):
    if ansible.version < (2, minor):
        pytest.skip(f"the test applies only since Ansible 2.{minor}")


def run_play(ansible, *arguments, play=PLAY, **options):
    ansible.shell.write("play.yml", play)
    return ansible.shell.run("ansible-playbook", "play.yml", *arguments, status=None, **options)


def prints_result(ansible, *arguments, **options):
    return "task output" in run_play(ansible, *arguments, **options).stdout


@pytest.mark.parametrize(
    ("text", "mode", "expected"),
    [
        ("secret\n", 0o600, None),
        ("#!/bin/sh\necho secret\n", 0o700, None),
        ("#! /usr/bin/env sh\necho secret\n", 0o700, None),
        ("#!/bin/sh\necho secret\n", 0o600, "is not executable"),
        ("#!/bin/sh\r\necho secret\r\n", 0o700, "ends in CR"),
        ("#!/missing/python\nprint('secret')\n", 0o700, "is not installed"),
        ("#!/usr/bin/env missing-python\nprint('secret')\n", 0o700, "is not installed"),
    ],
)
def test_a_password_script_must_run(ansible, shell, text, mode, expected):
    shell.write("plain", "secret\n")
    shell.write("vault.yml", "decrypted\n")
    shell.run("ansible-vault", "encrypt", "--vault-password-file", "plain", "vault.yml")
    shell.write("password", text).chmod(mode)
    shell.write("ansible.cfg", "[defaults]\nvault_password_file = password\n")
    assert_reported(ansible, expected)
    assert ("decrypted" in shell.run("ansible-vault", "view", "vault.yml", status=None).stdout) == (expected is None)


@pytest.mark.parametrize("key", ["become_password_file", "connection_password_file", "vault_identity_list"])
def test_each_password_setting_distinguishes_a_script_from_a_password(shell, key):
    shell.write("ansible.cfg", f"[defaults]\n{key} = prompt.sh\n")
    shell.write("prompt.sh", "#!/bin/sh\necho secret\n")
    assert [finding["fix"] for finding in run_validate(shell.lateconf)] == ["run chmod +x on it"]
    shell.write("prompt.sh", "#!/x9 secret\n")
    assert run_validate(shell.lateconf) == []


@pytest.mark.parametrize(
    ("sources", "options", "since", "expected"),
    [
        ("hosts.ini,hosts.yml,script.sh,good", "", 7, None),
        ("generator.yml", "", 14, None),
        ("generator.yml", "enable_plugins = generator", 14, None),
        ("hosts.ini", "enable_plugins = constructed, ansible.legacy.ini", 14, None),
        ("yaml.txt", "[inventory_plugin_yaml]\nyaml_valid_extensions = .txt", 7, None),
        ("good/*.yml", "", 7, "does not expand the wildcard"),
        ("hosts.ini:hosts.yml", "", 7, "with commas"),
        ("hosts.ini hosts.yml", "", 7, "with commas"),
        ("hosts.ini\n  hosts.yml", "", 7, "with commas"),
        ("hosts.ini", "enable_plugins = constructed", 7, "add ini to enable_plugins"),
        ("good", "enable_plugins = host_list, script", 7, "add yaml to enable_plugins"),
        ("generator.yml", "enable_plugins = yaml, ini", 14, "add auto to enable_plugins"),
        ("generator.yml", "enable_plugins = constructed", 14, "add auto to enable_plugins"),
        ("generator.yml", "enable_plugins = ansible.builtin.generator", 14, "add auto to enable_plugins"),
        ("script.sh", "enable_plugins = yaml", 7, "add script to enable_plugins"),
        ("unexecutable.sh", "", 7, "chmod +x"),
        ("yaml.txt", "", 14, "yaml_valid_extensions"),
        ("good", "ignore_extensions = .yml", 7, "its name ends in .yml"),
        ("good", r"ignore_patterns = \.bak$, ^(a|b)[)*]+?, (?:c)", 7, None),
        ("good", "ignore_patterns = backup,", 7, "matches every name"),
        ("good", "ignore_patterns = *.bak", 7, "regular expressions"),
        ("good", "ignore_patterns = (old", 7, "regular expressions"),
        ("good", "ignore_patterns = old[]", 7, "regular expressions"),
    ],
)
def test_an_inventory_must_yield_hosts(ansible, shell, sources, options, since, expected):
    require_release(ansible, since)
    files = {"hosts.ini": INI, "hosts.yml": YAML, "yaml.txt": YAML, "good/a.yml": YAML, "generator.yml": GENERATOR}
    for name, text in {**files, "good/group_vars/all": "a: 1\n", "unexecutable.sh": SCRIPT}.items():
        shell.write(name, text)
    shell.write("script.sh", SCRIPT).chmod(0o700)
    shell.write("ansible.cfg", f"[defaults]\ninventory = {sources}\n[inventory]\n{options}\n")
    assert_reported(ansible, expected)
    assert ("web1" in shell.run("ansible", "all", "--list-hosts", status=None).stdout) == (expected is None)


def test_an_ini_file_in_an_inventory_directory_depends_on_the_release(ansible, shell):
    shell.write("inventory/hosts.ini", INI)
    shell.write("ansible.cfg", "[defaults]\ninventory = inventory\n")
    assert_reported(ansible, None if prints_result(ansible) else "its name ends in .ini")


def test_a_host_list_is_not_an_inventory_path(ansible, shell):
    shell.write("ansible.cfg", "[defaults]\ninventory = web1,\n")
    assert_reported(ansible, "works only with -i")
    assert "web1" not in shell.run("ansible", "all", "--list-hosts").stdout


def test_only_an_unknown_inventory_plugin_may_parse_any_file(shell):
    shell.write("hosts", INI)
    shell.write("ansible.cfg", "[defaults]\ninventory = hosts\n[inventory]\nenable_plugins = cloud\n")
    shell.write("inventory_plugins/cloud.py", "DOCUMENTATION = 'options: {plugin: {}}'")
    assert [finding["fix"] for finding in run_validate(shell.lateconf)] == ["add ini to enable_plugins"]
    shell.write("inventory_plugins/cloud.py", "DOCUMENTATION = 'options: {}'")
    assert run_validate(shell.lateconf) == []


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("missing:my roles", None),
        ("other,my roles", "with colons"),
        ("other: my roles", "with colons"),
        ("my*", "does not expand the wildcard"),
        ("my roles/web/tasks/main.yml", "is a file"),
    ],
)
def test_a_search_path_takes_directories_between_colons(ansible, shell, path, expected):
    shell.write("my roles/web/tasks/main.yml", "- debug: {msg: task output}\n")
    shell.write("ansible.cfg", f"[defaults]\nroles_path = {path}\n")
    assert_reported(ansible, expected)
    play = "- {hosts: all, gather_facts: false, roles: [web]}\n"
    assert prints_result(ansible, "-i", "web1,", play=play) == (expected is None)


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        ("bright magenta", None),
        ("color208", None),
        ("rgb505", None),
        ("gray7", None),
        ("bright black", "write dark gray"),
        ("Bright_Green", "write bright green"),
        ("gren", "did you mean green?"),
        ("rgb600", "has no colour"),
        ("#00ff00", "has no colour"),
    ],
)
def test_a_color_must_be_known(ansible, shell, color, expected):
    shell.write("ansible.cfg", f"[defaults]\nforce_color = true\n[colors]\nok = {color}\n")
    if color != "bright magenta" and "choices" in json.loads(ansible.lateconf("list", "-f", "json").stdout)["COLOR_OK"]:
        expected = "invalid value"  # This release takes only the names.
    assert_reported(ansible, expected)
    assert prints_result(ansible, "-i", "web1,") == (expected is None)


def test_each_color_of_ansible_is_accepted(ansible, shell):
    code = """
        import json, ansible.constants, ansible.utils.color
        print(json.dumps(getattr(ansible.constants, "COLOR_CODES", None) or ansible.utils.color.codeCodes))
    """
    colors = json.loads(ansible.run(code, hooked=False).stdout)
    assert len(colors) > 10
    for color in colors:
        assert_reported(ansible, None, env={"ANSIBLE_COLOR_OK": color})


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("stdout_callback = derived", None),
        ("stdout_callback = junit", "has the type 'aggregate', not stdout"),
        ("stdout_callback = notifier", "has the type 'notification', not stdout"),
        ("stdout_callback = misplaced", "is a plugin of type lookup, not callback"),
        ("stdout_callback = linear", "is a plugin of type strategy, not callback"),
        ("stdout_callback = default, junit", "write only one name"),
        ("stdout_callback = callback_plugins/derived.py", "is a path"),
        ("strategy = default", "is a plugin of type callback, not strategy"),
        ("home = /dev/null/ansible", "cannot make a directory"),
    ],
)
def test_a_play_must_print_its_results(ansible, shell, line, expected):
    require_release(ansible, 14 if line.startswith("home") else 7)
    source = "from ansible.plugins.{}\nclass {}(Base):\n    CALLBACK_TYPE = '{}'\n    CALLBACK_VERSION = 2.0\n"
    documentation = "DOCUMENTATION = 'extends_documentation_fragment: [default_callback%s]'\n"
    plugins = {
        "derived": documentation % (", result_format_callback" * (ansible.version >= (2, 14)))
        + source.format("callback.default import CallbackModule as Base", "CallbackModule", "aggregate"),
        "notifier": source.format("callback import CallbackBase as Base", "CallbackModule", "notification"),
        "misplaced": source.format("lookup import LookupBase as Base", "LookupModule", ""),
    }
    for name, text in plugins.items():
        if name in line:
            shell.write(f"callback_plugins/{name}.py", text)
    shell.write("ansible.cfg", f"[defaults]\n{line}\n")
    assert_reported(ansible, expected)
    assert prints_result(ansible, "-i", "web1,") == (expected is None)


@pytest.mark.since("2.14")
@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("callbacks_enabled = minimal\nstdout_callback = minimal", None),
        ("callbacks_enabled = minimal", "move it to stdout_callback"),
        ("callback_plugins = minimal", "is the name of a plugin"),
        ("callbacks_enabled = minimal junit", "separate the names with commas"),
    ],
)
def test_a_callback_takes_effect_only_under_its_own_key(ansible, shell, lines, expected):
    shell.write("ansible.cfg", f"[defaults]\n{lines}\n")
    assert_reported(ansible, expected)
    assert ("web1 | SUCCESS" in run_play(ansible, "-i", "web1,").stdout) == (expected is None)


@pytest.mark.since("2.14")
@pytest.mark.until("2.20")
@pytest.mark.parametrize(
    "line", ["transport = paramiko", "stdout_callback = ansible.builtin.oneline", "callbacks_enabled = tree"]
)
def test_a_plugin_is_deprecated_only_if_ansible_warns(ansible, shell, line):
    shell.write("ansible.cfg", f"[defaults]\n{line}\n")
    is_deprecated = "plugin is deprecated" in run_play(ansible, "-i", "web1,").stderr
    assert is_deprecated == (ansible.version >= (2, 19))
    assert_reported(ansible, "is deprecated, and will be removed in Ansible 2.2" if is_deprecated else None)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("transport = paramiko", "will be removed in Ansible 2.21: use the ssh connection"),
        ("stdout_callback = junit", "not stdout"),
        ("callbacks_enabled = minimal", "has the type stdout"),
    ],
)
def test_the_embedded_plugins_have_their_types_and_deprecations(shell, lines, expected):
    shell.write("ansible.cfg", f"[defaults]\n{lines}\n")
    assert expected in shell.lateconf("validate", status=1).stdout


@pytest.mark.since("2.14")
@pytest.mark.parametrize(("mode", "expected"), [("auto_silent", None), ("auto-silent", "is no discovery mode")])
def test_an_interpreter_must_be_a_mode_or_a_program(ansible, shell, mode, expected):
    shell.write("ansible.cfg", f"[defaults]\ninterpreter_python = {mode}\nremote_tmp = {shell.tmp}\n")
    assert_reported(ansible, expected)
    result = shell.run("ansible", "all", "-i", "web1,", "-c", "local", "-m", "ping", status=None)
    assert ("pong" in result.stdout) == (expected is None)


@pytest.mark.since("2.14")
@pytest.mark.parametrize(
    ("line", "command", "expected"),
    [
        ("role_skeleton = skeleton", "role init web", None),
        ("role_skeleton = missing", "role init web", "is not a directory"),
        ("collection_skeleton = missing", "collection init acme.web", "is not a directory"),
        ("cache_dir = /dev/null/cache", "collection install --offline ./acme", "can write or create"),
    ],
)
def test_the_directories_of_galaxy_must_be_usable(ansible, shell, line, command, expected):
    shell.write("skeleton/README.md", "")
    shell.write("acme/galaxy.yml", "{namespace: acme, name: web, version: 1.0.0, readme: README.md, authors: [a]}")
    shell.write("ansible.cfg", f"[galaxy]\nserver = http://127.0.0.1:0\n{line}\n")
    assert_reported(ansible, expected)
    assert (shell.run("ansible-galaxy", *command.split(), status=None).returncode == 0) == (expected is None)


@pytest.mark.parametrize(("directory", "expected"), [("new/retries", None), ("/dev/null/x", "can write or create")])
def test_the_retry_directory_must_be_writable(ansible, shell, directory, expected):
    shell.write("ansible.cfg", f"[defaults]\nretry_files_enabled = true\nretry_files_save_path = {directory}\n")
    assert_reported(ansible, expected)
    assert ("to retry" in run_play(ansible, "-i", "web1,", play=PLAY.replace("debug", "fail")).stdout) == (not expected)


@pytest.mark.since("2.14")
@pytest.mark.parametrize(("socket_bytes", "expected"), [(107, None), (108, "at least 108 bytes")])
def test_the_home_must_fit_the_socket_of_a_persistent_connection(ansible, shell, socket_bytes, expected):
    shell.write("plugins/lasting.py", PERSISTENT_CONNECTION)
    home = f"{shell.tmp}/".ljust(socket_bytes - len("/pc/0123456789"), "h")
    shell.write("ansible.cfg", f"[defaults]\nhome = {home}\ntransport = lasting\nconnection_plugins = plugins\n")
    assert_reported(ansible, expected)
    result = run_play(ansible, "-i", "web1,", play="- {hosts: all, gather_facts: false, tasks: [raw: 'true']}")
    assert (result.returncode, "path too long" in result.stdout) == ((2, True) if expected else (0, False))
