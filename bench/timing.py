"""Interleaved measurements, and Markdown tables of their medians."""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections.abc import Callable
from statistics import mean, median
from typing import Any


def time_command(command: list[str]) -> float:
    """Return the seconds that `command` takes. grep writes to a file, since with /dev/null it stops at one match."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in (0, 2)]
    streams.append((os.POSIX_SPAWN_OPEN, 1, "output" if command[0] == "grep" else os.devnull, flags, 0o600))
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(command[0], command, os.environ, file_actions=streams), 0)
    seconds = time.perf_counter() - start
    assert os.waitstatus_to_exitcode(status) in ((0, 1) if command[1] == "validate" else (0,)), command
    return seconds


def time_call(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def run_google_benchmark(program: str) -> tuple[dict[str, float], list[dict[str, Any]]]:
    """Return the median seconds of each benchmark in `program`, and the records of all runs."""
    options = ["format=json", "min_time=0.05", "repetitions=7", "enable_random_interleaving=true"]
    runs = json.loads(subprocess.check_output([program, *(f"--benchmark_{option}" for option in options)]))[
        "benchmarks"
    ]
    assert not any(run.get("error_occurred") for run in runs)
    return {run["run_name"]: run["cpu_time"] / 1e9 for run in runs if run["name"].endswith("_median")}, runs


def compare_commands(
    commands: list[list[str]], peer_command: list[str], rounds: int = 5, runs_per_round: int = 15
) -> list[float]:
    """Return the median seconds of each of `commands`, then of `peer_command`. The first round is a warm-up."""
    plan = [*((command, runs_per_round) for command in commands), (peer_command, 1)]
    samples = [[[time_command(command) for _ in range(count)] for command, count in plan] for _ in range(rounds + 1)]
    return [median(seconds for runs in command_rounds[1:] for seconds in runs) for command_rounds in zip(*samples)]


def format_seconds(seconds: float) -> str:
    unit, scale = next((pair for pair in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if seconds * pair[1] >= 1), ("ns", 1e9))
    return f"{seconds * scale:.3g} {unit}"


def print_header(title: str, columns: str = "work | lateconf | beside | its time | times faster | goal") -> None:
    print(f"\n### {title}\n\n| {columns} |\n|{' --- |' * (columns.count('|') + 1)}")


def print_row(
    label: str,
    own_time: float,
    peer: str,
    peer_time: float,
    goal: float | None,
    format_value: Callable[[float], str] = format_seconds,
) -> None:
    verdict = "" if goal is None else f"{goal:.3g}{'' if peer_time / own_time >= goal else ', missed'}"
    cells = label, format_value(own_time), peer, format_value(peer_time), f"{peer_time / own_time:.3g}", verdict
    print(f"| {' | '.join(cells)} |", flush=True)


def measure_interleaved(*timers: Callable[[], float], rounds: int = 25) -> list[float]:
    """Call each of `timers` once per round, and return the median of each. The first round is a warm-up."""
    return [median(samples[1:]) for samples in zip(*([timer() for timer in timers] for _ in range(rounds + 1)))]


def average_ten_runs(timer: Callable[[], float]) -> Callable[[], float]:
    """Return a timer for the mean of ten runs, which is exposed to noise as long as a tenfold larger input is."""
    return lambda: mean(timer() for _ in range(10))
