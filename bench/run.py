"""Times lateconf beside its peers and prints Markdown tables of medians. scripts/bench runs this."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from statistics import median

import features
import gate
import inputs
import jobs
import python_peers
import reflection
from timing import (
    average_ten_runs,
    compare_commands,
    format_seconds,
    measure_interleaved,
    print_header,
    print_row,
    run_google_benchmark,
    time_command,
)

BENCH_DIRECTORY = Path(__file__).resolve().parent


def measure_peak_mebibytes(command: list[str]) -> float:
    result = subprocess.run(["/usr/bin/time", "-f", "%M", *command], stdin=subprocess.DEVNULL, capture_output=True)
    return int(result.stderr.split()[-1]) / 1024


@lru_cache(maxsize=None)
def time_in_python(part: str, count: int) -> tuple[dict[str, float], dict[str, float]]:
    def run_interpreter(variant: str) -> dict[str, float]:
        return json.loads(subprocess.check_output([sys.executable, BENCH_DIRECTORY / "in_python.py", variant, part]))

    rounds = [(run_interpreter("lateconf"), run_interpreter("stock")) for _ in range(count + 1)][1:]
    own_times, stock_times = (
        {name: median(pair[index][name] for pair in rounds) for name in rounds[0][0]} for index in (0, 1)
    )
    return own_times, stock_times


def benchmark_libraries() -> None:
    times, runs = run_google_benchmark("lateconf_bench")
    print_header("C++")
    for size in ("small", "large"):
        print_row(
            f"Load, resolve all 217 ({size})",
            times[f"load/{size}"],
            "Boost.ProgramOptions",
            times[f"boost_load/{size}"],
            3,
        )
    for kind, peer, peer_label, goal in (
        ("integer", "absl_checked", "`absl::GetFlag`", 2),
        ("integer", "absl_read/integer", "`absl::GetFlag`, NDEBUG", None),
        ("string", "absl_read/string", "`absl::GetFlag`, NDEBUG", 10),
    ):
        for threads in (1, 2):
            own_time, peer_time = (times[f"{name}/threads:{threads}"] for name in (f"read/{kind}", peer))
            print_row(f"Read a resolved {kind}, {threads} thread(s)", own_time, peer_label, peer_time, goal)
    for count, goal in ((20, 1 / 3), (2000, None)):
        own_time, bare = times[f"fill_struct/{count}"], times[f"bare_toml/{count}"]
        label = f"Load, check and fill a nested struct, {25 * count:,} lines"
        print_row(label, own_time, "`toml::parse_file` alone", bare, goal)
    print_row("The same, 200 members", times["fill_struct/200"], "2,000 members", times["fill_struct/2000"], None)
    for count in (20, 2000):
        own_time, bare = (times[f"load_current_file/{name}_rules/{count}"] for name in ("with", "without"))
        print_row(f"Load an up-to-date file with 12 rules, {25 * count:,} lines", own_time, "no rules", bare, 1 / 1.2)
    for name in ("reload", "validate_members", "bare_toml"):
        print_row(f"`{name}`, 200 members", times[f"{name}/200"], "2,000 members", times[f"{name}/2000"], None)
    print_row("Overlay and first read", times["overlay"], "load and resolve all", times["load/small"], 20)
    print_row(
        "ssh's options", times["ssh_options"], "`get_plugin_options`", time_in_python("calls", 11)[1]["options"], 10
    )
    print_row(
        "Parse, load and resolve 10,000 settings", times["load_own/10000"], "100,000", times["load_own/100000"], None
    )
    stock = median(time_command(["ansible-config", "validate", "-t", "all"]) for _ in range(3))
    print_row(
        "Plan a migration (large)", times["plan_migration/large"], "`ansible-config validate -t all`", stock, None
    )
    for run in sorted(runs, key=lambda run: run["name"]):
        if run["name"].startswith("create/"):
            _, file_system, siblings, *_ = run["name"].split("/")
            label = f"Create and remove, {file_system}, {siblings} siblings"
            print_row(
                label,
                run["lateconf"] / 1e9,
                "`mkdirat` + `rmdir`",
                run["peer"] / 1e9,
                1 / (1.1 if file_system == "disk" else 1.5),
            )
            print_row(label, run["lateconf"] / 1e9, "the same, with the calls that check", run["checked"] / 1e9, None)
        elif run["name"].startswith("spawn/"):
            _, settings, mebibytes, *_ = run["name"].split("/")
            label = f"Spawn `true` and wait, {settings}, {mebibytes} MiB of other memory"
            print_row(label, run["lateconf"] / 1e9, "`mkdtemp`, `posix_spawn`, `rmdir`", run["peer"] / 1e9, None)
        elif run["name"].startswith("remove_files"):
            print_row("Remove 20,000 files", run["lateconf"] / 1e9, "`rm -rf`", run["rm"] / 1e9, 1)
            print_row("Remove 20,000 files", run["lateconf"] / 1e9, "`remove_all`", run["remove_all"] / 1e9, 1)


def benchmark_program(files: list[str]) -> None:
    goals = [("dump", ["dump", "get forks", "explain forks"], None), ("list", ["list"], None)]
    goals += [("dump -t all", ["dump -t all"], 40), ("validate -t all", ["validate", "migrate"], 40)]
    others = [(command, [command], None) for command in ("view", "init -t all", "dump -f json", "list -t all")]
    print_header("The program, whole process")
    for file in files:
        os.environ["ANSIBLE_CONFIG"] = file
        for peer_command, commands, goal in goals + others * (file == files[0]):
            own_commands = [["lateconf", *command.split()] for command in commands]
            *times, stock = compare_commands(own_commands, ["ansible-config", *peer_command.split()])
            for command, seconds in zip(commands, times):
                print_row(f"`{command}` ({file})", seconds, f"`ansible-config {peer_command}`", stock, goal)
    os.environ["ANSIBLE_CONFIG"] = files[0]
    for command in ("dump", "list"):
        sizes = measure_peak_mebibytes(["lateconf", command]), measure_peak_mebibytes(["ansible-config", command])
        print_row(f"`{command}`, memory", sizes[0], f"`ansible-config {command}`", sizes[1], 6, "{:.1f} MiB".format)
    shell_command = ["sh", "-c", 'd=$(mktemp -d -p .) && /bin/true; rm -rf "$d"']
    times = compare_commands([["lateconf", "run", "--", "true"]], shell_command, rounds=100, runs_per_round=1)
    print_row("`run -- true`", times[0], "`sh`, `mktemp -d`, `true`, `rm -rf`", times[1], None)


def benchmark_python() -> None:
    print_header("Python")
    own_times, stock_times = time_in_python("import", 75)  # A process gives only one sample of this.
    print_row("Config's share of import and first read", own_times["import"], "stock", stock_times["import"], 5)
    own_times, stock_times = time_in_python("calls", 11)
    for name, label, goal in (
        ("default", "`get_config_value`, a default", 1),
        ("list", "`get_config_value`, paths from the file", 1),
        ("live", "`get_config_value`, a task's variable", 1),
        ("options", "`get_plugin_options` for ssh", 1),
        ("load", "`dict(lateconf.load())`", 2),
    ):
        print_row(label, own_times[name], "stock", stock_times[name], goal)
    print_row(
        "Create and remove a directory", own_times["directory"], "`TemporaryDirectory`", stock_times["directory"], None
    )
    python_peers.compare_loaders()
    hosts = "".join(f"h{number}," for number in range(10))
    play = ["ansible-playbook", "-i", hosts, "-e", f"ansible_python_interpreter={sys.executable}", "site.yml"]
    times = compare_commands([[sys.executable, "-m", "lateconf", *play]], play, rounds=15, runs_per_round=1)
    print_row("10 hosts, 10 tasks", times[0], "stock", times[1], 1)


def benchmark_scaling() -> None:
    print_header("Ten times the input", "input | command | smaller | larger | times the time | times the memory | goal")
    for generate, command, count in (
        (inputs.write_keys, "dump", 10_000),
        (inputs.write_keys, "list", 10_000),
        (inputs.write_keys, "validate", 10_000),
        (inputs.write_toml_keys, "dump", 10_000),
        (inputs.write_dependent_defaults, "dump", 10_000),
        (inputs.write_includes, "dump", 1_000),
        (inputs.write_includes, "validate", 1_000),
        (inputs.write_typos, "validate", 10_000),
        (inputs.write_typos, "migrate --guess", 10_000),
        (inputs.write_dead_directories, "sweep", 1_000),
    ):
        # A sweep deletes its input, which is therefore generated for each run.
        write_input = generate if command == "sweep" else lru_cache(generate)

        def make_command(
            size: int, write_input: Callable[[int], list[str]] = write_input, command: str = command
        ) -> list[str]:
            return ["lateconf", *command.split(), *write_input(size)]

        times = measure_interleaved(
            average_ten_runs(lambda size=count: time_command(make_command(size))),
            lambda size=count: time_command(make_command(10 * size)),
            rounds=5,
        )
        sizes = [measure_peak_mebibytes(make_command(size)) for size in (count, 10 * count)]
        ratios = times[1] / times[0], sizes[1] / sizes[0]
        cells = [
            f"{count:,} {generate.__name__.removeprefix('write_').replace('_', ' ')}",
            f"`{command}`",
            *map(format_seconds, times),
        ]
        cells += [*map("{:.3g}".format, ratios), "12" if max(ratios) <= 12 else "12, missed"]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    names = ["libraries", "reflection", "program", "gate", "python", "embedded", "jobs", "scaling", "features"]
    parser.add_argument("--only", action="append", choices=names)
    parser.add_argument("files", nargs="*", help="config files to time the program on, besides the generated ones")
    arguments = parser.parse_intermixed_args()
    build = arguments.build.resolve()
    compiler = shutil.which(os.environ.get("CXX", "g++")) or "g++"  # Before PATH is replaced.
    with tempfile.TemporaryDirectory(dir=build) as directory:
        files = ["small.cfg", "large.cfg", *(Path(shutil.copy(file, directory)).name for file in arguments.files)]
        os.chdir(directory)
        inputs.write_common()
        for name in [name for name in os.environ if name.startswith(("ANSIBLE_", "PYTHON"))]:
            del os.environ[name]
        path = f"{build}/release/bin:{build}/envs/2.20/bin:/usr/bin:/bin"
        os.environ.update(
            HOME=directory,
            TMPDIR=directory,
            PATH=path,
            PYTHONPATH=f"{build}/2.20/python",
            ANSIBLE_CONFIG="small.cfg",
            LC_ALL="C.UTF-8",
        )
        benchmarks = {
            "libraries": benchmark_libraries,
            "reflection": lambda: reflection.benchmark_reflection(compiler),
            "program": lambda: benchmark_program(files),
            "gate": lambda: gate.benchmark_gate(build),
            "python": benchmark_python,
            "embedded": jobs.benchmark_embedded,
            "jobs": jobs.benchmark_jobs,
            "scaling": benchmark_scaling,
            "features": features.benchmark_features,
        }
        for part in arguments.only or benchmarks:
            os.environ["ANSIBLE_CONFIG"] = (
                inputs.write_file("empty.cfg", "") if part in ("embedded", "jobs") else "small.cfg"
            )
            benchmarks[part]()


if __name__ == "__main__":
    main()
