"""`use`, and the pytest fixture."""

import logging
import os
import re
import shutil

import lateconf
from job_support import (
    LOOKUP_PLUGIN,
    make_config,
    read_constant,
    read_field_default,
    read_file,
    read_option,
    run_lookup,
    run_tasks,
    write_file,
)
from subprocess_tests import in_hooked_process, mark, raises, warns


@in_hooked_process
def test_use_binds_a_config_and_restores_the_previous_one():
    write_file("team.toml", "defaults.forks = 20\nssh_connection.scp_executable = '-x'")
    config = lateconf.load(file="team.toml")
    with lateconf.use(config):
        import ansible.constants as C

        assert C.DEFAULT_FORKS == 20
    C.DEFAULT_BECOME_USER = "assigned"
    assert (C.DEFAULT_FORKS, C.CONFIG_FILE) == (5, None)
    with lateconf.use(config):
        with lateconf.use(config.with_overrides({"forks": 3, "ssh.scp_executable": "-y"})):
            assert (C.DEFAULT_FORKS, read_option("connection", "ssh", "scp_executable")) == (3, "-y")
        assert (C.DEFAULT_FORKS, C.config.get_config_value("DEFAULT_FORKS")) == (20, 20)
        assert read_option("connection", "ssh", "scp_executable") == "-x"
        assert run_tasks({"assert": {"that": "lookup('config', 'DEFAULT_FORKS') == 20"}}) == 0
    assert (C.DEFAULT_FORKS, C.DEFAULT_BECOME_USER) == (5, "assigned")
    assert read_option("connection", "ssh", "scp_executable") != "-x"


@in_hooked_process
def test_a_module_that_is_first_imported_inside_use_is_rebound_afterwards():
    with lateconf.use(lateconf.load().with_overrides({"timeout": 77})):
        assert read_field_default("timeout") == 77
    assert read_field_default("timeout") == 10


@in_hooked_process
def test_each_config_has_its_own_log_beside_the_applications_handlers():
    from ansible.utils.display import Display

    logging.basicConfig(level=logging.ERROR)
    handlers = list(logging.root.handlers)
    for name in "ab":
        with lateconf.use(make_config(name, "log_path = log")):
            Display().display(f"from {name}")
    Display().display("from neither")
    assert [re.findall("from (.*)", read_file(f"{name}/log")) for name in "ab"] == [["a"], ["b"]]
    assert (logging.root.handlers, logging.root.level) == (handlers, logging.ERROR)


@in_hooked_process
def test_each_config_has_its_own_plugins_and_added_directories():
    from ansible.plugins.loader import lookup_loader

    write_file("outer/mine.py", LOOKUP_PLUGIN % "outer")
    with lateconf.use(lateconf.load()):
        lookup_loader.add_directory("outer")
        assert run_lookup("mine") == "outer"
        with lateconf.use(lateconf.load().with_overrides({"mine.word": "overridden"})):
            assert run_lookup("mine") == "overridden"
    assert run_lookup("mine") is None
    builtin_class = type(lookup_loader.get("env"))
    for name in "aba":
        for plugin in ("mine", "env"):
            write_file(f"{name}/plugins/{plugin}.py", LOOKUP_PLUGIN % name)
        with lateconf.use(make_config(name, "lookup_plugins = plugins")):
            assert (run_lookup("mine"), run_lookup("env")) == (name, name)
    assert type(lookup_loader.get("env")) is builtin_class


@mark.since("2.9")
@in_hooked_process
def test_each_config_has_its_own_collections():
    for name in "ab":
        write_file(f"{name}/collections/ansible_collections/my/tools/plugins/lookup/word.py", LOOKUP_PLUGIN % name)
    configs = {name: make_config(name).with_overrides({"COLLECTIONS_PATHS": "collections"}) for name in "ab"}
    for outer, inner in ("ab", "ba"):
        with lateconf.use(configs[outer]):
            assert run_lookup("my.tools.word") == outer
            with lateconf.use(configs[inner]):
                assert run_lookup("my.tools.word") == inner
            assert run_lookup("my.tools.word") == outer
    raises(ImportError, "my", __import__, "ansible_collections.my.tools")


@mark.since("2.10")
@in_hooked_process
def test_a_collection_that_is_still_found_keeps_its_modules():
    for name in ("a/ansible_collections/my/tools", "b/ansible_collections/my/other"):
        write_file(f"{name}/plugins/lookup/word.py", LOOKUP_PLUGIN % name[0])
    with lateconf.use(lateconf.load().with_overrides({"COLLECTIONS_PATHS": "a"})):
        from ansible_collections.my.tools.plugins.lookup import word

        word.LookupModule.run = lambda *args: ["patched"]
        with lateconf.use(lateconf.load().with_overrides({"COLLECTIONS_PATHS": "b:a"})):
            assert (run_lookup("my.tools.word"), run_lookup("my.other.word")) == ("patched", "b")
        raises(ImportError, "other", __import__, "ansible_collections.my.other")


@in_hooked_process
def test_a_copy_without_a_rebinder_makes_use_raise():
    import ansible.playbook

    write_file("later/unknown.py", "from ansible import constants\nFORKS = constants.DEFAULT_FORKS")
    ansible.playbook.__path__.append(os.path.abspath("later"))
    config = lateconf.load().with_overrides({"forks": 9, "timeout": 77})
    with warns(UserWarning, "ansible.playbook.unknown copied DEFAULT_FORKS .* inside lateconf.use"), lateconf.use(
        config
    ):
        import ansible.playbook.unknown
    with raises(lateconf.Error, "ansible.playbook.unknown copied DEFAULT_FORKS .*lateconf.call"), lateconf.use(
        config.with_overrides({"forks": 3})
    ):
        pass
    assert (read_constant("DEFAULT_FORKS"), read_field_default("timeout")) == (5, 10)


def run_pytest(shell, *arguments):
    variables = {"PYTHONPATH": f"{shell.python_path}:{shell.project}"}
    command = "python3", "-m", "pytest", "-c", os.devnull, "-p", "no:cacheprovider", *arguments
    return shell.run(*command, "-p", "lateconf._pytest", env=variables).stdout


@mark.parametrize("is_ansible_imported_first", [False, True])
def test_the_fixture(shell, is_ansible_imported_first):
    shutil.copy(shell.root / "tests/python/helpers/fixture_cases.py", shell.project / "test_cases.py")
    shell.write("conftest.py", "import lateconf\n\nlateconf.install()")
    shell.write("ansible.toml", "[defaults]\nlibrary = 'library'\nexecutable = '/from/toml'")
    # As pytest-ansible does, before pytest reads conftest.py.
    shell.write(
        "other_plugin.py", "import ansible.executor.task_queue_manager, ansible.cli.adhoc, ansible.plugins.callback"
    )
    options = ["-p", "other_plugin"] * is_ansible_imported_first
    assert " 9 passed" in run_pytest(shell, *options, "--rootdir", ".", "test_cases.py")
    assert shell.directories() == []


def test_the_example_collection(shell):
    shutil.copytree(shell.root / "examples/collection", shell.project, dirs_exist_ok=True)
    assert " 4 passed" in run_pytest(shell, "--rootdir", ".", "tests")
