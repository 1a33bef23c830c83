"""The latency and memory of a server's jobs after its first."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path

import lateconf
import workloads
from inputs import write_file
from timing import format_seconds, measure_interleaved, print_header, print_row, time_call
from workloads import write_play

BENCH_DIRECTORY = Path(__file__).resolve().parent
MODULES = [{"ping": {}}, {"stat": {"path": "/"}}, {"command": "true"}]
TENANT_NUMBERS = count(1)
STREAM_OPTIONS = {"stdin": subprocess.DEVNULL, "capture_output": True}


def request_job(server: subprocess.Popen[str], request: str = "") -> float:
    print(request, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def benchmark_embedded() -> None:
    write_play("modules.yml", MODULES)
    print_header("A server that embeds Ansible")
    with ExitStack() as stack:
        servers = [
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, BENCH_DIRECTORY / "server.py", variant],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for variant in ("lateconf", "stock", "stock-without-rmtree")
        ]
        own_time, stock, without_rmtree = measure_interleaved(*(partial(request_job, server) for server in servers))
    print_row("A later job of three modules", own_time, "stock, with the `rmtree`", stock, 1.25)
    print_row("A later job of three modules", own_time, "stock, without it", without_rmtree, 0.95)


def time_subprocess(command: list[str], **variables: str) -> float:
    environment = {**os.environ, **variables}
    return time_call(lambda: subprocess.run(command, env=environment, **STREAM_OPTIONS).check_returncode())


def time_job(command: list[str], variables: dict[str, str] | None = None, **overrides: object) -> float:
    def run() -> None:
        config = lateconf.load(environment={**os.environ, **(variables or {})}, cwd=".").with_overrides(overrides)
        lateconf.run(config, command, **STREAM_OPTIONS).check_returncode()

    return time_call(run)


def make_playbook_command(name: str) -> list[str]:
    return ["ansible-playbook", "-i", "localhost,", name]


def create_tenant() -> tuple[str, dict[str, str]]:
    """Return a new project directory with its own `timeout`, `log_path` and `library`, and its variables."""
    directory = tempfile.mkdtemp(dir=os.getcwd())
    shutil.copy("facts.yml", directory)
    os.mkdir(f"{directory}/library")
    settings = f"[defaults]\ntimeout = {next(TENANT_NUMBERS)}\nlog_path = log\nlibrary = library\n"
    return directory, {"HOME": directory, "ANSIBLE_CONFIG": write_file(f"{directory}/ansible.cfg", settings)}


def count_fork_servers() -> int:
    command = ["pgrep", "--count", "--parent", str(os.getpid()), "--full", "^lateconf: fork server"]
    return int(subprocess.run(command, capture_output=True).stdout)


def compare_new_tenants(runner: subprocess.Popen[str]) -> None:
    command = make_playbook_command("facts.yml")

    def time_tenant(run: Callable[[str, dict[str, str]], subprocess.CompletedProcess[bytes]]) -> float:
        directory, variables = create_tenant()
        return time_call(lambda: run(directory, {**os.environ, **variables}).check_returncode())

    def time_runner() -> float:
        directory, variables = create_tenant()
        return request_job(runner, json.dumps([directory, "facts.yml", variables]))

    own_time, stock, peer = measure_interleaved(
        lambda: time_tenant(
            lambda cwd, env: lateconf.run(lateconf.load(cwd=cwd, environment=env), command, **STREAM_OPTIONS)
        ),
        lambda: time_tenant(lambda cwd, env: subprocess.run(command, cwd=cwd, env=env, **STREAM_OPTIONS)),
        time_runner,
        rounds=50,
    )
    label = f"`set_fact` and `debug`, a new project and `HOME` each time (fork servers: {count_fork_servers()})"
    print_row(label, own_time, "a subprocess", stock, 6)
    print_row(label, own_time, "ansible-runner", peer, 6)


def time_playbook_with_events(name: str) -> float:
    start = time.perf_counter()
    result = lateconf.run_playbook(lateconf.load(), name, inventory="localhost,", on_event=lambda event: None)
    assert result.status == "successful", result.stderr
    return time.perf_counter() - start


def compare_playbooks_with_events(runner: subprocess.Popen[str]) -> None:
    write_play("loop.yml", [{"debug": {"msg": "{{ item }}"}, "loop": "{{ range(5000) | list }}"}])
    for label, name, round_count, goal in (
        ("`run_playbook` with events: `set_fact` and `debug`", "facts.yml", 25, 6),
        ("`run_playbook` with events: a loop of 5,000 `debug` items", "loop.yml", 3, 1),
    ):
        request = json.dumps([os.getcwd(), name, {}])
        timers = partial(time_playbook_with_events, name), partial(request_job, runner, request)
        own_time, peer = measure_interleaved(*timers, rounds=round_count)
        print_row(label, own_time, "ansible-runner", peer, goal)
    timers = partial(time_playbook_with_events, "modules.yml"), partial(time_job, make_playbook_command("modules.yml"))
    own_time, without_events = measure_interleaved(*timers, rounds=15)
    print_row("`run_playbook` with events: three modules", own_time, "`lateconf.run`", without_events, 1 / 1.1)


def compare_later_jobs() -> None:
    numbers = count(1)
    with subprocess.Popen(
        ["/usr/bin/python3", BENCH_DIRECTORY / "runner.py"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as runner:
        compare_new_tenants(runner)
        for label, name, varies, goals in (
            ("`set_fact` and `debug`", "facts.yml", False, (6, 6)),
            ("Three modules on one local host", "modules.yml", False, (1.7, 2)),
            ("The first, with another `forks` and `remote_user` each time", "facts.yml", True, (6, 6)),
        ):

            def make_variables(varies: bool = varies) -> dict[str, str]:
                return (
                    {"ANSIBLE_FORKS": str(next(numbers)), "ANSIBLE_REMOTE_USER": f"user{next(numbers)}"}
                    if varies
                    else {}
                )

            own_time, stock, peer = measure_interleaved(
                lambda name=name: time_job(make_playbook_command(name), **make_variables()),
                lambda name=name: time_subprocess(make_playbook_command(name), **make_variables()),
                lambda name=name: request_job(runner, json.dumps([os.getcwd(), name, make_variables()])),
            )
            print_row(label, own_time, "a subprocess", stock, goals[0])
            print_row(label, own_time, "ansible-runner", peer, goals[1])
        compare_playbooks_with_events(runner)
    first = measure_interleaved(
        lambda: time_job(make_playbook_command("facts.yml"), {"PYTHONHASHSEED": str(next(numbers))}),
        lambda: time_subprocess(make_playbook_command("facts.yml")),
    )
    print_row("A job that starts a fork server", first[0], "a subprocess", first[1], 0.7)


def measure_paused_mebibytes(variant: str) -> float:
    """Return the PSS of a new caller's descendants while 8 plays pause."""
    with subprocess.Popen(
        [sys.executable, BENCH_DIRECTORY / "paused.py", variant], stdout=subprocess.PIPE, text=True
    ) as caller:
        return float(caller.communicate()[0])


def time_ssh_subprocess(command: list[str]) -> float:
    """Time `command`, then wait until its ssh masters have exited, so that they do not slow the next sample."""
    seconds = time_subprocess(command)
    time.sleep(1.5)
    return seconds


def compare_workloads() -> None:
    with ExitStack() as stack:
        for label, command in workloads.create_workloads(stack).items():
            peer = time_ssh_subprocess if "ssh" in label else time_subprocess
            own_time, stock = measure_interleaved(partial(time_job, command), partial(peer, command), rounds=5)
            print_row(label, own_time, "a subprocess", stock, None)


def time_use() -> None:
    print_header("A unit test's config", "overrides | `load`, `with_overrides` and `use` | goal")
    seconds_by_name = json.loads(
        subprocess.check_output([sys.executable, BENCH_DIRECTORY / "use.py"], stdin=subprocess.DEVNULL)
    )
    for name, seconds in seconds_by_name.items():
        print(f"| {name} | {format_seconds(seconds)} | 10 ms{'' if seconds < 0.01 else ', missed'} |", flush=True)


def benchmark_jobs() -> None:
    write_play("facts.yml", [{"set_fact": {"a": 1}}, {"debug": {"msg": "{{ a }}"}}])
    write_play("modules.yml", MODULES)
    write_play("pause.yml", [{"debug": {"msg": "pausing"}}, {"pause": {"seconds": 60}}])
    print_header("Jobs with configs of their own")
    compare_later_jobs()
    own_time, stock = measure_interleaved(
        *(partial(measure_paused_mebibytes, variant) for variant in ("lateconf", "stock")), rounds=1
    )
    print_row("PSS of 8 plays that pause", own_time, "subprocesses", stock, None, "{:.0f} MiB".format)
    compare_workloads()
    time_use()
