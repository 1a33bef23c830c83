"""A Celery job server for two teams, each with a directory, a config and a queue of its own.

    export BROKER_URL=redis://localhost
    celery -A server worker -Q red,blue     # on each machine, with the queues of the teams that it serves
    python server.py red blue               # from anywhere

The worker never imports Ansible, and no job sees anything of another.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import lateconf
from celery import Celery, Task

HERE = Path(__file__).resolve().parent
TEAMS = ("red", "blue")
app = Celery("server", broker=os.environ["BROKER_URL"], backend=os.environ["BROKER_URL"])


@app.task(name="deploy", bind=True)
def deploy(task: Task, team: str) -> str:
    if team not in TEAMS:
        raise ValueError(f"team must be one of {TEAMS}, got {team!r}")
    # Loaded for each job, so that an edit holds at once. The job gets these variables and no others.
    environment = {"HOME": os.environ["HOME"], "PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "TEAM": team}
    config = lateconf.load(cwd=HERE / team, environment=environment)

    def report_progress(event: lateconf.Event) -> None:
        if event.name in ("playbook_on_task_start", "runner_on_ok", "runner_on_failed", "runner_on_unreachable"):
            task.update_state(state="PROGRESS", meta={"event": event.name, "task": event.task, "host": event.host})

    inventory = {"all": {"hosts": {"localhost": {}}}}
    result = lateconf.run_playbook(config, "../site.yml", inventory=inventory, on_event=report_progress, timeout=600)
    if result.status != "successful":
        raise RuntimeError(f"the playbook ended with status {result.status}: {result.failures or result.stderr}")
    return result.stdout


def print_progress(message: dict[str, Any]) -> None:
    if message["status"] == "PROGRESS":
        print(message["result"])


if __name__ == "__main__":
    jobs = [deploy.apply_async([team], queue=team) for team in sys.argv[1:]]
    for job in jobs:
        print(job.get(timeout=600, on_message=print_progress))
