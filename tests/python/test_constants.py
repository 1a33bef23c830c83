"""ansible.constants and its manager, beside stock's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import lateconf
from job_support import write_file
from subprocess_tests import in_hooked_process, mark, raises

CONFIG = """
[defaults]
forks = 9
remote_user = "{{ quoted }}"
ansible_managed = {{ plain }}
roles_path = a:~/b
vault_identity_list = a, b
nocows = yes
[ssh_connection]
ssh_args = -C
retries = 2
"""
DESCRIBE = """
    import json, sys
    from embedded_job import *; from job_support import *

    def describe(value):
        tags = getattr(sys.modules.get("ansible.module_utils._internal._datatag"), "AnsibleTagHelper", None)
        items = [describe(item) for item in value] if isinstance(value, (list, tuple)) else repr(value)
        return [type(value).__name__, items, sorted(map(repr, tags.tags(value))) if tags else []]

    values = {name: describe(getattr(C, name)) for name in C.config.get_configuration_definitions() if name != "DEFAULT_LOCAL_TMP"}
    values["names"] = [name for name in dir(C) if name.isupper()]
    if os.environ["AFTER_A_PLAY"]:  # A play fills the caches.
        plugins.connection_loader.get("ssh", class_only=True)
        job = EmbeddedJob()
        job.run({"debug": {}})
        job.clean_up()
    for kind, name in (("connection", "ssh"), ("shell", "sh"), ("callback", "default"), ("lookup", "ini")):
        getattr(plugins, kind + "_loader").get(name, class_only=True)
        for live in ({}, {"variables": {"ansible_port": "22", "ansible_user": None}, "keys": {"timeout": 3}, "direct": {"ssh_args": "-x"}}):
            for option in C.config.get_configuration_definitions(kind, name):
                value, origin = C.config.get_config_value_and_origin(option, plugin_type=kind, plugin_name=name, **live)
                values["%s %s %s" % (name, option, bool(live))] = [describe(value), origin]
    values["deprecated"] = sorted({name for name, _ in C.config.DEPRECATED})
    print(json.dumps(values))
"""


@mark.parametrize("after_a_play", ["", "yes"])
def test_values_types_origins_and_trust_equal_stocks(ansible, shell, after_a_play):
    shell.write("ansible.cfg", CONFIG)
    env = {
        "ANSIBLE_TIMEOUT": "7",
        "ANSIBLE_RUN_TAGS": "a,b",
        "ANSIBLE_LIBRARY": "x:y",
        "ANSIBLE_SSH_EXECUTABLE": "{{ ssh }}",
        "AFTER_A_PLAY": after_a_play,
    }
    ours, stock = (
        json.loads(ansible.run(DESCRIBE, hooked, env=env).stdout.splitlines()[-1]) for hooked in (True, False)
    )
    assert len(stock) > 200
    assert ours == stock


@in_hooked_process
def test_each_definition_is_whole_when_it_is_requested_individually():
    import ansible.constants as C

    individual = {name: C.config.get_configuration_definition(name) for name in C.config.list_setting_names()}
    assert "_base_defs" not in vars(C.config) and individual["DEFAULT_FORKS"]["description"]
    assert individual == {name: C.config.get_configuration_definitions()[name] for name in individual}
    assert C.config.get_configuration_definition("DEFAULT_FORKS") == individual["DEFAULT_FORKS"]


def test_a_path_can_be_assigned_and_read_while_python_ends(ansible):
    result = ansible.run("""
        import ansible.constants as C
        C.DEFAULT_FORKS
        class Restorer:
            def __del__(self):
                C.DEFAULT_LOCAL_TMP = "/mine"
                print(C.DEFAULT_LOCAL_TMP)
        restorer = Restorer()
    """)
    assert result.stdout == "/mine\n"


@in_hooked_process
def test_a_caller_may_change_the_list_that_it_gets():
    import ansible.constants as C

    default_paths = list(C.DEFAULT_ROLES_PATH)
    for _ in range(3):
        paths = C.config.get_config_value("DEFAULT_ROLES_PATH")
        assert paths == default_paths
        paths.append("mine")


@in_hooked_process
def test_importing_makes_nothing_and_takes_the_environment_as_it_is_then():
    import ansible.constants as C

    os.environ["ANSIBLE_FORKS"] = "8"
    os.chdir("/")
    assert C.DEFAULT_FORKS == 5
    assert C.config.get_config_value("DEFAULT_FORKS") == 8
    os.environ["ANSIBLE_FORKS"] = "9"
    assert C.config.get_config_value("DEFAULT_FORKS") == 9
    assert os.listdir(os.environ["HOME"]) == []


@in_hooked_process
def test_the_module_behaves_like_one():
    from unittest import mock

    import ansible.constants as C

    C.DEFAULT_TIMEOUT = 1
    C.set_constant("DEFAULT_POLL_INTERVAL", 2)
    with mock.patch("ansible.constants.DEFAULT_FORKS", 3):
        assert (C.DEFAULT_TIMEOUT, C.DEFAULT_POLL_INTERVAL, C.DEFAULT_FORKS) == (1, 2, 3)
    assert vars(C)["DEFAULT_FORKS"] == 5 and not hasattr(C, "NO_SUCH")
    assert {"DEFAULT_FORKS", "DEFAULT_LOCAL_TMP", "config"} <= set(C.__all__) <= set(dir(C))

    saved = C.DEFAULT_LOCAL_TMP
    with mock.patch.object(C, "DEFAULT_LOCAL_TMP", "/mine"):
        assert C.DEFAULT_LOCAL_TMP == "/mine"
    C.DEFAULT_LOCAL_TMP = saved
    os.rmdir(saved)
    assert os.path.isdir(C.DEFAULT_LOCAL_TMP)
    namespace = {}
    exec("from ansible.constants import *", namespace)
    assert namespace["DEFAULT_FORKS"] == 5


@in_hooked_process
def test_reloading_and_copying():
    import copy
    import importlib
    import os

    import ansible.constants as C

    assert C.DEFAULT_FORKS == 5 and C.DEFAULT_LOCAL_TMP
    os.environ.update(ANSIBLE_FORKS="9", ANSIBLE_LOCAL_TEMP="moved")
    importlib.reload(C)
    assert (C.DEFAULT_FORKS, os.path.dirname(C.DEFAULT_LOCAL_TMP)) == (9, os.path.abspath("moved"))
    assert copy.deepcopy(C.config).get_config_value("DEFAULT_FORKS") == 9


def test_defaults_that_only_python_can_hold_are_stocks(ansible):
    code = """
        import datetime
        import ansible.constants as C
        defaults = ["{{ word }}", {1: "a"}, datetime.date(2020, 1, 2), 2**70, "plain"]
        C.config.initialize_plugin_configuration_definitions("cache", "mine", {str(n): {"default": one} for n, one in enumerate(defaults)})
        print([C.config.get_plugin_options("cache", "mine", variables=variables) for variables in (None, {"word": "w"})])
    """
    assert ansible.run(code).stdout == ansible.run(code, hooked=False).stdout


@in_hooked_process
def test_errors_are_ansibles_own():
    write_file("ansible.cfg", "[defaults]\nhost_key_checking = ture\n")
    import ansible.constants as C
    from ansible.errors import AnsibleError, AnsibleOptionsError

    raises(AnsibleOptionsError, "did you mean true", getattr, C, "DEFAULT_FORKS")
    raises(AnsibleError, "NO_SUCH", C.config.get_config_value, "NO_SUCH")
    C.config.initialize_plugin_configuration_definitions("cache", "mine", {"url": {"required": True}})
    raises(AnsibleError, "(?i)required", C.config.get_plugin_options, "cache", "mine")
    raises(AnsibleOptionsError, "No such file", type(C.config), "gone.cfg")
    result = subprocess.run(
        [sys.executable, "-m", "lateconf", "ansible", "localhost", "-m", "debug"], capture_output=True
    )
    assert result.returncode != 0
    assert b"ansible.cfg:2" in result.stderr


@in_hooked_process
def test_variables_are_read_one_key_at_a_time():
    from embedded_job import C, plugins

    class Lazy(dict):
        read = []  # noqa: RUF012

        def get(self, name, default=None):
            self.read.append(name)
            return dict.get(self, name, default)

        __iter__ = items = keys = values = __getitem__ = None

    plugins.connection_loader.get("ssh", class_only=True)
    assert C.config.get_plugin_options("connection", "ssh", variables=Lazy(ansible_port=22, other=1))["port"] == 22
    assert Lazy.read.count("ansible_port") == 1 and "other" not in Lazy.read


@in_hooked_process
def test_the_rest_of_the_managers_surface():
    write_file("ansible.toml", "[defaults]\nforks = 9\n")
    write_file("other.cfg", "[defaults]\nforks = 3\n")
    write_file("definitions.yml", "MINE: {type: int, ini: [{section: defaults, key: forks}]}")
    import ansible.constants as C
    from ansible.config.manager import ConfigManager, ensure_type

    assert isinstance(C.config, ConfigManager) and ensure_type("1", "int") == 1
    assert C.CONFIG_FILE == C.config._config_file == os.path.abspath("ansible.toml")
    assert C.config._parsers[C.CONFIG_FILE].get("defaults", "forks") == "9"
    assert C.config.get_config_value("DEFAULT_FORKS", cfile="other.cfg") == 3
    assert ConfigManager("other.cfg").get_config_value("DEFAULT_FORKS") == 3
    assert ConfigManager(defs_file="definitions.yml").get_config_value("MINE") == 9
    assert b"/ansible.toml) = 9" in subprocess.check_output(
        [sys.executable, "-m", "lateconf", "ansible-config", "dump"]
    )


@in_hooked_process
def test_install_twice_is_harmless_and_too_late_is_an_error():
    finders = list(sys.meta_path)
    lateconf.install()
    import ansible.constants  # noqa: F401

    lateconf.install()
    assert [finder for finder in sys.meta_path if "lateconf" in repr(finder)] == finders[:1]
    command = [sys.executable, "-c", "import ansible.constants, lateconf; lateconf.install()"]
    # Stock Ansible 2.7 leaves its temp directory behind.
    late = subprocess.run(command, env={**os.environ, "ANSIBLE_LOCAL_TEMP": "./stock"}, capture_output=True)
    assert b"call lateconf.install() before the first import of Ansible" in late.stderr


@mark.parametrize("file", ["constants.py", "executor/task_queue_manager.py"])
def test_an_unknown_release_is_rejected_whole(ansible, shell, file):
    package = Path(ansible.run("import ansible\nprint(ansible.__path__[0])", hooked=False).stdout.strip())
    for name in (
        "__init__.py",
        "constants.py",
        "config/manager.py",
        "executor/task_queue_manager.py",
        "executor/process/worker.py",
        "parsing/dataloader.py",
    ):
        shutil.copy(package / name, shell.write(f"ansible/{name}", ""))
    shell.write(f"ansible/{file}", "# A later release")
    code = """
        import sys, lateconf
        hooks = list(sys.meta_path)
        try:
            lateconf.install()
        except lateconf.InstallError as error:
            print(error)
        print(sys.meta_path == hooks)
    """
    message, is_unchanged = ansible.run(code, hooked=False).stdout.splitlines()
    assert f"does not recognise {shell.project}/ansible/{file}" in message
    assert is_unchanged == "True"


def test_a_log_above_the_temp_directory_is_written_in_a_new_home(ansible, shell):
    shell.write("ansible.cfg", "[defaults]\nlog_path = ~/.ansible/ansible.log\n")
    assert ansible.lateconf("validate").stdout == "All configurations seem valid!\n"
    ansible.run("from ansible.utils.display import Display; Display().display('hello')")
    assert "hello" in (shell.home / ".ansible/ansible.log").read_text()
