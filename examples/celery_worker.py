"""A Celery worker that embeds Ansible, with the clean-up code of its API example left as it is.

BROKER_URL=redis://localhost celery -A celery_worker worker        (ansible-core 2.14 or later)
"""

from __future__ import annotations

import lateconf

lateconf.install()  # The whole fix. It must come before the first import of Ansible.

import os
import shutil
import sys

import ansible.constants as C
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.play import Play
from ansible.plugins import loader as plugins
from ansible.vars.manager import VariableManager
from celery import Celery

app = Celery(broker=os.environ["BROKER_URL"], backend=os.environ["BROKER_URL"])
if hasattr(plugins, "init_plugin_loader"):  # From 2.15.
    plugins.init_plugin_loader()


@app.task
def touch(path: str) -> int:
    loader = DataLoader()
    inventory = InventoryManager(loader=loader, sources="localhost,")
    variables = VariableManager(loader=loader, inventory=inventory)
    play = {
        "hosts": "all",
        "connection": "local",
        "gather_facts": False,
        "vars": {"ansible_python_interpreter": sys.executable},
        "tasks": [{"copy": {"content": "", "dest": path}}],
    }
    manager = TaskQueueManager(inventory=inventory, variable_manager=variables, loader=loader, passwords={})
    try:
        return int(manager.run(Play.load(play, variable_manager=variables, loader=loader)))
    finally:
        manager.cleanup()
        loader.cleanup_all_tmp_files()
        shutil.rmtree(C.DEFAULT_LOCAL_TMP, True)
