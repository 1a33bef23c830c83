"""Prints, as JSON, the median seconds that it takes to give one unit test a config and to restore the previous one."""

from __future__ import annotations

import json
from importlib import import_module
from itertools import count

import lateconf
from timing import measure_interleaved, time_call

NUMBERS = count(1)
OVERRIDES = {
    "A plugin's option": lambda: {"ssh.retries": next(NUMBERS)},
    "`timeout`, `strategy` and `lookup_plugins`": lambda: {
        "timeout": next(NUMBERS),
        "strategy": "free",
        "lookup_plugins": f"lookup{next(NUMBERS)}",
    },
}


def run_empty_test(overrides: dict[str, object]) -> None:
    with lateconf.use(lateconf.load().with_overrides(overrides)):
        pass


if __name__ == "__main__":
    lateconf.install()
    import_module("ansible.cli.playbook")
    tests = [lambda factory=factory: time_call(lambda: run_empty_test(factory())) for factory in OVERRIDES.values()]
    print(json.dumps(dict(zip(OVERRIDES, measure_interleaved(*tests, rounds=200)))))
