"""A job as programs that embed Ansible write one, for any release. Importing this imports Ansible."""

import inspect
import json
import os
import shutil
import tempfile
from types import SimpleNamespace

import ansible.constants as C
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib, VaultSecret
from ansible.playbook.play import Play
from ansible.plugins import loader as plugins
from ansible.vars.manager import VariableManager
from job_support import LOCAL_VARIABLES

SECRETS = [("default", VaultSecret(b"password"))]

if hasattr(plugins, "init_plugin_loader"):
    plugins.init_plugin_loader()


def filter_arguments(function, **arguments):
    return {name: value for name, value in arguments.items() if name in inspect.signature(function).parameters}


def write_vault_file():
    with tempfile.NamedTemporaryFile(dir=".", delete=False) as file:
        file.write(VaultLib(SECRETS).encrypt("plaintext"))
    return os.path.abspath(file.name)


def create_loader():
    loader = DataLoader()
    loader.set_vault_secrets(SECRETS)
    return loader


class EmbeddedJob:
    def __init__(self, hosts="localhost,", loader=None):
        self.loader = loader or create_loader()
        inventory = InventoryManager(loader=self.loader, sources=hosts)
        self.variables = VariableManager(loader=self.loader, inventory=inventory)
        options = SimpleNamespace(
            module_path=None, forks=3, become=False, become_method="sudo", become_user="root", check=False, diff=False
        )
        self.manager = TaskQueueManager(
            inventory, self.variables, self.loader, passwords={}, **filter_arguments(TaskQueueManager, options=options)
        )

    def run(self, *tasks):
        with tempfile.NamedTemporaryFile("w", dir=".", suffix=".yml") as file:
            json.dump({"hosts": "all", "gather_facts": False, "vars": LOCAL_VARIABLES, "tasks": tasks}, file)
            file.flush()
            play = self.loader.load_from_file(
                file.name, **filter_arguments(self.loader.load_from_file, trusted_as_template=True)
            )
        return int(self.manager.run(Play.load(play, variable_manager=self.variables, loader=self.loader)))

    def clean_up(self):
        self.manager.cleanup()
        for file in list(self.loader._tempfiles):  # 2.7's own loop fails on any.
            self.loader.cleanup_tmp_file(file)
        self.loader.cleanup_all_tmp_files()
        shutil.rmtree(C.DEFAULT_LOCAL_TMP, True)
