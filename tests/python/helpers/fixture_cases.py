"""Tests of a project that uses the `ansible_config` fixture. test_use.py runs them, in this order."""

import lateconf
import pytest
from ansible import constants
from ansible.playbook.play import Play
from ansible.plugins.loader import lookup_loader
from job_support import LOOKUP_PLUGIN, read_field_default, read_option, run_lookup, run_tasks, write_file


def test_settings_that_ansible_copies(ansible_config, tmp_path):
    write_file(f"{tmp_path}/mine.py", LOOKUP_PLUGIN % "found")
    ansible_config({"timeout": 77, "strategy": "free", "lookup_plugins": str(tmp_path)})
    assert (read_field_default("timeout"), Play().strategy, run_lookup("mine")) == (77, "free", "found")
    assert run_tasks({"assert": {"that": "lookup('mine') == 'found'"}}) == 0


def test_a_whole_file_replaces_the_projects(ansible_config):
    ansible_config(ini="[defaults]\nforks = 9", environment={"ANSIBLE_BECOME_USER": "bob"})
    assert (constants.DEFAULT_FORKS, constants.DEFAULT_BECOME_USER) == (9, "bob")
    assert read_field_default("executable") == "/bin/sh"


def test_each_call_adds_to_the_earlier_ones(ansible_config):
    ansible_config(
        {"ssh.ssh_args": "-x"}, ini="[defaults]\nforks = 9\ntimeout = 1", environment={"ANSIBLE_BECOME_USER": "bob"}
    )
    with pytest.raises(lateconf.Error):
        ansible_config({"forks": "many"}, ini="[defaults]\nforks = 2")
    ansible_config({"remote_user": "eve"}, toml="defaults.timeout = 2")
    assert read_option("connection", "ssh", "ssh_args") == "-x"
    assert (constants.DEFAULT_FORKS, constants.DEFAULT_TIMEOUT) == (9, 2)
    assert (constants.DEFAULT_BECOME_USER, constants.DEFAULT_REMOTE_USER) == ("bob", "eve")


def test_a_later_setenv_is_seen(ansible_config, monkeypatch):
    ansible_config({"forks": 9}, environment={"ANSIBLE_TIMEOUT": "1"})
    constants.DEFAULT_BECOME_USER = "assigned"
    monkeypatch.setenv("ANSIBLE_TIMEOUT", "77")
    monkeypatch.setenv("ANSIBLE_SSH_ARGS", "-y")
    assert (constants.DEFAULT_TIMEOUT, read_field_default("timeout")) == (77, 77)
    assert (constants.DEFAULT_FORKS, constants.DEFAULT_BECOME_USER) == (9, "assigned")
    assert read_option("connection", "ssh", "ssh_args") == "-y"
    monkeypatch.delenv("ANSIBLE_TIMEOUT")
    assert read_field_default("timeout") == 10


def test_an_option_of_a_plugin_from_add_directory(ansible_config, tmp_path):
    write_file(f"{tmp_path}/added.py", LOOKUP_PLUGIN % "default")
    lookup_loader.add_directory(str(tmp_path))
    ansible_config({"added.word": "overridden"})
    assert run_lookup("added") == "overridden"


def test_a_variable_that_is_set_without_monkeypatch_reaches_an_option(ansible_config):
    ansible_config({"forks": 9})
    with pytest.MonkeyPatch.context() as other_monkeypatch:
        other_monkeypatch.setenv("ANSIBLE_SSH_ARGS", "-z")
        assert read_option("connection", "ssh", "ssh_args") == "-z"


def test_mocks_of_constants_before_and_after_the_config(ansible_config, monkeypatch):
    monkeypatch.setattr(constants, "DEFAULT_BECOME_USER", "mocked")
    ansible_config({"forks": 50})
    monkeypatch.setattr(constants, "DEFAULT_FORKS", 1)
    constants.DEFAULT_GATHERING = "explicit"
    ansible_config({"gathering": "smart"})
    assert (constants.DEFAULT_FORKS, constants.DEFAULT_GATHERING) == (1, "smart")


def test_setenv_keeps_the_projects_file_and_the_mocks_of_plugins(ansible_config, monkeypatch, tmp_path):
    write_file(f"{tmp_path}/mine.py", LOOKUP_PLUGIN % "found")
    ansible_config({"lookup_plugins": str(tmp_path)})
    monkeypatch.setattr(type(lookup_loader.get("mine")), "run", lambda *args: ["mocked"])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANSIBLE_TIMEOUT", "77")
    assert (run_lookup("mine"), read_field_default("executable")) == ("mocked", "/from/toml")
    monkeypatch.undo()
    assert (run_lookup("mine"), read_field_default("timeout")) == ("found", 10)


def test_nothing_stays():
    assert (constants.DEFAULT_FORKS, constants.DEFAULT_BECOME_USER, Play().strategy) == (5, "root", "linear")
    assert (read_field_default("timeout"), read_field_default("executable")) == (10, "/from/toml")
    assert read_option("connection", "ssh", "ssh_args") not in ("-x", "-y", "-z")
    assert run_lookup("mine") is None
