"""The result of `Engine.resolve_setting`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ._core import Diagnostic


class FileEntry(NamedTuple):
    section: str
    key: str
    is_quoted: bool


class ResolvedSetting(NamedTuple):
    value: Any
    # As Ansible names it: "default", "Direct", "env: NAME" or a file's path.
    origin: str
    # None unless a file sets the value.
    file_entry: FileEntry | None
    # Whether the value is a default list that is computed from other settings.
    is_computed_list: bool
    # The text as written, if it is a template and the setting's type is not text.
    template: str | None
    diagnostics: list[Diagnostic]
