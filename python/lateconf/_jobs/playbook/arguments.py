"""Turns the arguments of `start_playbook` into a command line without secrets, and inputs for the job."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from ..protocol import DEFAULT_GRACE_SECONDS
from .inputs import PlaybookInputs, copy_value

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_MEMORY_DIRECTORY = "/lateconf-memory"


class PlaybookOptions(NamedTuple):
    inventory: Any = None
    extra_vars: Mapping[str, Any] | None = None
    ssh_private_key: str | None = None
    connection_password: str | None = None
    become_password: str | None = None
    vault_passwords: Mapping[str, str] | None = None
    limit: str | Sequence[str] | None = None
    tags: str | Sequence[str] = ()
    skip_tags: str | Sequence[str] = ()
    check: bool = False
    diff: bool = False
    verbosity: int = 0
    arguments: Sequence[str] = ()
    stdout: Any = None
    timeout: float | None = None
    grace_seconds: float = DEFAULT_GRACE_SECONDS

    def __repr__(self) -> str:
        return "PlaybookOptions(...)"


def build_command(playbook: Any, options: PlaybookOptions, cwd: str) -> tuple[list[str], PlaybookInputs]:
    """Raises `TypeError` or `ValueError`, with the path of the value, for one that cannot be sent."""
    inputs = _copy_secrets(options)
    argv = ["ansible-playbook", *_list_filter_options(options)]
    argv += ["--check"] * bool(options.check) + ["--diff"] * bool(options.diff) + ["--verbose"] * options.verbosity
    argv += [f"--inventory={source}" for source in _add_inventories(options.inventory, inputs)]
    if options.extra_vars is not None:
        path = f"{_MEMORY_DIRECTORY}/extra_vars"
        inputs.extra_vars[path] = _copy_mapping(options.extra_vars, "extra_vars")
        argv.append(f"--extra-vars=@{path}")
    if isinstance(options.arguments, str):
        raise TypeError("arguments must be a list of strings, got str")
    if isinstance(playbook, (list, tuple)):
        path = os.path.join(os.path.realpath(cwd), "<playbook>")  # Its directory is the base of relative paths.
        inputs.playbooks[path] = copy_value(playbook, "playbook", is_data=False)
        playbook = path
    return [*argv, *options.arguments, "--", os.fsdecode(playbook)], inputs


def _check_dict(value: Any, path: str) -> dict[Any, Any]:
    """Return `value`, or an empty dict for None."""
    if value is not None and not isinstance(value, dict):
        raise TypeError(f"{path} must be a dict, got {type(value).__name__}")
    return value or {}


def _copy_mapping(value: Any, path: str) -> dict[Any, Any]:
    return _check_dict(copy_value(value, path), path)


def _copy_text(value: Any, path: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{path} must be a str, got {type(value).__name__}")
    return "".join(value)


def _copy_secrets(options: PlaybookOptions) -> PlaybookInputs:
    inputs = PlaybookInputs()
    for name in ("ssh_private_key", "connection_password", "become_password"):
        if getattr(options, name) is not None:
            setattr(inputs, name, _copy_text(getattr(options, name), name))
    if inputs.ssh_private_key is not None:
        if "PRIVATE KEY-----" not in inputs.ssh_private_key:
            raise ValueError("ssh_private_key must be the text of a private key, not a path or a public key")
        # ssh rejects a key that has CRLF or indentation, or that lacks its last newline.
        inputs.ssh_private_key = "".join(f"{line.strip()}\n" for line in inputs.ssh_private_key.strip().splitlines())
    for vault_id, password in _copy_mapping(options.vault_passwords, "vault_passwords").items():
        # Ansible strips a vault password from any other source too.
        inputs.vault_passwords[vault_id] = _copy_text(password, f"vault_passwords[{vault_id!r}]").strip()
    return inputs


def _list_filter_options(options: PlaybookOptions) -> list[str]:
    values = {"limit": options.limit, "tags": options.tags, "skip-tags": options.skip_tags}
    texts = {name: value if isinstance(value, str) else ",".join(value or ()) for name, value in values.items()}
    if options.limit is not None and not texts["limit"].strip(", "):
        raise ValueError("limit is empty, which Ansible takes for all hosts; pass None to mean that")
    return [f"--{name}={text}" for name, text in texts.items() if text]


def _add_inventories(inventory: Any, inputs: PlaybookInputs) -> list[str]:
    """Return the sources for the command line, and add those that are in memory to `inputs`."""
    if inventory is None:
        return []
    is_list = isinstance(inventory, (list, tuple))
    sources = []
    # An empty list must not fall back on the config's inventory.
    for index, item in enumerate((inventory or [{}]) if is_list else [inventory]):
        path = f"inventory[{index}]" if is_list else "inventory"
        if isinstance(item, (str, os.PathLike)) and os.fspath(item):
            sources.append(os.fsdecode(item))
            continue
        sources.append(f"{_MEMORY_DIRECTORY}/inventory{index}")
        inputs.inventories[sources[-1]] = _copy_mapping(item, path) or {"all": {}}
        _check_groups(inputs.inventories[sources[-1]], path)
    return sources


def _check_groups(groups: dict[Any, Any], path: str) -> None:
    """Ansible skips a part that does not have the shape of a YAML inventory, and runs the play without its hosts."""
    for name, group in groups.items():
        for section, content in _check_dict(group, f"{path}[{name!r}]").items():
            section_path = f"{path}[{name!r}][{section!r}]"
            if section not in ("hosts", "vars", "children"):
                raise ValueError(f"{section_path} is not one of a group's keys: 'hosts', 'vars' and 'children'")
            entries = _check_dict(content, section_path)
            if section == "children":
                _check_groups(entries, section_path)
            for host, variables in entries.items() if section == "hosts" else ():
                _check_dict(variables, f"{section_path}[{host!r}]")
