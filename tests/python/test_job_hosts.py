"""Jobs under the servers and libraries that callers use, on Debian's Python."""

import re
import shutil
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from subprocess_tests import mark

APPLICATION = """
    from job_support import *
    lateconf.call(lateconf.load(), get_server_pid)
    def application(request, respond):
        respond("200 OK", [])
        config = lateconf.load().with_overrides({"forks": request["QUERY_STRING"]})
        run_command(config, ["ansible", "--version"])
        return [str(lateconf.call(config, read_constant, "DEFAULT_FORKS")).encode()]
"""


def request_forks(port, values):
    open_url = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda forks: int(open_url(f"http://127.0.0.1:{port}/?{forks}").read()), values))


@mark.slow
def test_under_gevent(shell):
    script = """
        import gevent.monkey; gevent.monkey.patch_all()
        from job_support import *
        command = write_playbook({"debug": {}})
        jobs = [gevent.spawn(run_command, lateconf.load(), command) for _ in range(3)]
        print([job.get().count("ok=1") for job in jobs])
        print(lateconf.start(lateconf.load(), "true", stdout=subprocess.PIPE).result().returncode)
        print(lateconf.start(lateconf.load(), run_tasks, {"ping": {}}).result())
    """
    lines = shell.run(
        "python3", shell.write("script.py", script), env={"PYTHONPATH": shell.python_path}
    ).stdout.splitlines()
    assert [line for line in lines if line in ("[1, 1, 1]", "0")] == ["[1, 1, 1]", "0", "0"]


@mark.slow
def test_under_gunicorn_with_preload(shell, processes, free_port):
    shell.env["PYTHONPATH"] = shell.python_path
    shell.write("app.py", APPLICATION)
    with shell.start(
        "gunicorn", "--preload", "-w", "2", "--threads", "2", "-b", f"127.0.0.1:{free_port}", "app"
    ) as server:
        try:
            assert any("Booting worker" in line for line in server.stderr)
            assert request_forks(free_port, range(1, 9)) == list(range(1, 9))
        finally:
            server.terminate()
    shell.wait_for(lambda: not processes())


@mark.slow
def test_under_uwsgi(shell, processes, free_port):
    shell.write("app.py", APPLICATION)
    options = (
        f"--plugin python3 --http11-socket 127.0.0.1:{free_port} --wsgi-file app.py --master --processes 2 --threads 2"
    )
    with shell.start(
        "uwsgi", *options.split(), "--need-app", "--die-on-term", env={"PYTHONPATH": shell.python_path}
    ) as server:
        try:
            assert any("spawned uWSGI worker" in line for line in server.stderr)
            assert request_forks(free_port, range(1, 5)) == list(range(1, 5))
        finally:
            server.terminate()
    shell.wait_for(lambda: not processes())


@mark.slow
def test_the_celery_example_with_two_teams(shell, redis, processes):
    shutil.copytree(shell.root / "examples/teams", shell.project, dirs_exist_ok=True)
    shell.env["PYTHONPATH"] = f"{shell.build}/release/python"
    worker = (
        "python3",
        "-m",
        "celery",
        "-A",
        "server",
        "worker",
        "-c",
        "2",
        "--max-tasks-per-child",
        "2",
        "-Q",
        "red,blue",
    )
    with (shell.home / "log").open("w") as log, shell.start(*worker, stdout=log, stderr=log) as server:
        try:
            lines = shell.run("python3", "server.py", "red", "blue", "blue", "red", "red").stdout
        finally:
            server.terminate()
    messages = {"red": "red works as deploy with 2 forks", "blue": "blue works as release with 20 forks"}
    assert re.findall(r'"msg": "(.*)"', lines) == [messages[team] for team in ("red", "blue", "blue", "red", "red")]
    assert "{'event': 'runner_on_ok', 'task': 'debug', 'host': 'localhost'}" in lines
    shell.wait_for(lambda: not processes())
    assert shell.directories() == []


@mark.slow
def test_a_short_stress_run(ansible, shell):
    result = shell.run(ansible.python, shell.root / "tests/stress/jobs.py", 24, timeout=300)
    assert "0 wrong, 0 processes and 0 files left" in result.stdout
