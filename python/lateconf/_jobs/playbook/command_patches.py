"""In a job: gives the unchanged `ansible-playbook` its inputs from memory, and records its events."""

from __future__ import annotations

import getpass
import os
from importlib import import_module
from typing import Any, Callable

from ..._binding import create_memory_file
from ..._hook.job_interface import ModuleProxy, wrap_function
from .inputs import PlaybookInputs, Template, map_strings
from .recorder import EventRecorder


def patch_playbook_command(inputs: PlaybookInputs, event_descriptor: int) -> None:
    cli_class = import_module("ansible.cli").CLI
    converter = _StringConverter()
    passwords = _PasswordSource(inputs, converter)
    _patch_data_loader(inputs, converter)
    _patch_inventory_manager(inputs)
    if inputs.playbooks:
        _patch_file_checks(cli_class, inputs)
    if inputs.connection_password is not None or inputs.become_password is not None:
        _wrap_method(cli_class, "ask_passwords", passwords.get_passwords)
    if inputs.vault_passwords:
        _wrap_method(cli_class, "setup_vault_secrets", passwords.get_vault_secrets)
    manager_class = import_module("ansible.executor.task_queue_manager").TaskQueueManager
    callback = EventRecorder(event_descriptor, inputs.build_redactor()).create_callback()

    def load_callbacks(original: Any, manager: Any) -> None:
        original(manager)
        if callback not in manager._callback_plugins:
            manager._callback_plugins.append(callback)

    wrap_function(manager_class, "load_callbacks", load_callbacks)


def _wrap_method(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Like `wrap_function`, for a method that is static in some releases."""
    is_static = isinstance(vars(owner)[name], staticmethod)
    wrap_function(owner, name, wrapper)
    if is_static:
        setattr(owner, name, staticmethod(vars(owner)[name]))


class _StringConverter:
    """From Ansible 2.19 a string is data unless it is marked, and before that a template unless it is marked."""

    def __init__(self) -> None:
        trust_as_template = getattr(import_module("ansible.template"), "trust_as_template", None)
        self._mark_template = trust_as_template or str
        self.mark_data = str if trust_as_template else import_module("ansible.utils.unsafe_proxy").wrap_var

    def convert_data(self, value: str | Template) -> Any:
        return self._mark_template(value.text) if isinstance(value, Template) else self.mark_data(value)

    def convert_code(self, value: str | Template) -> Any:
        return self._mark_template(value.text if isinstance(value, Template) else value)


def _patch_data_loader(inputs: PlaybookInputs, converter: _StringConverter) -> None:
    documents = {**inputs.inventories, **inputs.extra_vars}

    def load_file(original: Any, loader: Any, file_name: Any, *args: Any, **kwargs: Any) -> Any:
        path = loader.path_dwim(file_name)
        if path in documents:
            return map_strings(documents[path], converter.convert_data)
        if path in inputs.playbooks:
            return map_strings(inputs.playbooks[path], converter.convert_code)
        return original(loader, file_name, *args, **kwargs)

    wrap_function(import_module("ansible.parsing.dataloader").DataLoader, "load_from_file", load_file)


def _patch_file_checks(cli_class: Any, inputs: PlaybookInputs) -> None:
    """The command checks that each playbook is a file."""
    paths = ModuleProxy(
        os.path,
        exists=lambda path: path in inputs.playbooks or os.path.exists(path),
        isfile=lambda path: path in inputs.playbooks or os.path.isfile(path),
    )

    def run(original: Any, command: Any) -> Any:
        # The command's module is `__main__` where its script is a link to it, as in a checkout of Ansible.
        type(command).run.__globals__["os"] = ModuleProxy(os, path=paths)
        return original(command)

    wrap_function(cli_class, "run", run)


def _patch_inventory_manager(inputs: PlaybookInputs) -> None:
    manager_class = import_module("ansible.inventory.manager").InventoryManager
    key_path = None if inputs.ssh_private_key is None else _store_key(inputs.ssh_private_key)

    def parse_source(original: Any, manager: Any, source: str, *args: Any, **kwargs: Any) -> Any:
        if source not in inputs.inventories:
            return original(manager, source, *args, **kwargs)
        plugin = import_module("ansible.plugins.loader").inventory_loader.get("yaml")
        plugin.parse(manager._inventory, manager._loader, source)
        return True

    def parse_sources(original: Any, manager: Any, *args: Any, **kwargs: Any) -> None:
        if key_path is not None:  # The inventory's own variables then override it.
            manager._inventory.set_variable("all", "ansible_private_key_file", key_path)
        original(manager, *args, **kwargs)

    wrap_function(manager_class, "parse_source", parse_source)
    wrap_function(manager_class, "parse_sources", parse_sources)


def _store_key(text: str) -> str:
    """Return a path from which ssh can read `text` for as long as this process lives. It is never on disk."""
    descriptor = create_memory_file()
    os.fchmod(descriptor, 0o600)
    with open(descriptor, "w", encoding="utf-8", closefd=False) as file:
        file.write(text)
    return f"/proc/{os.getpid()}/fd/{descriptor}"


class _PasswordSource:
    """Adds the caller's passwords to those from the config's files. The config's prompts are skipped."""

    def __init__(self, inputs: PlaybookInputs, converter: _StringConverter) -> None:
        self._inputs, self._converter = inputs, converter

    def get_passwords(self, original: Any, *args: Any) -> list[Any]:
        prompt_for_password, getpass.getpass = getpass.getpass, lambda *args, **kwargs: ""
        try:
            configured = original(*args)
        finally:
            getpass.getpass = prompt_for_password
        passwords = self._inputs.connection_password, self._inputs.become_password
        return [other if own is None else self._converter.mark_data(own) for own, other in zip(passwords, configured)]

    def get_vault_secrets(self, original: Any, *args: Any, **kwargs: Any) -> Any:
        secret_class = import_module("ansible.parsing.vault").VaultSecret
        secrets = original(*args, **{**kwargs, "ask_vault_pass": False})
        # In place, since Ansible 2.19 and later has already stored this list.
        secrets[:0] = [(name, secret_class(text.encode())) for name, text in self._inputs.vault_passwords.items()]
        return secrets
