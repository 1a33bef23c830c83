"""paused.py lateconf|stock: prints the MiB of PSS that 8 pausing plays take, with their fork servers."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import lateconf


def list_descendants(pid: int) -> list[int]:
    children = [
        int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
    ]
    return [*children, *(descendant for child in children for descendant in list_descendants(child))]


def main(variant: str) -> None:
    command = ["ansible-playbook", "-i", "localhost,", "pause.yml"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
    plays = [
        lateconf.start(lateconf.load(), command, env=environment, **streams)
        if variant == "lateconf"
        else subprocess.Popen(command, env=environment, **streams)
        for _ in range(8)
    ]
    for play in plays:
        assert any("Pausing" in line for line in play.stdout)
    time.sleep(1)
    sizes = [
        Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]
        for pid in list_descendants(os.getpid())
    ]
    print(sum(map(int, sizes)) / 1024)
    for play in plays:
        play.cancel() if variant == "lateconf" else play.send_signal(signal.SIGTERM)


if __name__ == "__main__":
    main(sys.argv[1])
