"""The Python package without Ansible."""

import argparse
import contextlib
import copy
import importlib
import io
import multiprocessing
import os
import pickle
import select
import shutil
import threading
from collections.abc import Mapping
from datetime import timedelta

import pytest


@pytest.fixture
def lateconf(shell, monkeypatch):
    monkeypatch.syspath_prepend(shell.package)
    return importlib.import_module("lateconf")


def test_load_read_and_explain(lateconf, shell):
    file = shell.write("ansible.cfg", "[defaults]\nforks = 9\ntimeout = x\n")
    config = lateconf.load(environment={"ANSIBLE_FORKS": "11", "ANSIBLE_LOG_PATH": "\udcff"}, cwd=shell.project)
    assert (config["DEFAULT_FORKS"], config["DEFAULT_LOG_PATH"], config.files) == (
        11,
        f"{shell.project}/\udcff",
        [str(file)],
    )
    assert config.with_overrides({"DEFAULT_FORKS": 1})["DEFAULT_FORKS"] == 1
    forks = config.explain("DEFAULT_FORKS")
    assert (forks.type, forks.origin.layer, forks.origin.name) == ("integer", "environment", "ANSIBLE_FORKS")
    assert [(str(origin), value) for origin, value in forks.overridden] == [(f"{file}:2", "9"), ("default", 5)]
    with pytest.raises(lateconf.Error, match="expected a whole number") as raised:
        config["DEFAULT_TIMEOUT"]
    assert [
        (diagnostic.setting, diagnostic.origin.line) for diagnostic in raised.value.diagnostics + config.check()
    ] == [("DEFAULT_TIMEOUT", 3)] * 2


def test_own_settings_and_a_directory_as_a_context_manager(lateconf, shell):
    config = lateconf.load(
        shell.root / "examples/tutorial/settings.toml", environment={**shell.env, "BUILDER_UPLOAD_TOKEN": "hunter2"}
    )
    assert list(dict(config)) == ["JOBS", "STATE_DIR", "SCRATCH", "UPLOAD_TOKEN"]
    assert "hunter2" not in repr(config.explain("UPLOAD_TOKEN"))
    factory = lateconf.TmpFactory(config["SCRATCH"])
    assert list(shell.home.iterdir()) == []
    with factory.create() as directory, factory.create() as kept:
        (directory.path / "file").touch()
        assert os.listdir(directory) == ["file"]
        kept.keep()
    assert list((shell.home / ".builder/tmp").iterdir()) == [kept.path]
    with pytest.raises(TypeError):
        shutil.rmtree(config["SCRATCH"])


def test_an_unsupported_override_value_raises(lateconf):
    config = lateconf.load(environment={}, file=os.devnull)
    cyclic_list = []
    cyclic_list.append(cyclic_list)
    for value, error in ((object(), TypeError), (2**64, lateconf.Error), (cyclic_list, lateconf.Error)):
        with pytest.raises(error):
            config.with_overrides({"DEFAULT_FORKS": value})


def get_timeout(config):
    return config["DEFAULT_TIMEOUT"]


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_values_pickle_and_copy_and_owners_raise(lateconf, shell, protocol):
    file = shell.write("ansible.cfg", "[defaults]\nforks = 9\ntimeout = x\n")
    config = lateconf.load(environment={**shell.env, "ANSIBLE_LOG_PATH": "\udcff"}, cwd=shell.project)
    config = config.with_overrides({"DEFAULT_REMOTE_USER": "bob"})
    own_config = lateconf.load(
        shell.root / "examples/tutorial/settings.toml", environment={**shell.env, "BUILDER_UPLOAD_TOKEN": "x"}
    )
    file.unlink()
    for duplicate in (copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value, protocol))):
        for name in ("DEFAULT_FORKS", "DEFAULT_LOG_PATH", "DEFAULT_REMOTE_USER", "DEFAULT_LOCAL_TMP"):
            assert duplicate(config)[name] == config[name] == duplicate(config[name])
        assert duplicate(config.check()) == duplicate(config).check() == config.check() != []
        assert duplicate(own_config) == own_config
        with lateconf.TmpFactory(own_config["SCRATCH"]).create() as directory:
            for owner in (directory, config.explain("DEFAULT_FORKS")):
                with pytest.raises(TypeError):
                    duplicate(owner)


def test_a_config_file_as_definitions_raises_and_names_the_file_parameter(lateconf, tmp_path):
    (tmp_path / "ansible.cfg").write_text("[defaults]\nremote_user = me\n")
    with pytest.raises(lateconf.Error, match="name a config file with file="):
        lateconf.load(tmp_path / "ansible.cfg")


def test_an_error_propagates_from_a_pool_worker(lateconf):
    config = lateconf.load(environment={"ANSIBLE_TIMEOUT": "x"}, file=os.devnull)
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(lateconf.Error) as raised:
        pool.apply_async(get_timeout, [config]).get(60)
    assert raised.value.diagnostics[0].origin.name == "ANSIBLE_TIMEOUT"


def test_a_config_is_a_mapping(lateconf):
    config = lateconf.load(environment={"ANSIBLE_FORKS": "9"}, file=os.devnull)
    assert isinstance(config, Mapping)
    assert (config.get("DEFAULT_FORKS"), config.get("nothing", 1), config.get(7), 7 in config) == (9, 1, None, False)
    assert dict(config.items()) == dict(zip(config, config.values())) == config
    with pytest.raises(KeyError, match=r"^error: .*\n.*did you mean DEFAULT_FORKS") as raised:
        config["DEFAULT_FROKS"]
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), lateconf.Error)
    with pytest.raises(lateconf.Error, match="whole number"):
        config.with_overrides({"DEFAULT_FORKS": "x"}).get("DEFAULT_FORKS", 1)


@pytest.mark.parametrize("action", ["close", "create"])
def test_other_threads_run_while_a_directory_is_removed_or_swept(lateconf, shell, action):
    factory = lateconf.TmpFactory(lateconf.TmpBase(shell.base))
    directory = factory.create() if action == "close" else None
    path = directory.path if directory else shell.base / ("lateconf-" + "a" * 26)
    for number in range(2000):
        (path / str(number)).mkdir(parents=True)
    link_count = path.stat().st_nlink
    thread = threading.Thread(target=directory.close if directory else factory.create)
    thread.start()
    entry_counts = set()
    while thread.is_alive():
        with contextlib.suppress(FileNotFoundError):
            entry_counts.add(len(os.listdir(path)) if link_count < 2000 else path.stat().st_nlink - 2)
    assert not path.exists()
    assert len(entry_counts - {0, 2000}) > 1


def test_validate_and_migrate(lateconf, shell):
    file = shell.write("ansible.cfg", "[defaults]\nhostfile = hosts\nfroks = 9\nmine = 1\n")
    rules = [shell.write("rules.toml", "ini.'defaults.mine' = {}")]

    def load():
        return lateconf.load(environment={"ANSIBLE_FROKS": "1"}, cwd=shell.project, ansible="none")

    findings = lateconf.validate(load(), rules=rules)
    assert [(finding.diagnostic.cause, finding.diagnostic.origin.key, finding.migration) for finding in findings] == [
        ("renamed", "hostfile", "certain"),
        ("typo", "froks", "guess"),
        ("removed", "mine", "certain"),
        ("typo", "", "guess"),
    ]
    assert (findings[0].text, findings[0].diagnostic.origin.section) == ("hostfile = hosts", "defaults")
    [migration] = lateconf.plan_migration(load(), guess=True)
    assert "+forks = 9\n" in migration.diff
    assert migration.changes[1][1] == ["DEFAULT_FORKS: 5 -> 9"]
    assert [finding.text for finding in migration.left] == ["mine = 1"]
    assert "hostfile" in migration.write().read_text()
    assert file.read_text() == migration.text
    assert lateconf.plan_migration(load())[0].write() is None
    assert "forks = 9" in lateconf.write_converted(load(), "toml").read_text()


@pytest.fixture
def load_runner(lateconf, shell):
    shell.write("runner.toml", '[runners.a]\nurl = "u"\ntoken_file = "token"\n')
    shell.write("token", "hunter2\n")
    definitions = shell.root / "examples/runner/settings.toml"
    return lambda **options: lateconf.load(
        definitions, environment={"HOME": str(shell.home)}, cwd=shell.project, **options
    )


def check_concurrency(config, problems):
    if config.settings().concurrent > 2:
        problems.add("CONCURRENT", "too many", "lower it")


def test_groups_and_units_are_python_values(load_runner):
    config = load_runner().with_overrides({"check_interval": timedelta(milliseconds=1500), "runners.a.limit": 1})
    settings = config.settings()
    assert (settings.check_interval, settings.cache_max_size) == (timedelta(seconds=1.5), 2 << 30)
    assert (settings.runners["a"].name, settings.runners["a"].token) == ("a", "hunter2")
    assert (
        dict(config)["runners"]["a"].items() >= {"URL": "u", "TOKEN": "hunter2", "LIMIT": 1, "IMAGE": "debian"}.items()
    )
    assert (config["runners.a.url"], config.explain("runners.a.url").origin.line) == ("u", 2)
    assert "hunter2" not in repr(settings.runners) + repr(config.explain("runners.a.token"))


def test_settings_raises_every_diagnostic_and_an_exception_in_a_check_propagates(lateconf, load_runner, shell):
    shell.write("runner.toml", "concurent = 3\ncheck_interval = 1\n")
    with pytest.raises(lateconf.Error) as raised:
        load_runner().with_check(check_concurrency).settings()
    assert [(diagnostic.origin.line, diagnostic.cause) for diagnostic in raised.value.diagnostics] == [
        (1, "typo"),
        (2, "bad-value"),
    ]
    assert not isinstance(raised.value, KeyError)
    with pytest.raises(ZeroDivisionError):
        load_runner().with_check(lambda *_: 1 / 0).check()


def test_validate_raises_for_a_check_that_names_an_unknown_setting(lateconf, load_runner):
    with pytest.raises(lateconf.Error, match="CONCURENT"):
        lateconf.validate(load_runner().with_check(lambda config, problems: problems.add("CONCURENT", "too high")))


def test_a_pickle_keeps_secret_files_env_files_and_checks(lateconf, load_runner, shell):
    config = load_runner(env_files=[shell.write("more", "RUNNER_CONCURRENT=3\n")]).with_check(check_concurrency)
    for name in ("more", "token"):
        (shell.project / name).unlink()
    restored = pickle.loads(pickle.dumps(config))
    assert restored["runners.a.token"] == "hunter2"
    assert [repr(diagnostic) for diagnostic in restored.check()] == [
        f"{shell.project}/more:1: error: CONCURRENT: too many\n  fix: lower it"
    ]
    assert [finding.diagnostic for finding in lateconf.validate(restored)] == restored.check()


def test_flags_are_added_to_the_callers_parser(lateconf, shell):
    definitions, parser = shell.root / "tests/constants/settings.toml", argparse.ArgumentParser()
    flags = lateconf.Flags(parser, definitions)
    assert "--max-wait DURATION" in parser.format_help()

    def parse_settings(command_line):
        config = lateconf.load(definitions, environment={})
        return config.with_overrides(command_line=flags.values(parser.parse_args(command_line.split()))).settings()

    settings = parse_settings("--port 1,2 --port 3 --max-wait 9s --max-wait 2m --color -c --no-color")
    assert (settings.ports, settings.wait, settings.color, settings.class_) == (
        [1, 2, 3],
        timedelta(minutes=2),
        False,
        "new",
    )
    assert parse_settings("").color


def test_repeated_list_and_dict_flags_keep_every_value(lateconf, shell):
    definitions = shell.write(
        "s.toml", "[settings]\nV = {type = 'list', cli = 'volume'}\nL = {type = 'dict', cli = 'label'}"
    )
    parser = argparse.ArgumentParser()
    flags = lateconf.Flags(parser, definitions)
    arguments = parser.parse_args(["--volume", "/a:/b:ro,z", "--volume", "/c", '--label={"a": 1}', '--label={"b": 2}'])
    config = lateconf.load(definitions, environment={}).with_overrides(command_line=flags.values(arguments))
    assert dict(config) == {"V": ["/a:/b:ro,z", "/c"], "L": {"a": 1, "b": 2}}


def pickle_round_trip(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle_round_trip])
def test_a_copy_reloads_and_watches_the_same_files(lateconf, load_runner, shell, duplicate):
    config = load_runner(env_files=[shell.write("variables", "RUNNER_CONCURRENT=1\n")]).with_check(check_concurrency)
    assert duplicate(config).__reduce__() == config.__reduce__()
    live = lateconf.LiveConfig(duplicate(config))
    shell.write("variables", "RUNNER_CONCURRENT=3\n")
    assert [diagnostic.message for diagnostic in live.reload().problems] == ["too many"]
    shell.write("variables", "RUNNER_CONCURRENT=2\n")
    assert live.reload().changed == ["CONCURRENT", "runners.a.LIMIT"]


@pytest.fixture
def config_with_key(lateconf, shell):
    shell.write("ansible.cfg", "[defaults]\nprivate_key_file = /keys/a\nforks = 9\n[ssh_connection]\nretries = 3\n")
    return lateconf.load(environment={"ANSIBLE_FORKS": "11"}, cwd=shell.project, ansible="none")


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle_round_trip])
def test_unset_restores_the_default(lateconf, config_with_key, duplicate):
    assert duplicate(lateconf.UNSET) is lateconf.UNSET
    overrides = dict.fromkeys(["private_key_file", "forks", "ssh.retries"], lateconf.UNSET)
    config = duplicate(config_with_key.with_overrides(overrides))
    assert (config["DEFAULT_PRIVATE_KEY_FILE"], config["DEFAULT_FORKS"]) == (None, 5)
    assert [config.explain(name).value for name in ("ssh.private_key_file", "ssh.retries")] == [None, 0]
    assert config.explain("forks").origin.layer == "default"
    with pytest.raises(TypeError):
        config.with_overrides({"roles_path": [lateconf.UNSET]})


@pytest.mark.parametrize(
    ("name", "value", "setting"),
    [
        ("private_key_file", "", "DEFAULT_PRIVATE_KEY_FILE"),
        ("private_key_file", None, "DEFAULT_PRIVATE_KEY_FILE"),
        ("ssh.private_key_file", None, "ssh.private_key_file"),
        ("forks", "", "DEFAULT_FORKS"),
        ("ssh.retries", "", "ssh.reconnection_retries"),
    ],
)
def test_an_override_that_would_be_dropped_raises_and_names_unset(lateconf, config_with_key, name, value, setting):
    with pytest.raises(lateconf.Error, match=r"lateconf\.UNSET") as raised:
        config_with_key.with_overrides({name: value})
    assert raised.value.diagnostics[0].setting == setting


def test_none_sets_nothing_where_no_path_or_secret_stays_in_effect(config_with_key):
    assert config_with_key.with_overrides({"forks": None, "log_path": None, "inventory": None}) == config_with_key


def test_a_live_config_reloads_through_select(lateconf, load_runner, shell):
    live = lateconf.LiveConfig(load_runner().with_check(check_concurrency))

    def write_and_reload(text):
        shell.write("runner.toml", text)
        while select.select([live], [], [], 20)[0]:
            reload = live.reload_if_changed()
            if reload:
                return reload

    assert write_and_reload("concurrent = 2") == (True, ["CONCURRENT", "runners.a"], [])
    assert [diagnostic.message for diagnostic in write_and_reload("concurrent = 3").problems] == ["too many"]
    assert (live.current["CONCURRENT"], live.reload().is_applied) == (2, False)


def test_run_config_command_uses_the_streams_of_sys(lateconf, shell, monkeypatch, capsys):
    def run_command(*arguments):
        return lateconf.run_config_command(["config", *arguments], shell.root / "tests/commands/settings.toml")

    monkeypatch.chdir(shell.project)
    monkeypatch.setenv("RUNNER_CONCURRENT", "7")
    assert (run_command("get", "concurrent"), capsys.readouterr()) == (0, ("7\n", ""))
    assert run_command("get", "concurent") == 1
    assert "did you mean CONCURRENT?" in capsys.readouterr().err
    monkeypatch.setattr("sys.stdin", io.StringIO("concurrent = 0\n"))
    assert run_command("validate", "-") == 1
    assert "runner.toml:1: error: CONCURRENT" in capsys.readouterr().out
    monkeypatch.setattr("sys.stdout", None)
    assert run_command("dump") == 0
    with pytest.raises(TypeError, match="argv must be a list, got the string 'config dump'"):
        lateconf.run_config_command("config dump", shell.root / "tests/commands/settings.toml")
