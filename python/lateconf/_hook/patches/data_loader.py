"""Gives each file that a DataLoader decrypts a directory of its own, since a loader belongs to no single manager."""

from __future__ import annotations

import weakref
from typing import Any

from ..directories import DirectoryScope, LazyDirectory, get_scope_directory
from ..runtime import Runtime
from ..wrapping import wrap_function


def patch_module(module: Any, runtime: Runtime) -> None:
    directories: weakref.WeakKeyDictionary[Any, dict[str, LazyDirectory]] = weakref.WeakKeyDictionary()

    def write_to_local_tmp(_loader: Any, content: Any) -> str:
        descriptor, file = module.tempfile.mkstemp(dir=runtime.local_tmp.ensure_path())
        with open(descriptor, "wb") as stream:
            stream.write(module.to_bytes(content))
        return str(file)

    def create_file(original: Any, loader: Any, content: Any) -> Any:
        if runtime.release.loader_ignores_local_tmp:
            original = write_to_local_tmp
        scope_directory = get_scope_directory()
        if scope_directory is not None and scope_directory.is_inherited:  # A worker uses its manager's directory.
            return original(loader, content)
        directory = LazyDirectory(runtime.local_tmp.get_base())
        with DirectoryScope(directory):
            file = original(loader, content)
        directories.setdefault(loader, {})[file] = directory
        return file

    def remove_file(original: Any, loader: Any, file_path: str) -> None:
        try:
            original(loader, file_path)
        finally:
            directory = directories.get(loader, {}).pop(file_path, None)
            if directory is not None:
                runtime.local_tmp.remove_directory(directory)

    def remove_all_files(original: Any, loader: Any) -> None:
        original(loader)
        # Starting a worker clears the loader's own list of files.
        for directory in directories.pop(loader, {}).values():
            runtime.local_tmp.remove_directory(directory)

    wrap_function(module.DataLoader, "_create_content_tempfile", create_file)
    wrap_function(module.DataLoader, "cleanup_tmp_file", remove_file)
    wrap_function(module.DataLoader, "cleanup_all_tmp_files", remove_all_files)
