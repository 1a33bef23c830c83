"""Each feature that has no peer, on a small input and on two large ones, to show how its time grows."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path

import inputs
import lateconf
from inputs import write_file
from timing import average_ten_runs, format_seconds, measure_interleaved, print_header, time_call, time_command

DEFINITIONS = str(Path(__file__).with_name("daemon.toml"))
SIZES = (20, 500, 5000)


def write_repeated(name: str, count: int, text: str) -> str:
    """Write `text` `count` times into one file, with the index for each `@`, and return the file's path."""
    return write_file(f"{count}/{name}", "".join(text.replace("@", str(n)) for n in range(count)))


def write_numbered_files(name: str, count: int, text: str) -> str:
    """Write `count` files, with the index for each `@` in `name` and `text`, and return their top directory."""
    for n in range(count):
        write_file(f"{count}/{name.replace('@', str(n))}", text.replace("@", str(n)))
    return f"{count}/{name.partition('/')[0]}"


def make_commands(count: int) -> dict[str, list[str]]:
    definitions, member = ["--definitions", DEFINITIONS], "[runners.r@]\nurl = 'u'\ntoken = 't'\n"
    labels = write_file(
        "labels.toml", "[catalog]\nenv_prefix = 'A_'\n[settings.LABELS]\ntype = 'dict'\nini = 'labels'\n"
    )
    write_numbered_files("labels.d/@.toml", count, "labels = {k@ = 1}")
    layers = write_file(f"{count}/layers.toml", "include = ['labels.d/*.toml']")
    secrets = write_repeated("secrets.toml", count, "[runners.r@]\nurl = 'u'\ntoken_file = 'tokens/@'\n")
    write_numbered_files("tokens/@", count, "secret")
    variables = write_repeated("a.env", count, "DAEMON_RUNNERS_R@_URL=u\nDAEMON_RUNNERS_R@_TOKEN=t\n")
    rules = Path(DEFINITIONS).with_name("daemon_rules.toml").read_text().replace("[ini]", "[rules.ini]")
    second_version = ["--definitions", write_file("second_version.toml", Path(DEFINITIONS).read_text() + rules)]
    old_members = inputs.write_old_members(count)
    return {
        "`dump`, members of an earlier version": ["dump", *second_version, "-c", old_members],
        "`migrate`, members of an earlier version": ["migrate", *second_version, "-c", old_members],
        "`validate`, members": ["validate", *definitions, "-c", inputs.write_members(count)],
        "`migrate --guess`, members with a typo": [
            *("migrate", "--guess", *definitions, "-c", write_repeated("typos.toml", count, member + "limt = 3\n"))
        ],
        "`dump`, layers of one table": ["dump", "--definitions", labels, "-c", layers],
        "`dump`, secrets in files": ["dump", *definitions, "-c", secrets],
        "`dump`, members in a `.env` file": ["dump", *definitions, "--env-file", variables],
        "`migrate`, a repository's configs": [
            "migrate",
            write_numbered_files("sites/@/ansible.cfg", count, "[defaults]\nhostfile = @"),
        ],
        "`validate`, templates": [
            "validate",
            write_numbered_files("roles/@/ansible.cfg.j2", count, "[defaults]\nhostfile = {{ a }}"),
        ],
        "`validate`, scripts": ["validate", write_numbered_files("scripts/@.sh", count, "export ANSIBLE_STRATEGY=s@")],
    }


def make_python_calls(count: int) -> dict[str, Callable[[], object]]:
    config = lateconf.load(
        DEFINITIONS, file=write_file(f"{count}/own/a.toml", Path(inputs.write_members(count)).read_text())
    )
    limits = {f"runners.runner-{n}.limit": 3 for n in range(count)}
    typos = lateconf.load(file=inputs.write_typos(count)[1])
    large_environment = lateconf.load(cwd=".", environment={**os.environ, **{f"V{n}": "x" for n in range(count)}})
    return {
        "`settings()`, members": config.settings,
        "`explain`, each member": lambda: [config.explain(name) for name in limits],
        "`with_overrides`, each member": partial(config.with_overrides, limits),
        "`pickle` and back, members": lambda: pickle.loads(pickle.dumps(config)),
        "`LiveConfig.reload`, members": lateconf.LiveConfig(config).reload,
        "`write_converted`, members": lambda: os.remove(lateconf.write_converted(config, "ini")),
        "`plan_migration`, typos": partial(lateconf.plan_migration, typos, guess=True),
        "`call`, variables": partial(lateconf.call, large_environment, int),
    }


def benchmark_features() -> None:
    print_header("Features", f"work | {' | '.join(map('{:,}'.format, SIZES))} | times the time, for the last tenfold")
    timers: dict[str, list[Callable[[], float]]] = {}
    for count in SIZES:
        for name, arguments in make_commands(count).items():
            timers.setdefault(name, []).append(partial(time_command, ["lateconf", *arguments]))
        for name, function in make_python_calls(count).items():
            timers.setdefault(f"Python's {name}", []).append(partial(time_call, function))
    for name, sizes in timers.items():
        small, medium, large = sizes
        seconds = measure_interleaved(small, average_ten_runs(medium), large, rounds=5)
        print(f"| {name} | {' | '.join(map(format_seconds, seconds))} | {seconds[-1] / seconds[-2]:.3g} |")
