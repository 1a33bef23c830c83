"""Lets the secrets of a `DataLoader` decrypt inline vault values, as they do before Ansible 2.19."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from .wrapping import wrap_function


def use_loader_secrets() -> None:
    """Use the secrets of all loaders while the program has not initialized Ansible's process-wide context.

    Call this only in a job's process. In a process that runs several jobs, one would get the secrets of another.
    """
    context_class = import_module("ansible.parsing.vault").VaultSecretsContext
    secrets_by_loader_id: dict[int, list[Any]] = {}

    def set_secrets(original: Any, loader: Any, vault_secrets: Any) -> None:
        original(loader, vault_secrets)
        if vault_secrets:
            secrets_by_loader_id[id(loader)] = vault_secrets

    def get_context(original: Any, _owner: Any, optional: bool = False) -> Any:
        if optional or context_class._current is not None or not secrets_by_loader_id:
            return original(optional)
        return context_class([secret for secrets in secrets_by_loader_id.values() for secret in secrets])

    wrap_function(import_module("ansible.parsing.dataloader").DataLoader, "set_vault_secrets", set_secrets)
    wrap_function(context_class, "current", get_context)
    context_class.current = classmethod(context_class.current)
