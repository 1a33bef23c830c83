"""When a fork server is shared, and when another one starts."""

import functools
import logging
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import warnings

import lateconf
from job_support import (
    BASE,
    LOOKUP_PLUGIN,
    evaluate_in_module,
    get_server_pid,
    get_signal_handler,
    is_alive,
    make_config,
    read_constant,
    read_file,
    run_command,
    wait_for_path,
    wait_until,
    write_file,
)
from subprocess_tests import in_caller, mark, raises, warns


class LogRecorder(logging.Handler):
    def __init__(self):
        super().__init__()
        self.messages = []
        logging.getLogger("lateconf").addHandler(self)
        logging.getLogger("lateconf").setLevel(logging.DEBUG)

    def emit(self, record):
        self.messages.append(record.getMessage())


def describe_process():
    import getpass
    import site

    from ansible.utils import display

    log_user = getattr(getattr(display, "FilterUserInjector", None), "username", None) or getpass.getuser()
    return get_server_pid(), site.getuserbase(), tempfile.gettempdir(), time.strftime("%Z"), log_user


@in_caller
def test_one_server_serves_every_directory_home_and_time_zone():
    server_pid = lateconf.call(lateconf.load(), get_server_pid)
    for name, zone in (("a", "AAA-1"), ("b", "BBB-2")):
        home = os.path.abspath(name)
        config = make_config(
            name,
            "timeout = 30\nlibrary = library\nlog_path = log",
            HOME=home,
            TMPDIR=home,
            TZ=zone,
            LOGNAME=name,
            TERM=name,
        )
        assert lateconf.call(config, describe_process) == (server_pid, f"{home}/.local", home, zone[:3], name)


@in_caller
def test_a_home_with_a_user_site_directory_gets_its_own_server():
    log, config = LogRecorder(), make_config("a", HOME=os.path.abspath("a"))
    assert lateconf.call(config, os.getenv, "FROM_USER_SITE") is None
    user_site = lateconf.call(config, evaluate_in_module, "site", "getusersitepackages()")
    write_file(f"{user_site}/usercustomize.py", "import os; os.environ['FROM_USER_SITE'] = 'yes'")
    assert lateconf.call(config, os.getenv, "FROM_USER_SITE") == "yes"
    assert lateconf.call(lateconf.load(), os.getenv, "FROM_USER_SITE") is None
    assert log.messages == [
        "starting a fork server: none is running",
        "starting a fork server: the job differs from the running servers in the variable PYTHONUSERBASE",
    ]


@mark.slow
@in_caller
def test_servers_are_shared_replaced_bounded_and_let_go():
    def find_server(**variables):
        return lateconf.call(make_config(".", **variables), get_server_pid)

    first = find_server()
    assert find_server(ANSIBLE_TIMEOUT="99") == first != find_server(PYTHONHASHSEED="1")
    running = lateconf.start(lateconf.load(), time.sleep, 1)
    assert running.pid
    os.kill(first, signal.SIGKILL)
    assert find_server() != first and running.result() is None
    lateconf.set_warm_parents(limit=2, idle_seconds=5)
    servers = [find_server(PYTHONHASHSEED=seed) for seed in "234"]
    assert find_server(PYTHONHASHSEED="4") == servers[2] and find_server(PYTHONHASHSEED="2") != servers[0]
    wait_until(lambda: not any(map(is_alive, servers)))
    assert find_server(PYTHONHASHSEED="4") not in servers


@mark.slow
@in_caller
def test_named_modules_are_imported_once_and_again_when_edited():
    app = "import ansible.constants as C\nopen('imports', 'a').write('.')\nC.DEFAULT_FORKS = %d\n"
    write_file("app.py", app % 11)
    lateconf.set_warm_parents(preload=["app"])
    assert [lateconf.call(lateconf.load(), read_constant, "DEFAULT_FORKS") for _ in range(3)] == [11] * 3
    assert read_file("imports") == "."
    write_file("app.py", "log = open('log', 'a')\nlog.write('imported')")
    assert [lateconf.call(lateconf.load(), eval, "__import__('app').log.write('.')") for _ in range(2)] and read_file(
        "log"
    ) == "imported.."
    write_file("app.py", app % 222)
    assert lateconf.call(lateconf.load(), read_constant, "DEFAULT_FORKS") == 222
    unshared = {
        "from ansible.constants import DEFAULT_LOCAL_TMP as x; import os; get = lambda: os.path.isdir(x)": "directory",
        "print('hello'); get = lambda: True": "prints something",
        "file = open(__file__); get = lambda: file.read() != ''": "leaves .*app.py open",
        "import subprocess; x = subprocess.getoutput('echo $WORD'); get = lambda: x == 'a'": "runs a program",
        "import os; os.chdir('/'); get = lambda: os.getcwd() == '/'": "changes the working directory",
        "import gzip; log = gzip.open('log.gz', 'ab'); get = lambda: True": "GzipFile open",
        "from ansible.plugins.loader import lookup_loader as x; x.get('env'); get = lambda: True": "uses ansible.plugins.loader",
        "from ansible.playbook.play_context import PlayContext as P; x = P().timeout; get = lambda: x == 77": "uses ansible.playbook",
        "from ansible.utils.color import ANSIBLE_COLOR; get = lambda: ANSIBLE_COLOR": "uses ANSIBLE_COLOR",
    }
    for text, reason in unshared.items():
        write_file("app.py", text)
        with warns(RuntimeWarning, reason):
            assert all(
                lateconf.call(
                    make_config("a", "timeout = 77\nforce_color = true", WORD="a"), eval, "__import__('app').get()"
                )
                for _ in range(2)
            )


@mark.slow
@in_caller
def test_a_setting_that_a_preloaded_module_copies_selects_the_server():
    source = """import ansible.constants as C
from ansible.plugins import loader
from job_support import get_server_pid, read_field_default, run_lookup
getattr(loader, "init_plugin_loader", list)()
loader.lookup_loader.add_directory(%r)
TIMEOUT = C.DEFAULT_TIMEOUT
"""
    write_file("app.py", source % os.path.abspath("added"))
    write_file("added/mine.py", LOOKUP_PLUGIN % "added")
    lateconf.set_warm_parents(preload=["app"])
    log, expression = LogRecorder(), "TIMEOUT, read_field_default('executable'), run_lookup('mine'), get_server_pid()"
    configs = [
        lateconf.load().with_overrides({"timeout": timeout, "executable": shell})
        for timeout, shell in ((1, "/a"), (1, "/b"), (2, "/c"))
    ]
    results = [lateconf.call(config, evaluate_in_module, "app", expression) for config in configs]
    assert [result[:3] for result in results] == [(1, "/a", "added"), (1, "/b", "added"), (2, "/c", "added")]
    assert results[0][3] == results[1][3] != results[2][3]
    assert log.messages[1].endswith("in the setting DEFAULT_TIMEOUT")


@in_caller
def test_a_preloaded_modules_variables_signal_handlers_and_log_stay_its_own():
    source = """import logging, os, signal
os.environ["ANSIBLE_FORKS"] = "7"
os.environ.pop("TOKEN")
signal.signal(signal.SIGCHLD, print)
from ansible.plugins.callback import CallbackBase
from ansible.utils.display import Display
class Callback(CallbackBase): pass
display = Display()
logging.basicConfig(filename=%r)
"""
    write_file("app.py", source % os.path.abspath("app.log"))
    lateconf.set_warm_parents(preload=["app"])
    warnings.simplefilter("error", RuntimeWarning)
    config = make_config(".", "log_path = job.log", TOKEN="x").with_overrides({"forks": 20})
    assert (lateconf.call(config, read_constant, "DEFAULT_FORKS"), lateconf.call(config, os.getenv, "TOKEN")) == (
        7,
        None,
    )
    assert lateconf.call(config, get_signal_handler, signal.SIGCHLD) is print
    lateconf.call(config, evaluate_in_module, "app", "display.display('from job'), logging.error('from application')")
    assert [re.findall("from (.*)", read_file(name)) for name in ("job.log", "app.log")] == [["job"], ["application"]]


@mark.slow
@in_caller
def test_sitecustomize_reads_the_jobs_variables():
    write_file("lib/sitecustomize.py", "import os\nSEEN = os.path.expanduser('~'), os.environ.get('TRACE')")
    for variables in ({"HOME": "/a"}, {"HOME": "/b", "TRACE": "1"}):
        config = make_config_with_library(ANSIBLE_LOCAL_TEMP=BASE, **variables)
        assert lateconf.call(config, evaluate_in_module, "sitecustomize", "SEEN") == (
            variables["HOME"],
            variables.get("TRACE"),
        )


@in_caller
def test_a_preloaded_modules_import_path_and_umask_hold():
    write_file("app.py", "import os, sys\nsys.path.insert(0, {!r})\nos.umask(0o077)".format(os.path.abspath("vendor")))
    write_file("vendor/vendored.py", "WORD = 'found'")
    lateconf.set_warm_parents(preload=["app"])
    assert lateconf.call(lateconf.load(), evaluate_in_module, "vendored", "WORD") == "found"
    assert lateconf.call(lateconf.load(), os.umask, 0) == 0o077


def make_config_with_library(**variables):
    return make_config("a", PYTHONPATH=f"{os.path.abspath('lib')}:{os.environ['PYTHONPATH']}", **variables)


@mark.slow
@in_caller
def test_a_server_is_replaced_when_a_library_is_installed_upgraded_or_shadowed():
    def get_jinja_marker():
        return lateconf.call(config, evaluate_in_module, "jinja2", "globals().get('MARKER')")

    log, config = LogRecorder(), make_config_with_library()
    write_file("lib/unrelated.py", "")
    jinja_directory = lateconf.call(config, evaluate_in_module, "jinja2", "__path__[0]")
    write_file("lib/also_unrelated.py", "")
    assert get_jinja_marker() is None and len(log.messages) == 1

    shutil.copytree(jinja_directory, "lib/jinja2")
    source = read_file("lib/jinja2/__init__.py")
    for marker in ("shadowed", "upgraded"):
        write_file("lib/jinja2/__init__.py", f"{source}\nMARKER = {marker!r}")
        assert get_jinja_marker() == marker
    assert log.messages[-1] == f"starting a fork server: {os.path.abspath('lib/jinja2/__init__.py')} has changed"

    # The server tries to import this optional dependency of its plugins.
    write_file("lib/winrm/__init__.py", "import os\nos.environ['HAS_WINRM'] = 'yes'\nraise ImportError")
    assert lateconf.call(config, os.getenv, "HAS_WINRM") == "yes"


@in_caller
def test_a_preloaded_module_that_failed_is_tried_again_once_its_dependency_is_installed():
    write_file("app.py", "import dependency")
    lateconf.set_warm_parents(preload=["app"])
    is_preloaded = functools.partial(lateconf.call, lateconf.load(), evaluate_in_module, "sys", "'app' in modules")
    with warns(RuntimeWarning, "No module named 'dependency'"):
        assert not is_preloaded()
    write_file("dependency.py", "")
    assert is_preloaded()


@mark.slow
@in_caller
def test_sitecustomize_has_the_effect_that_it_has_in_a_fresh_interpreter():
    write_file(
        "lib/sitecustomize.py", "import os\nos.environ.setdefault('ANSIBLE_FORKS', '7')\nos.environ['FORCED'] = 'site'"
    )
    for variables, forks in (({}, 7), ({"ANSIBLE_FORKS": "9", "FORCED": "job"}, 9), ({}, 7)):
        config = make_config_with_library(**variables)
        assert lateconf.call(config, read_constant, "DEFAULT_FORKS") == forks
        assert lateconf.call(config, os.getenv, "FORCED") == "site"
    assert lateconf.call(config.with_overrides({"forks": 3}), read_constant, "DEFAULT_FORKS") == 3


@in_caller
def test_a_job_can_be_cancelled_while_its_server_starts():
    write_file("app.py", "import time\nopen('importing', 'w').close()\ntime.sleep(1000)")
    lateconf.set_warm_parents(preload=["app"])
    job = lateconf.start(lateconf.load(), os.getpid)
    wait_for_path("importing")
    run_command(lateconf.load(), ["ansible", "--version"])
    assert job.cancel() and job.pid is None
    raises(
        subprocess.TimeoutExpired,
        "",
        lateconf.run,
        make_config("a", PYTHONHASHSEED="1"),
        ["ansible", "--version"],
        timeout=0.001,
    )


@mark.slow
@in_caller
def test_a_blocked_job_or_server_does_not_delay_another():
    os.mkfifo("fifo")
    blocked_log = lateconf.start(make_config("a", "log_path = ../fifo"), ["ansible", "--version"])
    write_file("app.py", "import os\nopen(os.environ['LOG'], 'a').close()")
    lateconf.set_warm_parents(preload=["app"])
    blocked_server = lateconf.start(make_config("b", LOG=os.path.abspath("fifo")), os.getpid)
    with blocked_log, blocked_server:
        assert blocked_log.pid
        assert lateconf.start(make_config("c", LOG=os.devnull), abs, -1).result(100) == 1
        run_command(lateconf.load(), ["ansible", "--version"])
        assert not blocked_log.done() and not blocked_server.done()
