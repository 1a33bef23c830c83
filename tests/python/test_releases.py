"""The hook keeps what each release does with a value."""

import shutil
from pathlib import Path

from subprocess_tests import in_hooked_process, mark

SHOW = "import ansible.constants as C\nprint(repr(C.DEFAULT_REMOTE_USER), C.DEFAULT_GATHERING)"


def test_quotes_in_a_variable_and_a_word_outside_the_choices_read_as_in_stock(ansible, shell):
    shell.write("ansible.cfg", f"[defaults]\ngathering = {'False' if ansible.version < (2, 11) else 'smart'}")
    ours, stock = (ansible.run(SHOW, hooked, env={"ANSIBLE_REMOTE_USER": '"bob"'}) for hooked in (True, False))
    assert (ours.stdout, ours.stderr) == (stock.stdout, stock.stderr)


@mark.since("2.22")
def test_a_password_is_redacted_and_a_templar_is_used_as_in_stock(ansible, shell):
    tasks = "debug: {msg: \"{{ lookup('config', 'become_pass', plugin_type='become', plugin_name='sudo') }}\"}"
    shell.write("site.yml", f"- {{hosts: localhost, gather_facts: no, tasks: [{tasks}]}}")
    output = shell.run(
        ansible.python, "-m", "lateconf", "ansible-playbook", "site.yml", env={"ANSIBLE_BECOME_PASS": "hunter2hunter2"}
    )
    assert "$REDACTED$" in output.stdout
    code = """
        import ansible.constants as C
        from ansible.template import Templar
        for name in ("DEFAULT_REMOTE_USER", "DEFAULT_FORKS"):
            print(C.config.get_config_value(name, templar=Templar(variables={"number": 7})))
    """
    code = code.replace(
        "for name", "import os; C.DEFAULT_FORKS; os.environ['ANSIBLE_FORKS'] = '{{ number }}'\n        for name"
    )
    for hooked in (True, False):
        assert ansible.run(code, hooked, env={"ANSIBLE_REMOTE_USER": "u{{ number }}"}).stdout == "u7\n7\n"


@mark.since("2.19")
def test_what_a_later_release_adds_still_runs_or_is_rejected(ansible, shell):
    package = Path(ansible.run("import ansible\nprint(ansible.__path__[0])", hooked=False).stdout.strip())
    later = shutil.copytree(package, shell.project / "ansible", ignore=shutil.ignore_patterns("__pycache__", "modules"))

    def edit(file, old, new):
        text = (later / file).read_text()
        assert old in text
        (later / file).write_text(text.replace(old, new))

    edit("config/base.yml", "\nDEFAULT_REMOTE_USER:\n", "\nDEFAULT_REMOTE_USER:\n  loud: true\n")
    edit("config/manager.py", "        self._plugins = {}\n", "        self._plugins = {}\n        self._mark = '!'\n")
    edit(
        "config/manager.py",
        "        return value, origin\n",
        "        return value + self._mark if 'loud' in locals().get('defs', {}).get(config, ()) else value, origin\n",
    )
    assert ansible.run(SHOW, env={"ANSIBLE_REMOTE_USER": "bob"}).stdout == "'bob!' implicit\n"
    edit("constants.py", "variables=vars()))\n", "variables=vars()))\n    print(setting)\n")
    assert "does not recognise" in ansible.run(SHOW, status=1).stderr


def test_warnings_reach_the_log_and_errors_say_so_once(ansible, shell):
    command = ansible.python, "-m", "lateconf", "ansible", "localhost", "-m", "debug"
    shell.write("ansible.cfg", "[defaults]\nlog_path = log\nforks = '9'")
    assert "[WARNING]: " in shell.run(*command).stderr
    assert "DEFAULT_FORKS" in (shell.project / "log").read_text()
    assert "DEFAULT_FORKS" in ansible.run(SHOW).stderr
    shell.write("ansible.cfg", "[defaults]\nforks = many")
    message = shell.run(*command, status=None).stderr
    assert "ansible.cfg:2: DEFAULT_FORKS: invalid value" in " ".join(message.split())


@mark.parametrize("is_enabled", [True, False])
def test_deprecations_follow_their_switch_and_reach_the_log(ansible, shell, is_enabled):
    old = "squash_actions = a\njinja2_native = no\ncow_whitelist = a\nmodule_lang = C\nansible_managed = x\nerror_on_undefined_vars = 1\ncollections_paths = a"
    shell.write("ansible.cfg", f"[defaults]\nlog_path = log\ndeprecation_warnings = {is_enabled}\n{old}")
    result = shell.run(ansible.python, "-m", "lateconf", "ansible", "localhost", "-m", "debug")
    assert ("DEPRECAT" in result.stderr) == ("DEPRECAT" in (shell.project / "log").read_text()) == is_enabled


@in_hooked_process
def test_a_task_does_not_parse_the_base_definitions_again():
    from embedded_job import C, EmbeddedJob

    type(C.config)._read_definitions = None
    assert EmbeddedJob().run({"ping": {}}) == 0
    assert C.config.get_configuration_definition("INTERPRETER_PERL") is None
