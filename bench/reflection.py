"""The time to read a config into a reflected struct, and to compile the code that does so."""

from __future__ import annotations

import subprocess
from functools import partial
from itertools import cycle
from pathlib import Path

from inputs import write_file
from timing import format_seconds, measure_interleaved, print_header, print_row, run_google_benchmark, time_call

ROOT = Path(__file__).resolve().parent.parent
# The type and the initializer of each member, in turn.
MEMBER_FORMS = (
    "int {} = 1;",
    'std::string {} = "text";',
    "std::chrono::seconds {}{{3}};",
    "std::optional<std::string> {};",
    "bool {} = false;",
    "std::vector<std::string> {};",
    "std::filesystem::path {};",
    "Level {} = Level::info;",
)


def write_source(name: str, header: str, annotation: str, function: str) -> str:
    """Write a program whose struct has 50 members, and return its file's name."""
    members = [annotation + form.format(f"member{index}") for index, form in zip(range(49), cycle(MEMBER_FORMS))]
    structs = [f"struct Item {{ {' '.join(members[:15])} }};", f"struct Settings {{ {' '.join(members[15:])}"]
    lines = [
        f"#include <lateconf/{header}>",
        "enum class Level { debug, info };",
        *structs,
        "std::vector<Item> items; };",
    ]
    return write_file(name, "\n".join([*lines, function]))


def time_compilation(compiler: str, source: str) -> float:
    includes = [f"-I{directory}" for directory in ROOT.glob("*/include")]
    command = [compiler, "-std=c++26", "-freflection", "-O2", "-c", *includes, source]
    return time_call(lambda: subprocess.run(command, check=True))


def benchmark_reflection(compiler: str) -> None:
    times, _ = run_google_benchmark("lateconf_reflect_bench")
    print_header("A reflected struct")
    for count, goal in ((20, 1 / 3), (2000, None)):
        own_time, bare_time = times[f"read_settings/{count}"], times[f"bare_toml/{count}"]
        print_row(f"Load, check and fill, {25 * count:,} lines", own_time, "`toml::parse_file` alone", bare_time, goal)
    print_row("The same, 200 members", times["read_settings/200"], "2,000 members", times["read_settings/2000"], None)

    config = "lateconf::load(lateconf::make_catalog<Settings>())"
    read = f"Settings read() {{ return lateconf::read_settings<Settings>({config}); }}"
    sources = (
        write_source("reflected.cpp", "reflect.hpp", '[[=lateconf::help("Text")]] ', read),
        write_source("plain.cpp", "load.hpp", "", "Settings read() { return {}; }"),
    )
    reflected, plain = measure_interleaved(
        *(partial(time_compilation, compiler, source) for source in sources), rounds=3
    )
    print_header("Compiling 50 members with -O2", "with `reflect.hpp` | the struct and `load.hpp` | added | goal")
    cells = [
        *map(format_seconds, (reflected, plain, reflected - plain)),
        "5 s" if reflected - plain < 5 else "5 s, missed",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
