"""What a job and its descendants receive of its config."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import lateconf
from job_support import (
    LOOKUP_PLUGIN,
    build_ssh_variables,
    evaluate_in_module,
    make_config,
    read_constant,
    read_field_default,
    read_file,
    read_option,
    run_command,
    write_file,
    write_playbook,
)
from subprocess_tests import in_caller, mark, raises


@in_caller
def test_overrides_reach_ansible_by_any_name_that_get_takes():
    write_file(
        "a/lookup_plugins/mine.py",
        "from ansible.plugins.lookup import LookupBase\nDOCUMENTATION = 'options: {word: {default: x}}'\nclass LookupModule(LookupBase): run = None",
    )
    config = make_config(
        "a", "forks = 9\nlookup_plugins = lookup_plugins", ANSIBLE_SSH_RETRIES="1", ANSIBLE_HOST_KEY_CHECKING="1"
    )
    mine = config.with_overrides(
        {
            "forks": 20,
            "ssh.retries": 3,
            "ANSIBLE_HOST_KEY_CHECKING": False,
            "ssh_connection.ssh_args": "-x",
            "mine.word": "y",
        }
    )
    retries = mine.explain("ssh.retries").name
    assert [lateconf.call(variant, read_constant, "DEFAULT_FORKS") for variant in (config, mine)] == [9, 20]
    assert [lateconf.call(variant, read_option, "connection", "ssh", retries) for variant in (config, mine)] == [1, 3]
    assert [
        lateconf.call(mine, read_option, "connection", "ssh", name) for name in ("host_key_checking", "ssh_args")
    ] == [False, "-x"]
    assert lateconf.call(mine, read_option, "lookup", "mine", "word") == "y"
    raises(lateconf.Error, "did you mean DEFAULT_FORKS", config.with_overrides, {"froks": 1})
    raises(KeyError, "ssh.retrys", config.with_overrides, {"ssh.retrys": 1})
    raises(lateconf.Error, "whole number", config.with_overrides, {"ssh.retries": "many"})


@in_caller
def test_unset_restores_the_default_in_a_job():
    config = make_config("a", "private_key_file = /keys/a", ANSIBLE_FORKS="9")
    config = config.with_overrides({"private_key_file": lateconf.UNSET, "forks": lateconf.UNSET})
    assert lateconf.call(config, read_constant, "DEFAULT_PRIVATE_KEY_FILE") is None
    assert lateconf.call(config, read_constant, "DEFAULT_FORKS") == 5
    assert lateconf.call(config, read_option, "connection", "ssh", "private_key_file") is None


@in_caller
def test_a_failing_check_stops_a_command_with_its_own_cwd_or_env():
    config = make_config("a", "forks = 9").with_check(lambda _, problems: problems.add("DEFAULT_FORKS", "too many"))
    for options in ({}, {"cwd": "."}, {"env": dict(os.environ)}, {"env": os.environb}):
        raises(lateconf.Error, "too many", lateconf.run, config, ["true"], **options)


def run_nested_everywhere(config, shell_command):
    """Return the output of `shell_command` as a job's command, as a function's subprocess and as a task."""
    playbook = write_playbook({"shell": f"{shell_command} >nested-output"}, name=f"{config.cwd}/site.yml")
    run_command(config, playbook)
    return [
        lateconf.run(config, shell_command, shell=True, capture_output=True, text=True, check=True).stdout,
        lateconf.call(config, subprocess.check_output, shell_command, shell=True, text=True),
        read_file(f"{config.cwd}/nested-output"),
    ]


@mark.slow
@in_caller
def test_a_nested_command_gets_the_overrides():
    write_file("a/production", "production-host")
    write_file("a/staging", "staging-host")
    config = make_config("a", "inventory = production").with_overrides({"inventory": "staging"})
    for output in run_nested_everywhere(config, "ansible all --list-hosts"):
        assert output.split()[2:] == ["staging-host"]


@mark.since("2.14")
@mark.slow
@in_caller
def test_a_nested_command_does_not_get_a_value_that_unset_hides():
    config = make_config("a", "private_key_file = /keys/a\nforks = 9", ANSIBLE_REMOTE_USER="bob")
    config = config.with_overrides({"private_key_file": lateconf.UNSET, "remote_user": lateconf.UNSET})
    for output in run_nested_everywhere(config, "ansible-config dump --only-changed"):
        assert "DEFAULT_FORKS" in output and "/keys/a" not in output and "bob" not in output
    assert sorted(os.listdir("a")) == ["ansible.cfg", "nested-output", "site.yml"]


@mark.since("2.9")
@in_caller
def test_a_secret_or_a_template_is_not_exported_and_hides_the_lower_layers():
    config = make_config("a", "[sudo_become_plugin]\npassword = from-file", ANSIBLE_REMOTE_USER="from-variable")
    for overrides, reason in (
        ({"sudo.become_pass": "hunter2"}, "secret"),
        ({"remote_user": "{{ hunter2 }}"}, "template"),
    ):
        raises(lateconf.Error, reason, lateconf.run, config.with_overrides(overrides), "env")
        config_with_override = config.with_overrides(overrides)
        visible = lateconf.call(config_with_override, subprocess.getoutput, 'env; cat "${ANSIBLE_CONFIG:-ansible.cfg}"')
        assert "hunter2" not in visible
        assert ("from-file" in visible, "from-variable" in visible) == (reason != "secret", reason != "template")
    assert (
        lateconf.call(config.with_overrides({"sudo.become_pass": "x"}), read_option, "become", "sudo", "become_pass")
        == "x"
    )


@mark.since("2.14")
@in_caller
def test_an_exported_option_does_not_change_other_readers_of_its_variable():
    config = lateconf.load().with_overrides({"ssh.private_key_file": "/keys/a"})
    assert lateconf.call(config, os.getenv, "ANSIBLE_PRIVATE_KEY_FILE") == "/keys/a"
    assert lateconf.call(config, read_constant, "DEFAULT_PRIVATE_KEY_FILE") is None


@mark.since("2.19")
@mark.slow
@in_caller
def test_ansibles_own_assignment_beats_the_override_of_ssh_agent(sshd):
    variables = build_ssh_variables(sshd)
    overrides = {"ssh_agent": "auto", "ssh.private_key": read_file("user_key"), "host_key_checking": False}
    config = make_config(".", ANSIBLE_LOCAL_TEMP=os.environ["TMPDIR"]).with_overrides(overrides)
    assert "ok=1" in run_command(config, write_playbook({"raw": "true"}, variables=variables))


@in_caller
def test_a_module_can_set_variables_before_it_imports_ansible():
    write_file("other/ansible.cfg", "[defaults]\nforks = 7\ntimeout = 77")
    source = """import os
import ansible.release
os.environ.update(ANSIBLE_NO_LOG="1", ANSIBLE_CONFIG=%r)
import ansible.constants as C
os.environ["ANSIBLE_REMOTE_USER"] = "too late"
C.DEFAULT_EXECUTABLE = "/assigned"
from job_support import LOOKUP_PLUGIN
from job_support import read_field_default
RESULT = [C.DEFAULT_FORKS, C.DEFAULT_REMOTE_USER, C.DEFAULT_BECOME_USER, C.DEFAULT_NO_LOG, *map(read_field_default, ["timeout", "executable"])]
"""
    write_file("app.py", source % os.path.abspath("other/ansible.cfg"))
    config = make_config("a", "forks = 9").with_overrides({"become_user": "bob"})
    assert lateconf.call(config, evaluate_in_module, "app", "RESULT") == [7, None, "bob", True, 77, "/assigned"]
    write_file("early.py", "import os\nos.environ['ANSIBLE_TIMEOUT'] = '55'\nimport ansible.playbook.play")
    lateconf.set_warm_parents(preload=["early"])
    assert lateconf.call(config, read_field_default, "timeout") == 55


def import_in_threads():
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(read_field_default, ["timeout"] * 8))


@in_caller
def test_threads_that_import_ansible_together_all_get_the_jobs_values():
    assert lateconf.call(make_config("a", "timeout = 77"), import_in_threads) == [77] * 8


@in_caller
def test_the_caller_sees_an_edit_to_a_plugins_options():
    config = make_config("a", "lookup_plugins = plugins")
    for word in ("first", "second edition"):
        write_file("a/plugins/mine.py", LOOKUP_PLUGIN % word)
        assert config.explain("mine.word").value == word
    os.remove("a/plugins/mine.py")
    raises(KeyError, "mine.word", config.explain, "mine.word")
