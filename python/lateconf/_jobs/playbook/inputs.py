"""The inputs of a playbook that travel to its job in memory."""

from __future__ import annotations

import datetime
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from collections.abc import Iterator

_MAX_DEPTH = 64
_TEMPLATE_MARKER = re.compile(r"\{[{%#]")
_SECRET_VARIABLE = re.compile(r"ansible_\w*(pass|password|passphrase|private_key)")
# A shorter line of a key, such as its last, may occur in any text.
_MIN_KEY_LINE_LENGTH = 16
_MASK = "********"


@dataclass(frozen=True)
class Template:
    """A string in an inventory or in extra vars that Ansible is to expand. Never make one of a user's text."""

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError(f"text must be a str, got {type(self.text).__name__}")


def copy_value(value: Any, path: str, *, is_data: bool = True, depth: int = 0) -> Any:
    """Return a copy of `value` that has only the types of YAML, and `Template`.

    Raises `TypeError` or `ValueError` for any other. The message has the path of that value, and no value. Unless
    `is_data` is false, a key must not look like a template, since Ansible would expand the name of a host, for one.
    """
    if depth > _MAX_DEPTH:
        raise ValueError(f"{path} contains itself, or nests more than {_MAX_DEPTH} levels")
    if value is None or isinstance(value, (bool, Template)) or type(value) in (datetime.date, datetime.datetime):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str):
        return "".join(value)  # Unlike `str`, this gives the text of an enum's member.
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, (list, tuple)):
        return [
            copy_value(item, f"{path}[{index}]", is_data=is_data, depth=depth + 1) for index, item in enumerate(value)
        ]
    if not isinstance(value, Mapping):
        raise TypeError(
            f"{path} has type {type(value).__name__}, which cannot be sent to a playbook;"
            " use str, int, float, bool, None, a date, a list, a dict or lateconf.Template"
        )
    result = {}
    for key, item in value.items():
        if not isinstance(key, (str, int)):
            raise TypeError(f"{path} has a key of type {type(key).__name__}; use str or int")
        if is_data and isinstance(key, str) and _TEMPLATE_MARKER.search(key):
            raise ValueError(f"{path} has the key {key!r}, which Ansible could expand as a template")
        result[copy_value(key, path)] = copy_value(item, f"{path}[{key!r}]", is_data=is_data, depth=depth + 1)
    return result


def map_strings(value: Any, convert: Callable[[Any], Any]) -> Any:
    """Return a copy of `value` with `convert` applied to each `str` and `Template` that is not a key."""
    if isinstance(value, dict):
        return {key: map_strings(item, convert) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, convert) for item in value]
    return convert(value) if isinstance(value, (str, Template)) else value


def _find_secret_variables(value: Any) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else ():
        if isinstance(item, str) and _SECRET_VARIABLE.fullmatch(str(key)):
            yield item
        yield from _find_secret_variables(item)


@dataclass(repr=False)
class PlaybookInputs:
    # These three are by the path that stands for them on the command line. No such file exists.
    playbooks: dict[str, list[Any]] = field(default_factory=dict)
    inventories: dict[str, dict[str, Any]] = field(default_factory=dict)
    extra_vars: dict[str, dict[str, Any]] = field(default_factory=dict)
    ssh_private_key: str | None = None
    connection_password: str | None = None
    become_password: str | None = None
    vault_passwords: dict[str, str] = field(default_factory=dict)

    def build_redactor(self) -> Callable[[str], str]:
        """Return a function that masks each of the secrets in a text, also where it is escaped as in JSON."""
        secrets = {self.ssh_private_key, self.connection_password, self.become_password, *self.vault_passwords.values()}
        secrets.update(_find_secret_variables(self.inventories), _find_secret_variables(self.extra_vars))
        texts = set(filter(None, secrets))
        texts.update([line for text in texts for line in text.splitlines() if len(line) >= _MIN_KEY_LINE_LENGTH])
        texts.update([json.dumps(text, ensure_ascii=is_ascii)[1:-1] for text in texts for is_ascii in (False, True)])
        if not texts:
            return str
        pattern = re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))))
        return lambda text: pattern.sub(_MASK, text)
