"""Prints the seconds that each of an embedding server's jobs takes: server.py lateconf|stock|stock-without-rmtree.

It runs one job for each line of its input, so that several servers can be interleaved.
"""

from __future__ import annotations

import os
import shutil
import sys
import time


def main(variant: str) -> None:
    if variant == "lateconf":
        import lateconf

        lateconf.install()
    from ansible import constants
    from ansible.executor.task_queue_manager import TaskQueueManager
    from ansible.inventory.manager import InventoryManager
    from ansible.parsing.dataloader import DataLoader
    from ansible.playbook import Playbook
    from ansible.plugins.loader import init_plugin_loader
    from ansible.vars.manager import VariableManager

    init_plugin_loader()
    report = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    for _ in sys.stdin:
        start = time.perf_counter()
        loader = DataLoader()
        inventory = InventoryManager(loader=loader, sources="localhost,")
        variables = VariableManager(loader=loader, inventory=inventory)
        [play] = Playbook.load("modules.yml", variable_manager=variables, loader=loader).get_plays()
        manager = TaskQueueManager(inventory=inventory, variable_manager=variables, loader=loader, passwords={})
        assert manager.run(play) == 0
        manager.cleanup()
        loader.cleanup_all_tmp_files()
        if variant != "stock-without-rmtree":
            shutil.rmtree(constants.DEFAULT_LOCAL_TMP, True)
        print(time.perf_counter() - start, file=report, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
