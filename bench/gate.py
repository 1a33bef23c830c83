"""`validate` as an upgrade gate: with the community's collections, and on a large repository."""

from __future__ import annotations

import os
import random
import subprocess
from pathlib import Path

import inputs
from timing import compare_commands, print_header, print_row

TASKS = "- name: Install the packages\n  ansible.builtin.package:\n    name: '{{ item }}'\n  loop: '{{ packages }}'\n"


def create_repository(count: int) -> str:
    """Create a git repository of `count` files in roles, and return its path. One role in 100 has a config."""
    generator, root = random.Random(1), f"repository{count}"
    names = ["tasks/main.yml", "tasks/more.yml", "defaults/main.yml", "handlers/main.yml", "meta/main.yml"]
    names += ["templates/site.conf.j2", "files/check.py", "files/start.sh", "README.md", "LICENSE"]
    for role in range(count // len(names)):
        for name in names:
            inputs.write_file(f"{root}/roles/r{role}/{name}", TASKS * generator.randint(1, 40))
        if role % 100 == 0:
            inputs.write_file(f"{root}/roles/r{role}/ansible.cfg", inputs.SMALL + "scp_if_ssh = True\n")
            inputs.write_file(
                f"{root}/roles/r{role}/tox.ini", "[testenv]\nsetenv =\n  ANSIBLE_STDOUT_CALLBACK = yaml\n"
            )
    for command in ("init -q", "add ."):
        subprocess.check_call(["git", "-C", root, *command.split()])
    return root


def benchmark_gate(build: Path) -> None:
    print_header("`validate`, with the community's collections")
    path = os.environ["PATH"]
    os.environ["PATH"] = f"{build}/envs/community/bin:{path}"

    def compare(label: str, command: str, peer_command: str, peer: str, goal: float, runs: int) -> float:
        times = compare_commands([command.split()], peer_command.split(), rounds=9, runs_per_round=runs)
        print_row(label, times[0], f"`{peer}`", times[1], goal)
        return times[0]

    os.environ["ANSIBLE_CONFIG"] = inputs.write_file(
        "gate.cfg", inputs.SMALL.replace("junit, tree", "profile_tasks, yaml")
    )
    stock = "ansible-config validate -t all"
    compare("One config", "lateconf validate", stock, stock, 8, runs=15)
    small, large = (
        compare(f"{count:,} files", f"lateconf validate {root}", f"grep -r ANSIBLE_ {root}", "grep -r", 0.5, runs=1)
        for count, root in ((count, create_repository(count)) for count in (5_000, 50_000))
    )
    print(f"\nTen times the files take {large / small:.3g} times the time.")
    os.environ["PATH"] = path
