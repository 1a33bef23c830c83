"""Ansible's real commands, with and without the drop-in."""

import pytest

PLAYBOOK = """
- hosts: all
  gather_facts: false
  vars_files: [secret.yml]
  tasks:
    - template: {src: page.j2, dest: "{{ out }}/page"}
    - copy: {src: secret.yml, dest: "{{ out }}/plain"}
    - copy: {content: "{{ item }}", dest: "{{ out }}/item{{ item }}"}
      loop: [1, 2]
    - include_tasks: more.yml
"""
MORE = """
- copy:
    content: "{{ lookup('config', 'DEFAULT_FORKS') }} {{ lookup('greet') }} {{ lookup('greet', times=3) }}"
    dest: "{{ out }}/looked_up"
"""
PLUGIN = '''
from ansible.plugins.lookup import LookupBase

DOCUMENTATION = """
lookup: greet
options:
  word: {default: hello, ini: [{section: greet, key: word}]}
  mark: {default: "?", vars: [{name: greet_mark}]}
  times: {type: int, default: 1, ini: [{section: greet, key: times}]}
"""

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        self.set_options(var_options=variables, direct=kwargs)
        return [self.get_option("word") * self.get_option("times") + self.get_option("mark")]
'''
EXPECTED = {"page": "a says hush", "plain": "word: hush\n", "item1": "1", "item2": "2", "looked_up": "9 hihi! hihihi!"}


def get_launcher(ansible):
    return ansible.python, "-m", "lateconf"


@pytest.fixture
def play(ansible, shell):
    files = {
        "site.yml": PLAYBOOK,
        "more.yml": MORE,
        "lookup_plugins/greet.py": PLUGIN,
        "secret.yml": "word: hush\n",
        "password": "x",
    }
    for name, text in {**files, "page.j2": "{{ inventory_hostname }} says {{ word }}"}.items():
        shell.write(name, text)
    shell.write("ansible.cfg", "[defaults]\nforks = 9\n[greet]\nword = hi\ntimes = 2\n")
    shell.run(*get_launcher(ansible), "ansible-vault", "encrypt", "--vault-password-file=password", "secret.yml")

    def run(launcher, name, connection="ansible_connection=local"):
        out = shell.project / name
        out.mkdir()
        variables = f"out={out} greet_mark=! ansible_python_interpreter={ansible.python} ansible_remote_tmp={shell.project}/remote {connection}"
        output = shell.run(
            *launcher, "ansible-playbook", "-i", "a,", "--vault-password-file=password", "-e", variables, "site.yml"
        ).stdout
        assert shell.directories() == []
        return {file.name: file.read_text() for file in out.iterdir()}, output

    return run


@pytest.mark.slow
def test_a_playbook_gives_the_same_with_and_without(ansible, play):
    ours = play(get_launcher(ansible), "ours")
    assert ours == play((), "stock")
    assert ours[0] == EXPECTED


@pytest.mark.slow
def test_over_ssh_with_the_config_in_toml(ansible, shell, play, sshd):
    (shell.project / "ansible.cfg").rename(shell.project / "team.cfg")
    arguments = "-F /dev/null -o UserKnownHostsFile=/dev/null -o LogLevel=QUIET"
    shell.write(
        "ansible.toml",
        f"include = 'team.cfg'\ndefaults.host_key_checking = false\n[ssh_connection]\npipelining = true\nssh_args = '{arguments}'\n",
    )
    assert play(get_launcher(ansible), "out", sshd)[0] == EXPECTED


def test_warnings_show_once_however_many_workers_meet_them(ansible, shell):
    shell.write("lookup_plugins/greet.py", PLUGIN)
    shell.write(
        "ansible.cfg",
        "[defaults]\nforks = '9'\nsquash_actions = a\njinja2_native = no\ncallback_whitelist = tree\n[greet]\ntimes = 2 # twice\n",
    )
    shell.write(
        "site.yml",
        "- {hosts: all, gather_facts: no, connection: local, tasks: [debug: {msg: \"{{ lookup('greet') }}\"}]}",
    )
    result = shell.run(*get_launcher(ansible), "ansible-playbook", "-i", "a,b,c", "site.yml")
    assert result.stdout.count("hellohello?") == 3
    assert [" ".join(result.stderr.split()).count(part) for part in ("DEFAULT_FORKS", "times: read")] == [1, 1]
    shell.write("ansible.cfg", "[defaults]\nsquash_actions = a\njinja2_native = no\ncow_whitelist = a\n")
    ours, stock = (
        shell.run(*launcher, "ansible-playbook", "-i", "a,", "site.yml").stderr
        for launcher in (get_launcher(ansible), ())
    )
    assert ours.count("DEPRECATION") == stock.count("DEPRECATION")
    assert ours.count("DEPRECATION") > 0 or ansible.version in ((2, 16), (2, 17))


def test_ansible_galaxy_runs(ansible, shell):
    shell.run(*get_launcher(ansible), "ansible-galaxy", "init", "--offline", "web")
    assert (shell.project / "web/tasks/main.yml").exists()


@pytest.mark.since("2.14")
def test_ansible_connection_reads_the_toml_config_too(ansible, shell):
    plugin = '''
        from ansible import constants
        from ansible.plugins.connection import NetworkConnectionBase

        DOCUMENTATION = """
        options:
          persistent_connect_timeout: {type: int, default: 10}
          persistent_command_timeout: {type: int, default: 10}
          persistent_log_messages: {type: bool, default: false}
        """

        class Connection(NetworkConnectionBase):
            transport = "probe"

            def __init__(self, *arguments, **options):
                super().__init__(*arguments, **options)
                self._sub_plugin = {"type": "external"}

            def _connect(self):
                self._connected = True

            def forks(self):
                return constants.DEFAULT_FORKS
    '''
    action = """
        from ansible.module_utils.connection import Connection
        from ansible.plugins.action import ActionBase

        class ActionModule(ActionBase):
            def run(self, tmp=None, task_vars=None):
                return {"failed": Connection(self._connection.socket_path).forks() != 9}
    """
    shell.write("connection_plugins/probe.py", plugin)
    shell.write("action_plugins/ask.py", action)
    shell.write("library/ask.py", "")
    shell.write("site.yml", "- {hosts: all, gather_facts: no, connection: probe, tasks: [ask: {}]}")
    file = shell.write("ansible.toml", "[defaults]\nforks = 9\n")
    shell.run(*get_launcher(ansible), "ansible-playbook", "-i", "a,", "site.yml", env={"ANSIBLE_CONFIG": str(file)})
