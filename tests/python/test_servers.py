"""The two lines, and no other workaround, in the servers that people run."""

import multiprocessing
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from subprocess_tests import in_hooked_process, mark


@mark.slow
def test_the_celery_example_with_workers_that_are_recycled(shell, redis, processes):
    shell.env["PYTHONPATH"] = f"{shell.build}/release/python:{shell.root}/examples"
    worker = "python3", "-m", "celery", "-A", "celery_worker", "worker", "-c", "2", "--max-tasks-per-child", "2"
    code = """
from celery_worker import touch
print([result.get(100) for result in [touch.delay(f"./file{number}") for number in range(6)]])
"""
    with (shell.home / "log").open("w") as log, shell.start(*worker, stdout=log, stderr=log) as server:
        try:
            assert shell.run("python3", "-c", code).stdout == f"{[0] * 6}\n"
        finally:
            server.terminate()
    assert len(list(shell.project.glob("file*"))) == 6
    assert shell.directories() == list(shell.tmp.glob("lateconf-*")) == []


@in_hooked_process
def test_a_play_runs_in_a_daemonic_process():
    from embedded_job import EmbeddedJob

    def run_job():
        assert EmbeddedJob().run({"copy": {"content": "", "dest": "./out"}}) == 0
        assert multiprocessing.current_process().daemon

    process = multiprocessing.get_context("fork").Process(target=run_job, daemon=True)
    process.start()
    process.join()
    assert process.exitcode == 0 and os.path.exists("out")


@in_hooked_process
def test_each_thread_adds_hosts_to_its_own_inventory():
    from embedded_job import EmbeddedJob

    def run_job(name):
        job = EmbeddedJob()
        barrier = {"shell": f"touch {name}; until [ -e a -a -e b -a -e c ]; do sleep 0.05; done"}
        assert job.run(barrier, {"add_host": {"name": name}}, {"group_by": {"key": name + "s"}}) == 0
        job.clean_up()
        return sorted(job.manager._inventory.hosts), name + "s" in job.manager._inventory.groups

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run_job, "abc")) == [([name, "localhost"], True) for name in "abc"]


@in_hooked_process
def test_a_finished_manager_gives_the_server_its_signal_handlers_back():
    from embedded_job import EmbeddedJob

    signal.signal(signal.SIGTERM, print)
    EmbeddedJob().clean_up()
    assert signal.getsignal(signal.SIGTERM) is print


@mark.parametrize("patches_threads", [True, False])
@mark.slow
def test_if_gevent_comes_later_greenlets_have_their_own_directories_and_a_play_is_rejected(shell, patches_threads):
    script = f"""
        import lateconf; lateconf.install()
        import ansible.constants as C
        C.DEFAULT_LOCAL_TMP
        import gevent.monkey; gevent.monkey.patch_all(thread={patches_threads})
        from embedded_job import *; from job_support import *
        def run_job():
            directory = C.DEFAULT_LOCAL_TMP
            gevent.sleep(0.01)
            shutil.rmtree(directory)
            print(directory)
            EmbeddedJob().run()
        gevent.joinall([gevent.spawn(run_job) for _ in range(2)])
    """
    result = shell.run("python3", shell.write("script.py", script), env={"PYTHONPATH": shell.python_path})
    assert len(set(result.stdout.splitlines())) == 2
    assert result.stderr.count("run it with lateconf.call()") == 2


@mark.since("2.14")
def test_a_subinterpreter_is_rejected_at_once_with_the_fix(ansible):
    code = """
        try:
            import _interpreters as interpreters
            inner = interpreters.create("legacy")
        except ImportError:
            import _xxsubinterpreters as interpreters
            inner = interpreters.create()
        interpreters.run_string(inner, "try:\\n import lateconf\\nexcept ImportError as error:\\n print(error, flush=True)")
        interpreters.destroy(inner)
    """
    assert "WSGIApplicationGroup %{GLOBAL}" in ansible.run(code, hooked=False, timeout=60).stdout


@mark.slow
def test_jobs_killed_at_random_moments_leave_no_process_and_no_file(ansible, shell, processes):
    code = """
        from embedded_job import *; from job_support import *
        job, secret = EmbeddedJob("a,b"), write_vault_file()
        print(flush=True)
        job.run({"copy": {"src": secret, "dest": "./out"}, "loop": list(range(1000))})
    """
    generator = random.Random(1)
    for _ in range(int(os.environ.get("LATECONF_KILLS", 4))):
        with shell.start(*ansible.script(code)) as job:
            job.stdout.readline()
            time.sleep(generator.random())
            job.kill()
        assert job.returncode == -signal.SIGKILL
        shell.wait_for(lambda: not processes())
    ansible.run(
        "from embedded_job import *; from job_support import *\njob = EmbeddedJob()\njob.run({'ping': {}})\njob.clean_up()"
    )
    assert shell.directories() == list(shell.tmp.glob("lateconf-*")) == []


def test_a_variable_turns_the_hook_on_and_unset_it_imports_nothing(ansible, shell, installed_package):
    assert "/ansible.toml) = 9" in ansible.config("dump", env={"LATECONF_HOOK": "1"}).stdout
    assert "ansible.toml" not in ansible.config("dump").stdout
    for env, loaded in (({}, []), ({"LATECONF_HOOK": "1"}, ["_lateconf_autoload"])):
        code = "import sys, ansible.module_utils.basic; print([name for name in sys.modules if 'lateconf' in name])"
        assert ansible.run(code, hooked=False, env=env).stdout == f"{loaded}\n"


def test_the_hook_reaches_a_command_that_a_task_starts(ansible, shell, installed_package):
    arguments = (
        "localhost",
        "-e",
        f"ansible_python_interpreter={ansible.python}",
        "-a",
        "ansible-config dump --only-changed",
    )
    assert "/ansible.toml) = 9" in shell.run(ansible.python, "-m", "lateconf", "ansible", *arguments).stdout


def test_the_launcher_takes_a_script_or_a_module(ansible, shell):
    shell.write("ansible.toml", "[defaults]\nforks = 9")
    shell.write(
        "ansible_job.py", "import sys, ansible.constants as C, beside\nprint(__name__, C.DEFAULT_FORKS, sys.argv[1:])"
    )
    shell.write("beside.py", "")
    for target in (["ansible_job.py"], ["-m", "ansible_job"]):
        assert shell.run(ansible.python, "-m", "lateconf", *target, "-x").stdout == "__main__ 9 ['-x']\n"
    shell.run(ansible.python, "-m", "lateconf", "missing.py", status=2)


@mark.slow
def test_ansible_pull_runs_its_playbook_with_the_checkouts_toml(ansible, shell):
    shell.write("origin/ansible.toml", "[defaults]\nforks = 9")
    shell.write(
        "origin/local.yml", "- {hosts: localhost, gather_facts: no, tasks: [assert: {that: ansible_forks == 9}]}"
    )
    for command in ("init -q", "add -A", "-c user.name=test -c user.email=test@example.org commit -qm first"):
        shell.run("git", "-C", "origin", *command.split())
    arguments = (
        "-U",
        shell.project / "origin",
        "-d",
        shell.home / "checkout",
        "-e",
        f"ansible_python_interpreter={ansible.python}",
    )
    assert "All assertions passed" in shell.run(ansible.python, "-m", "lateconf", "ansible-pull", *arguments).stdout


def test_a_worker_starts_and_ends_while_another_thread_is_printing(ansible):
    code = """
        import threading
        from embedded_job import *; from job_support import *
        def chatter():
            while True:
                sys.stdout.write("." * 10000)
        threading.Thread(target=chatter, daemon=True).start()
        os._exit(EmbeddedJob().run(*[{"set_fact": {"a": 1}}] * 10))
    """
    with open(os.devnull, "w") as null_device:
        ansible.run(code, stdout=null_device, timeout=30)


def test_under_run_a_script_that_activates_a_virtualenv_reads_the_toml(ansible, shell, installed_package):
    (shell.home / ".ansible.cfg").write_text("[defaults]\nforks = 3")
    script = f'cd "$0" && PATH={ansible.bin}:$PATH && ansible-config dump --only-changed'
    (shell.project / "ansible.toml").rename(shell.write("team/ansible.toml", ""))
    assert "/team/ansible.toml) = 9" in ansible.lateconf("run", "--", "sh", "-c", script, "team").stdout
