"""A program with config commands, which tests/cli/test_config_command.py runs. host.cpp is its equivalent in C++."""

import os
import sys
from pathlib import Path

import lateconf

DEFINITIONS = Path(__file__).with_name("settings.toml")


def check_limits(config, problems):
    settings = config.settings()
    for name, member in settings.runners.items():
        if member.limit > settings.concurrent:
            problems.add(f"runners.{name}.LIMIT", "exceeds CONCURRENT")


def check_log_level(config, problems):
    if config["LOG_LEVEL"] == "throw":
        raise RuntimeError("the check has a bug")
    if config["LOG_LEVEL"] == "trace":
        problems.add("LOG_LEVEL", "trace fills the disk", warning=True)


def run_commands():
    if sys.argv[1:2] == ["config"]:
        return lateconf.run_config_command(sys.argv[1:], DEFINITIONS, [check_limits, check_log_level])
    return lateconf.run_config_command(sys.argv, DEFINITIONS, [check_limits])


def main():
    prints_markers = "PRINT_MARKERS" in os.environ
    if prints_markers:
        print("before")
    try:
        status = run_commands()
    except RuntimeError as error:
        print("caught:", error)
        return 3
    if prints_markers:
        print("after", status)
    return status


if __name__ == "__main__":
    sys.exit(main())
