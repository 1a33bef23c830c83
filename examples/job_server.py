"""Runs plays in parallel, one process each, with the clean-up code of Ansible's API example left as it is.

python job_server.py [JOBS]        (ansible-core 2.14 or later)
"""

from __future__ import annotations

import lateconf

lateconf.install()  # The whole fix. It must come before the first import of Ansible.

import multiprocessing
import shutil
import sys

import ansible.constants as C
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.play import Play
from ansible.plugins import loader as plugins
from ansible.vars.manager import VariableManager


def run_job(number: int) -> None:
    loader = DataLoader()
    inventory = InventoryManager(loader=loader, sources=f"job{number},")
    variables = VariableManager(loader=loader, inventory=inventory)
    play = {
        "hosts": "all",
        "connection": "local",
        "gather_facts": False,
        "vars": {"ansible_python_interpreter": sys.executable},
        # Later jobs need their directories after the first has cleaned up.
        "tasks": [{"command": f"sleep {number}"}, {"ping": {}}],
    }
    manager = TaskQueueManager(inventory=inventory, variable_manager=variables, loader=loader, passwords={})
    try:
        status = manager.run(Play.load(play, variable_manager=variables, loader=loader))
    finally:
        manager.cleanup()
        loader.cleanup_all_tmp_files()
    shutil.rmtree(C.DEFAULT_LOCAL_TMP, True)
    sys.exit(int(status))


def main(count: int) -> int:
    if hasattr(plugins, "init_plugin_loader"):  # From 2.15.
        plugins.init_plugin_loader()
    jobs = [multiprocessing.get_context("fork").Process(target=run_job, args=(number,)) for number in range(count)]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join()
    succeeded = sum(job.exitcode == 0 for job in jobs)
    print(f"{succeeded} of {count} jobs succeeded")
    return 0 if succeeded == count else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 3))
