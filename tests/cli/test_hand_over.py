"""Under `run`, stock Ansible uses the values that lateconf reads, and a project means the same in TOML as in INI."""

import os
import re

import pytest

CALLBACK = '''
    from ansible.plugins.callback import CallbackBase

    DOCUMENTATION = """
    name: audit
    options:
      file: {type: path, ini: [{section: audit, key: audit_file}]}
    """

    class CallbackModule(CallbackBase):
        CALLBACK_VERSION = 2.0
        CALLBACK_NAME = "my.tools.audit"
        CALLBACK_NEEDS_ENABLED = True

        def v2_playbook_on_stats(self, stats):
            open(self.get_option("file"), "w").close()
'''


def dump_changed_values(ansible, *arguments, **options):
    dump = ansible.lateconf("run", "--", "ansible-config", "dump", "--only-changed", *arguments, **options).stdout
    return dict(re.findall(r"^(\w+)\(.*?\) = (.*)", dump, flags=re.M))


def list_project(shell):
    return sorted(file.name for file in shell.project.iterdir())


@pytest.fixture
def read_only(shell):
    """Return a command prefix that runs lateconf with the project mounted read-only."""
    if os.geteuid() != 0:
        pytest.skip("needs root, with the right to mount")
    return "unshare", "-m", "sh", "-c", 'mount --bind -o ro "$PWD" "$PWD" && cd "$PWD" && exec "$@"', "-", shell.program


@pytest.mark.parametrize("text", ["[defaults]\nnocows = True # keep", "\ufeff[Defaults]\nnocows = yes"])
def test_stock_gets_the_values_that_lateconf_reads(ansible, shell, text):
    shell.write("ansible.cfg", text)
    values = dump_changed_values(ansible, env={"ANSIBLE_BECOME": '"True"', "ANSIBLE_TIMEOUT": "7 # s"})
    assert [values[name] for name in ("ANSIBLE_NOCOWS", "DEFAULT_BECOME", "DEFAULT_TIMEOUT")] == ["True", "True", "7"]
    assert list_project(shell) == ["ansible.cfg"]


@pytest.mark.parametrize(
    ("line", "name", "expected"),
    [
        ("forks = 2e1", "DEFAULT_FORKS", "20"),
        ("timeout = 7.0", "DEFAULT_TIMEOUT", "7"),
        ("inventory = /a, /b", "DEFAULT_HOST_LIST", "['/a', '/b']"),
        ("vault_identity_list = 'a@prompt', 'b@prompt'", "DEFAULT_VAULT_IDENTITY_LIST", "['a@prompt', 'b@prompt']"),
    ],
)
def test_what_only_older_releases_misread(ansible, shell, line, name, expected):
    def stock_agrees():
        return f" = {expected}\n" in shell.run("ansible-config", "dump", "--only-changed", status=None).stdout

    shell.write("ansible.cfg", f"[defaults]\n{line}\n")
    assert ("where stock Ansible" not in ansible.lateconf("validate", status=None).stdout) == stock_agrees()
    assert dump_changed_values(ansible)[name] == expected
    ansible.lateconf("migrate", "--write")
    assert stock_agrees()


@pytest.mark.parametrize("text", ["[defaults]\nhost_key_checking = ture", "[ssh_connection]\nusetty = ture"])
def test_a_word_that_stock_takes_for_false_is_an_error(shell, text):
    shell.write("ansible.cfg", text)
    assert "ansible.cfg:2: error" in shell.lateconf("run", "--", "touch", "ran", status=125).stderr
    assert (list_project(shell), shell.directories()) == (["ansible.cfg"], [])


@pytest.mark.since("2.14")
def test_the_project_stays_the_config_directory(ansible, shell):
    shell.write("collections/ansible_collections/my/tools/plugins/callback/audit.py", CALLBACK)
    shell.write(
        "site.yml", "- {hosts: all, gather_facts: no, tasks: [debug: {msg: '{{ ansible_config_file | dirname }}'}]}"
    )
    shell.write(
        "ansible.toml",
        "defaults = {callbacks_enabled = ['my.tools.audit'], private_key_file = 'key'}\naudit.audit_file = 'audit.log'",
    )
    assert f'"{shell.project}"' in ansible.lateconf("run", "--", "ansible-playbook", "-i", "a,", "site.yml").stdout
    assert list_project(shell) == ["ansible.toml", "audit.log", "collections", "site.yml"]
    assert dump_changed_values(ansible, "-t", "connection", "ssh")["private_key_file"] == "key"
    assert dump_changed_values(ansible)["DEFAULT_PRIVATE_KEY_FILE"] == f"{shell.project}/key"


@pytest.mark.parametrize("below", ["ansible.cfg", "ansible.toml"])
@pytest.mark.slow
def test_a_subdirectory_keeps_its_own_config(ansible, shell, below):
    shell.write("ansible.toml", "[defaults]\nforks = 8")
    shell.write(f"staging/{below}", "[defaults]\nforks = 9")
    show = "ansible-config dump | grep ^DEFAULT_FORKS"
    script = f"{show}; cd staging; {show}; {shell.program} get forks; {ansible.bin}/{show}; cd ..; {ansible.bin}/{show}"
    values = re.findall(r"\d$", ansible.lateconf("run", "--", "sh", "-c", script).stdout, flags=re.M)
    assert values == ["8", "9", "9", "9" if below == "ansible.cfg" else "5", "8"]
    named = ansible.lateconf("run", "-c", "ansible.toml", "--", "sh", "-c", script).stdout
    assert re.findall(r"\d$", named, flags=re.M) == ["8"] * 5
    assert (list_project(shell), shell.directories()) == (["ansible.toml", "staging"], [])


def test_the_link_of_a_killed_run_is_swept(shell):
    shell.write("ansible.toml", "[defaults]\nforks = 8")
    shell.lateconf("run", "--", "sh", "-c", "kill -9 $PPID", status=-9)
    assert len(list_project(shell)) == 2
    shell.wait_for(lambda: shell.lateconf("sweep") and shell.directories() == [])
    assert list_project(shell) == ["ansible.toml"]


def test_a_read_only_project_runs_if_no_value_changes(ansible, shell, read_only):
    shell.write("ansible.toml", "defaults.roles_path = ['roles']\nara.api_client = 'http'")
    assert f"['{shell.project}/roles']" in shell.run(*read_only, "run", "--", "ansible-config", "dump").stdout


@pytest.mark.parametrize(
    ("config", "file", "text", "reason"),
    [
        ("defaults.private_key_file = 'key'", "empty", "", "write it as an absolute path"),
        ("", "roles/a/tasks/main.yml", "{{ ansible_config_file }}", "main.yml: error: this file uses"),
        (
            "audit.audit_file = 'audit.log'",
            "plays/callback_plugins/audit.py",
            CALLBACK,
            "may read audit_file as a path",
        ),
    ],
)
def test_a_read_only_project_is_rejected_otherwise(shell, read_only, config, file, text, reason):
    shell.write("ansible.toml", config)
    shell.write(file, text)
    message = shell.run(*read_only, "run", "--", "true", status=125).stderr
    assert reason in message
    assert "Read-only file system" in message


def test_validate_fails_where_only_the_toml_file_has_a_key(shell):
    shell.write("ansible.cfg", "[defaults]\nforks = 9")
    shell.write("ansible.toml", "[defaults]\nforks = 9\nno_log = true")
    assert "[defaults] no_log is not in ansible.cfg" in shell.lateconf("validate", status=1).stdout


@pytest.mark.parametrize("command", ["ansible-config dump", "sh -c 'ansible-config dump'"])
def test_a_config_from_a_pipe_reaches_stock(ansible, shell, command):
    script = f"{shell.program} run -c <(printf '[defaults]\\nforks = 9') -- {command}"
    assert re.search(r"DEFAULT_FORKS\(.*\) = 9", shell.run("bash", "-c", script).stdout)
