"""How a job ends, and what is left afterwards."""

import asyncio
import atexit
import bz2
import gzip
import lzma
import os
import pty
import select
import signal
import subprocess
import sys
import tempfile
import termios
import threading
import time
import weakref
from concurrent.futures import CancelledError
from pathlib import Path

import lateconf
from job_support import (
    is_alive,
    list_temp_directories,
    make_config,
    read_file,
    run_command,
    wait_for_path,
    wait_until,
    write_file,
    write_playbook,
)
from subprocess_tests import in_caller, mark, raises


async def wait_with_timeout(job, timeout):
    with raises(asyncio.TimeoutError, ""):
        await asyncio.wait_for(job, timeout)
    if sys.version_info < (3, 9):  # Its `wait_for` does not always wait for the task that it cancels.
        await asyncio.wait_for(job.wait_async(), 30)
    assert job.done()


@mark.parametrize("cause", ["cancel", "timeout", "asyncio", "interrupt"])
@mark.slow
@in_caller
def test_ending_a_job_ends_its_workers_and_then_removes_its_directory(cause):
    config = lateconf.load()
    command = write_playbook({"debug": {"msg": "began"}}, {"shell": "echo $$ >part; mv part pid; exec sleep 100"})

    def interrupt_caller():
        wait_for_path("pid")
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    if cause == "cancel":
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # As in a server that a shell started in the background.
    if cause == "timeout":
        run_command(config, ["ansible", "--version"])
        with raises(subprocess.TimeoutExpired, "8 seconds") as caught:
            lateconf.run(config, command, capture_output=True, timeout=8)
        assert b"began" in caught.exception.stdout
    elif cause == "interrupt":
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt_caller).start()
        raises(KeyboardInterrupt, "", lateconf.run, config, command)
    else:
        job = lateconf.start(config, command)
        wait_for_path("pid")
        assert list_temp_directories()
        assert job.cancel() if cause == "cancel" else asyncio.run(wait_with_timeout(job, 0.01)) is None
        raises(CancelledError, "", job.result)
    assert not is_alive(read_file("pid").strip()) and list_temp_directories() == []
    assert [name for name in os.listdir(os.environ["TMPDIR"]) if not name.startswith("lateconf-cache-")] == []


@in_caller
def test_a_task_that_is_cancelled_before_its_first_step_ends_the_job():
    async def wait_in_two_tasks(job):
        return await asyncio.gather(asyncio.ensure_future(job), asyncio.wait_for(job, 60))

    job = lateconf.start(lateconf.load(), time.sleep, 1000)
    asyncio.run(wait_with_timeout(job, 0))
    raises(CancelledError, "", job.result)
    assert asyncio.run(wait_in_two_tasks(lateconf.start(lateconf.load(), abs, -3))) == [3, 3]


def hold_key_file(ignores_interrupt):
    if ignores_interrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    with tempfile.NamedTemporaryFile(dir=".", prefix="key"):
        try:
            write_file("begun", "")
            time.sleep(1000)
        finally:
            subprocess.run("sleep 0.5; touch cleaned", shell=True)


@in_caller
def test_cancel_interrupts_a_job_and_kills_it_after_the_grace_period():
    job = lateconf.start(lateconf.load(), hold_key_file, ignores_interrupt=False)
    wait_for_path("begun")
    assert job.cancel(grace_seconds=60)
    assert sorted(os.listdir()) == ["begun", "cleaned"]
    os.remove("begun")
    job = lateconf.start(lateconf.load(), hold_key_file, ignores_interrupt=True)
    wait_for_path("begun")
    threading.Thread(target=job.cancel, args=[1000]).start()
    raises(TimeoutError, "", job.wait, 0.5)
    assert job.cancel(grace_seconds=0.1) and not is_alive(job.pid)


@mark.since("2.19")
@mark.parametrize("cause", ["cancel", "kill", "stock"])
@mark.slow
@in_caller
def test_no_ssh_password_stays_in_shared_memory(cause):
    write_file("ssh", "#!/bin/sh\necho $_ANSIBLE_SSH_ASKPASS_SHM >part; mv part block; exec sleep 1000", 0o755)
    variables = {"ansible_password": "hunter2", "ansible_ssh_executable": os.path.abspath("ssh")}
    command = write_playbook({"raw": "true"}, variables=variables)
    if cause == "stock":
        command = ["env", "LATECONF_HOOK=0", os.path.join(os.path.dirname(sys.executable), command[0]), *command[1:]]
    job = lateconf.start(lateconf.load(), command)
    wait_for_path("block")
    block = Path("/dev/shm", read_file("block").strip())
    assert b"hunter2" in block.read_bytes()
    if cause == "kill":
        os.kill(job.pid, signal.SIGKILL)
        assert job.result().returncode == -signal.SIGKILL
    else:
        assert job.cancel()
    assert not block.exists()


@mark.slow
@in_caller
def test_a_process_in_the_background_that_holds_the_output():
    command = ["sh", "-c", "sleep 1000 & echo $!"]
    with lateconf.start(lateconf.load(), command, stdout=subprocess.PIPE, timeout=3, grace_seconds=0) as job:
        with raises(subprocess.TimeoutExpired, "") as caught:
            job.result(60)
        assert not is_alive(int(caught.exception.stdout))
    with raises(subprocess.TimeoutExpired, "") as caught:
        lateconf.run(lateconf.load(), command, capture_output=True, timeout=1, grace_seconds=0)
    assert not is_alive(int(caught.exception.stdout))
    job = lateconf.start(lateconf.load(), command, capture_output=True)
    wait_until(lambda: not is_alive(job.pid))
    assert job.cancel(grace_seconds=0)
    job = lateconf.start(lateconf.load(), command, stdout=subprocess.PIPE)
    sleeper = int(job.stdout.readline())
    raises(TimeoutError, "", job.result, 0.5)
    os.kill(sleeper, signal.SIGKILL)
    assert job.result(60).returncode == 0


@in_caller
def test_what_a_finished_play_started_on_purpose_goes_on():
    # Stock 2.20 ends the process group of a worker that is slow to exit, so `nohup` would not be enough.
    run_command(
        lateconf.load(), write_playbook({"shell": "setsid --wait sh -c 'sleep 100 >/dev/null 2>&1 & echo $! >pid'"})
    )
    daemon = int(read_file("pid"))
    assert is_alive(daemon)
    os.kill(daemon, signal.SIGKILL)


def read_until(descriptor, text):
    output = b""
    while text not in output:
        assert select.select([descriptor], [], [], 60)[0], output
        output += os.read(descriptor, 4096)
    return output


def run_on_terminal(function):
    """Return the pid of a fork that calls `function` and ignores SIGINT, and its terminal's descriptor."""
    pid, screen = pty.fork()
    if pid == 0:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        function()
        atexit._run_exitfuncs()
        os._exit(0)
    return pid, screen


@mark.slow
@in_caller
def test_a_play_prompts_on_a_terminal_although_the_caller_ignores_sigint():
    tasks = {"pause": {"prompt": "Continue?"}, "register": "reply"}, {"debug": {"msg": "got {{ reply.user_input }}"}}
    pid, screen = run_on_terminal(lambda: lateconf.run(make_config(".", TERM="xterm"), write_playbook(*tasks)))
    read_until(screen, b"Continue?")
    wait_until(lambda: not termios.tcgetattr(screen)[3] & termios.ICANON)
    output = b""
    while b"got " not in output:  # Ansible discards what was typed before it is ready.
        os.write(screen, b"yes\r")
        output += os.read(screen, 4096) if select.select([screen], [], [], 1)[0] else b""
        time.sleep(0.2)
    assert b"got yes" in output
    assert os.waitpid(pid, 0)[1] == 0


@in_caller
def test_a_job_that_ignores_the_terminals_interrupt_is_still_interrupted_by_cancel():
    def cancel_job():
        with lateconf.start(lateconf.load(), hold_key_file, ignores_interrupt=False) as job:
            wait_for_path("begun")
            os.killpg(0, signal.SIGINT)
            raises(TimeoutError, "", job.result, 1)
            job.cancel(grace_seconds=60)

    pid, _screen = run_on_terminal(cancel_job)
    assert os.waitpid(pid, 0)[1] == 0
    assert sorted(os.listdir()) == ["begun", "cleaned"]


@in_caller
def test_compressed_logs_are_complete_after_a_job():
    callback = """import bz2, gzip, lzma
from ansible.plugins.callback import CallbackBase
LOGS = [lzma.open("log.xz", "wt"), gzip.open("log.gz", "wt"), bz2.open("log.bz2", "wt")]
class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "aggregate", "compress"
    def v2_playbook_on_stats(self, stats):
        for log in LOGS:
            log.write("whole")
"""
    write_file("callback_plugins/compress.py", callback)
    run_command(lateconf.load(), write_playbook({"debug": {}}))
    for module, name in ((lzma, "log.xz"), (gzip, "log.gz"), (bz2, "log.bz2")):
        assert module.decompress(Path(name).read_bytes()) == b"whole"


class Finalized:
    def __init__(self, name, owned=()):
        self.name, self.owned = name, owned

    def __del__(self):
        self.owned = None
        with open("log", "a") as log:
            print(self.name, file=log)


def create_global_objects():
    sys.client = Finalized("client", [Finalized("connection")])
    sys.client.owned[0].owned = Finalized("socket")


@in_caller
def test_each_object_is_finalized_once_and_before_those_that_it_owns():
    lateconf.call(lateconf.load(), create_global_objects)
    assert read_file("log").split() == ["client", "connection", "socket"]


def register_exit_handlers():
    import app

    atexit.register(app.append_line, "job")
    weakref.finalize(app, app.append_line, "job's finalizer")
    return app.scratch.name


@in_caller
def test_a_job_runs_only_the_exit_handlers_that_it_registered():
    source = """import atexit, tempfile
scratch = tempfile.TemporaryDirectory(dir=%r)
def append_line(text):
    with open(%r, "a") as log:
        print(text, file=log)
atexit.register(append_line, "server")
"""
    write_file("app.py", source % (os.environ["HOME"], os.path.abspath("log")))
    lateconf.set_warm_parents(preload=["app"], limit=1)
    [directory] = {lateconf.call(lateconf.load(), register_exit_handlers) for _ in range(2)}
    assert os.path.isdir(directory)
    assert read_file("log").splitlines() == ["job's finalizer", "job"] * 2
    lateconf.run(lateconf.load(), "true")  # This evicts the server.
    wait_until(lambda: not os.path.exists(directory) and read_file("log").endswith("server\n"))


@in_caller
def test_a_fork_of_the_caller_does_not_affect_the_job():
    with lateconf.start(lateconf.load(), time.sleep, 1000) as job:
        job_pid, fork_pid = job.pid, os.fork()
        if fork_pid != 0:
            assert os.waitpid(fork_pid, 0)[1] == 0 and is_alive(job_pid)
    if fork_pid == 0:
        raises(RuntimeError, "fork cannot wait", job.result)
        os._exit(0)
    assert not is_alive(job_pid)


def test_a_mount_in_the_temp_directory_gives_the_result_and_a_warning(ansible, shell):
    require_mount_namespace(shell)
    script = """
        import lateconf
        command = 'mkdir "$LATECONF_TMPDIR/m" && mount -t tmpfs none "$LATECONF_TMPDIR/m" && echo mounted'
        print(lateconf.run(lateconf.load(), command, shell=True, capture_output=True).stdout)
    """
    result = shell.run("unshare", "--mount", *ansible.script(script, hooked=False))
    assert result.stdout == "b'mounted\\n'\n"
    assert "RuntimeWarning: lateconf could not remove all of a job's directory" in result.stderr


def require_mount_namespace(shell):
    import pytest

    if shell.run("unshare", "--mount", "mount", "-t", "tmpfs", "none", shell.home, status=None).returncode != 0:
        pytest.skip("mounting needs root")


def test_a_killed_caller_takes_jobs_and_servers_along_although_its_fork_lives(ansible, shell, processes):
    script = """
        import signal
        from job_support import *
        job = lateconf.start(lateconf.load(), write_playbook({"shell": "touch begun; sleep 100"}))
        wait_for_path("begun")
        server_pid = get_parent_pid(get_parent_pid(job.pid))
        if os.fork() == 0:
            wait_until(lambda: not is_alive(server_pid))
            write_file("ended", "")
            os._exit(0)
        os.kill(os.getpid(), signal.SIGKILL)
    """
    ansible.run(script, hooked=False, status=-signal.SIGKILL)
    shell.wait_for(lambda: not processes())
    assert (shell.project / "ended").exists()
    assert shell.directories() == list(shell.tmp.iterdir()) == []


def test_a_caller_that_ends_has_cleaned_up_after_its_running_jobs(ansible, shell, processes):
    code = """
        from job_support import *
        lateconf.start(lateconf.load(), write_playbook({"shell": "touch begun; sleep 100"}))
        wait_for_path("begun")
    """
    assert shell.start(*ansible.script(code, hooked=False)).wait(60) == 0
    assert processes() == shell.directories() == []
