"""Who gets which temp directory, with real TaskQueueManagers."""

import multiprocessing
import os
import shutil
import signal
import threading

import lateconf
from job_support import BASE, list_temp_directories, read_file, write_file
from subprocess_tests import in_hooked_process, mark

RACE = """
    import multiprocessing, threading
    from concurrent.futures import ThreadPoolExecutor
    from embedded_job import *; from job_support import *

    def job(number):
        one = EmbeddedJob()
        pause = "sh -c 'for n in $(seq 600); do [ -e cleaned ] && break; sleep 0.1; done'" if number else "true"
        status = one.run({"copy": {"content": "", "dest": "./early%d" % number}}, {"command": pause},
                         {"copy": {"content": "done", "dest": "./out%d" % number}})
        one.clean_up()
        open("cleaned", "w").close()

    mode = os.environ["MODE"]
    if mode == "pool":
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(job, range(3)))
    kind = threading.Thread if mode == "threads" else multiprocessing.get_context("fork").Process
    jobs = [kind(target=job, args=(number,)) for number in range(3) if mode != "pool"]
    for one in jobs:
        one.run() if mode == "sequence" else one.start()
    for one in jobs if mode != "sequence" else ():
        one.join()
    print("left:", list_temp_directories())
"""


@mark.parametrize("mode", ["forks", "threads", "pool", "sequence"])
def test_every_job_survives_the_others_clean_up(ansible, shell, mode):
    assert ansible.run(RACE, env={"MODE": mode}).stdout.endswith("left: []\n")
    assert len(list(shell.project.glob("out*"))) == 3


def test_without_lateconf_one_job_survives(ansible, shell):
    ansible.run(RACE, hooked=False, env={"MODE": "sequence"}, status=None)
    assert len(list(shell.project.glob("out*"))) == 1


@mark.since("2.14")
def test_the_example_job_server(ansible, shell):
    assert "2 of 2 jobs succeeded" in shell.run(ansible.python, shell.root / "examples/job_server.py", 2).stdout
    assert shell.directories() == []


@in_hooked_process
def test_nothing_hands_out_the_base():
    from embedded_job import C, EmbeddedJob

    assert not os.path.exists(os.path.dirname(BASE) + "/tmp")
    for path in (
        C.DEFAULT_LOCAL_TMP,
        C.config.get_config_value("DEFAULT_LOCAL_TMP"),
        C.config.get_config_value_and_origin("DEFAULT_LOCAL_TMP")[0],
    ):
        assert os.path.dirname(path) == BASE and os.path.isdir(path)
    shutil.rmtree(path)
    assert os.path.isdir(C.DEFAULT_LOCAL_TMP)
    shutil.rmtree(C.DEFAULT_LOCAL_TMP)

    job = EmbeddedJob("a,b,c")
    [own] = list_temp_directories()
    assert job.run({"assert": {"that": f"lookup('config', 'DEFAULT_LOCAL_TMP') == '{BASE}/{own}'"}}) == 0
    assert list_temp_directories() == [own]
    job.manager.cleanup()
    assert list_temp_directories() == []


@in_hooked_process
def test_two_managers_in_one_thread_and_an_early_loader_keep_their_own_files():
    from embedded_job import EmbeddedJob, create_loader, write_vault_file

    loader = create_loader()
    decrypted = loader.get_real_file(write_vault_file())
    first, second = EmbeddedJob(), EmbeddedJob(loader=loader)
    before = set(list_temp_directories())
    first.clean_up()
    assert len(before - set(list_temp_directories())) == 1
    assert read_file(decrypted) == "plaintext"
    assert second.run({"copy": {"src": write_vault_file(), "dest": "./out"}}) == 0
    second.clean_up()
    assert list_temp_directories() == []


SPY_CALLBACK = """
from ansible import constants
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "aggregate", "spy"

    def v2_runner_item_on_ok(self, result):
        open(constants.DEFAULT_LOCAL_TMP + "/seen", "w").close()
"""


@in_hooked_process
def test_item_callbacks_see_their_managers_directory():
    write_file("callbacks/spy.py", SPY_CALLBACK)
    os.environ["ANSIBLE_CALLBACK_PLUGINS"] = "callbacks"
    from embedded_job import EmbeddedJob

    job = EmbeddedJob()
    job.run({"debug": {}, "loop": [1]})
    [own] = list_temp_directories()
    assert "seen" in os.listdir(os.path.join(BASE, own))


@in_hooked_process
def test_assigning_a_base_moves_the_directories_there():
    from embedded_job import C, EmbeddedJob

    saved = C.DEFAULT_LOCAL_TMP
    C.DEFAULT_LOCAL_TMP = lateconf.TmpBase(os.path.abspath("moved"))
    job = EmbeddedJob()
    [own] = os.listdir("moved")
    inside = {"assert": {"that": f"lookup('config', 'DEFAULT_LOCAL_TMP').endswith('/moved/{own}')"}}
    assert job.run({"copy": {"content": "x", "dest": "./out"}}, inside) == 0
    job.clean_up()
    assert os.listdir("moved") == []
    C.DEFAULT_LOCAL_TMP = saved
    assert os.path.dirname(C.DEFAULT_LOCAL_TMP) == BASE


@in_hooked_process
def test_threads_and_multiprocessing_children_leave_nothing():
    from embedded_job import C

    mine = C.DEFAULT_LOCAL_TMP

    def use():
        assert mine != C.DEFAULT_LOCAL_TMP
        os.mkdir(f"used{os.getpid()}")

    for worker_class in (threading.Thread, multiprocessing.get_context("fork").Process):
        worker = worker_class(target=use)
        worker.start()
        worker.join()
    assert sum(name.startswith("used") for name in os.listdir(".")) == 2
    assert list_temp_directories() == [os.path.basename(mine)]


def test_directories_outlast_the_children_and_threads_that_are_waited_for_at_exit(ansible, shell):
    ansible.run("""
        import multiprocessing, threading
        from embedded_job import *; from job_support import *

        def use(parents):
            own = C.DEFAULT_LOCAL_TMP
            time.sleep(0.5)
            os.mkdir("found-%s-%s" % (os.path.isdir(parents), os.path.isdir(own)))

        def child(parents):
            threading.Thread(target=use, args=(parents,)).start()
            time.sleep(0.1)

        multiprocessing.get_context("fork").Process(target=child, args=(C.DEFAULT_LOCAL_TMP,)).start()
    """)
    assert (shell.project / "found-True-True").exists()
    assert shell.directories() == []


def test_a_killed_servers_worker_does_not_hold_its_directory_for_ever(ansible, shell):
    code = """
        from embedded_job import *; from job_support import *
        EmbeddedJob().run({"shell": "kill -9 %d; seq 100000" % os.getpid()})
    """
    assert shell.start(*ansible.script(code)).wait(60) == -signal.SIGKILL
    assert shell.directories()
    shell.wait_for(lambda: "removed 1 of 1" in shell.lateconf("sweep").stdout)


def test_with_a_read_only_home_only_the_task_that_needs_a_directory_fails(ansible):
    code = """
        from embedded_job import *; from job_support import *
        job = EmbeddedJob()
        statuses = job.run({"debug": {}}), job.run({"copy": {"content": "x", "dest": "./out"}})
        job.clean_up()
        print(statuses)
    """
    result = ansible.run(code, env={"ANSIBLE_LOCAL_TEMP": "/proc/read-only/tmp"})
    assert result.stdout.splitlines()[-1] == "(0, 2)"
    assert "This job has no temp directory. /proc/read-only/tmp: cannot create" in " ".join(
        (result.stdout + result.stderr).split()
    )


def test_a_killed_servers_plaintext_goes_when_the_next_job_starts(ansible, shell):
    neighbour = shell.start(
        *ansible.script(
            """
            from embedded_job import *; from job_support import *
            EmbeddedJob().clean_up()
            os.mkdir("ready")
            wait_for_path("killed")
            EmbeddedJob().clean_up()
            """
        )
    )
    shell.wait_for((shell.project / "ready").exists)
    ansible.run(
        "from embedded_job import *; from job_support import *\njob = EmbeddedJob()\njob.loader.get_real_file(write_vault_file())\nos.kill(os.getpid(), 9)",
        status=-signal.SIGKILL,
    )
    assert [file.read_text() for file in shell.base.glob("*/*")] == ["plaintext"]
    shell.write("killed", "")
    assert neighbour.wait(60) == 0
    assert shell.directories() == []


@mark.since("2.19")
def test_ssh_agents_socket_fits_a_long_base_and_outlives_managers(ansible, tmp_path_factory):
    base = str(tmp_path_factory.getbasetemp().parent / f"a{os.getpid()}").ljust(58, "x")
    code = """
        from embedded_job import *; from job_support import *
        from ansible._internal._ssh._agent_launch import launch_ssh_agent
        launch_ssh_agent()
        EmbeddedJob().clean_up()
        print(os.path.exists(os.environ["SSH_AUTH_SOCK"]))
    """
    assert len(base) == 58
    assert ansible.run(code, env={"ANSIBLE_SSH_AGENT": "auto", "ANSIBLE_LOCAL_TEMP": base}).stdout == "True\n"
    os.rmdir(base)
