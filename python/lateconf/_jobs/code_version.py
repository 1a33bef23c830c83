"""Detects that a fresh interpreter would import other code than a fork server has."""

from __future__ import annotations

import os
import time
from importlib.machinery import all_suffixes
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterable


class FileVersion(NamedTuple):
    inode: int
    size: int
    ctime_ns: int


def read_file_version(path: str) -> FileVersion | None:
    """Return None if `path` cannot be accessed."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return FileVersion(status.st_ino, status.st_size, status.st_ctime_ns)


class CodeVersion:
    """The state of the files that were imported, and of the directories in which modules were searched for.

    A directory counts as changed only if it gains or loses a `.pth` file, or an entry for one of `module_names`. So a
    program may write other files beside its script. A file that was modified after `start_time_ns` counts as changed,
    since it may have been imported before that.
    """

    def __init__(
        self, files: Iterable[str], directories: Iterable[str], module_names: Iterable[str], start_time_ns: int
    ) -> None:
        self._entry_names = {name + suffix for name in module_names for suffix in ("", *all_suffixes())}
        self._directory_versions = {directory: read_file_version(directory) for directory in directories}
        self._entries = {directory: self._list_entries(directory) for directory in self._directory_versions}
        pth_files = [
            os.path.join(directory, name)
            for directory, names in self._entries.items()
            for name in names
            if name.endswith(".pth")
        ]
        self._file_versions = {file: read_file_version(file) for file in (*files, *pth_files)}
        for file, version in self._file_versions.items():
            if version is not None and start_time_ns < version.ctime_ns <= time.time_ns():
                self._file_versions[file] = None

    def _list_entries(self, directory: str) -> set[str]:
        try:
            return {name for name in os.listdir(directory) if name in self._entry_names or name.endswith(".pth")}
        except OSError:
            return set()

    def find_changed_path(self) -> str | None:
        for file, version in self._file_versions.items():
            if read_file_version(file) != version:
                return file
        for directory, version in self._directory_versions.items():
            if read_file_version(directory) != version:
                for name in self._list_entries(directory) ^ self._entries[directory]:
                    return os.path.join(directory, name)
        return None
