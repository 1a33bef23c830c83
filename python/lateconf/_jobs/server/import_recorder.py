"""Records which code a fork server has imported, and which modules it looked for in vain."""

from __future__ import annotations

import sys
import traceback
from types import ModuleType
from typing import TYPE_CHECKING

from ..code_version import CodeVersion

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence


class ImportRecorder:
    """While it is entered, it is the last finder, and so sees each import that fails."""

    def __init__(self) -> None:
        self._directories = set(sys.path)
        self._missing_names: set[str] = set()
        self._failed_files: set[str] = set()

    def __enter__(self) -> None:
        sys.meta_path.append(self)

    def __exit__(self, *exception: object) -> None:
        sys.meta_path.remove(self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        self._missing_names.add(name.rpartition(".")[2])
        self._directories.update(sys.path if path is None else path)

    def add_traceback_files(self, error: BaseException) -> None:
        """Record the files of the modules that `error` has removed from `sys.modules`."""
        self._failed_files.update(frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__))
        if isinstance(error, SyntaxError) and error.filename:
            self._failed_files.add(error.filename)

    def build_code_version(self, other_modules: Iterable[ModuleType], start_time_ns: int) -> CodeVersion:
        """Return the version of the modules in `sys.modules` and `other_modules`."""
        modules = [module for module in (*sys.modules.values(), *other_modules) if issubclass(type(module), ModuleType)]
        # Any other way to read `__file__` could make a lazy module load.
        files = {object.__getattribute__(module, "__dict__").get("__file__") for module in modules}
        return CodeVersion(
            files=[file for file in files | self._failed_files if isinstance(file, str)],
            directories=self._directories | set(sys.path),
            module_names=self._missing_names | {name.partition(".")[0] for name in sys.modules},
            start_time_ns=start_time_ns,
        )
