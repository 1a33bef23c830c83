"""Stores the results of processing modules' sources, for the later jobs of this process and its forks."""

from __future__ import annotations

import fcntl
import marshal
import os
import tempfile
import zlib
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Callable

from ..._binding import Error, TmpBase
from ..directories import LazyDirectory

if TYPE_CHECKING:
    # Maps a source's whole text to the results that depend on that text only, by name.
    Results = dict[str | bytes, dict[str, Any]]

_SLOTS = 128
_LARGEST_FILE = 4 << 20
# Also holds the first module's file, since all modules share most of their sources.
_COMMON = "common"


class PayloadStore:
    """A private directory of at most `_SLOTS` files and two more, each of which is whole or absent."""

    def __init__(self) -> None:
        self._directory: LazyDirectory | None = None

    def create_directory(self) -> None:
        """Call this before a fork, so that the children share it. It is outside the base, which jobs leave empty."""
        with suppress(OSError):
            self._directory = self._directory or LazyDirectory(TmpBase(tempfile.gettempdir(), "lateconf-cache-"))
            with suppress(OSError, Error):
                os.close(self._open_directory())
                return
            self._directory.create_for_process()

    def close(self) -> None:
        if self._directory is not None:
            with suppress(Error):
                self._directory.close()

    def _open_directory(self) -> int:
        """Return a descriptor of the directory, which another user may have recreated after its removal."""
        if self._directory is None:
            raise FileNotFoundError
        descriptor = os.open(self._directory.ensure_path(), os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        status = os.fstat(descriptor)
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            os.close(descriptor)
            raise PermissionError
        return descriptor

    def _call_in_directory(self, action: Callable[[int], Any]) -> Any:
        with suppress(OSError, Error):  # Without a cache, the results are computed again.
            descriptor = self._open_directory()
            try:
                return action(descriptor)
            finally:
                os.close(descriptor)
        return None

    def read(self, name: str) -> Results:
        def load(descriptor: int) -> Any:
            with open(os.open(name, os.O_RDONLY, dir_fd=descriptor), "rb") as file:
                data = file.read()
            body = memoryview(data)[4:]
            return marshal.loads(body) if data[:4] == zlib.crc32(body).to_bytes(4, "big") and body else None

        return self._call_in_directory(load) or {}

    def write(self, name: str, results: Results) -> None:
        body = marshal.dumps(results)

        def save(descriptor: int) -> None:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with open(os.open("part", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600, dir_fd=descriptor), "wb") as file:
                file.writelines([zlib.crc32(body).to_bytes(4, "big"), body])
            os.rename("part", name, src_dir_fd=descriptor, dst_dir_fd=descriptor)
            os.link(name, _COMMON, src_dir_fd=descriptor, dst_dir_fd=descriptor)

        if len(body) <= _LARGEST_FILE:
            self._call_in_directory(save)


payload_store = PayloadStore()


class PayloadBuild:
    """The results that one payload needs. Its first source, which is the module's own, selects its file."""

    def __init__(self) -> None:
        self._slot = ""
        self._stored: Results = {}
        self._common: Results | None = None
        self._used: Results = {}
        self.is_modified = False
        # The location of each module_utils file, which is never stored.
        self.located: dict[tuple[str, ...], Any] = {}

    def get_results(self, source: str | bytes) -> dict[str, Any]:
        text = source.encode(errors="surrogatepass") if isinstance(source, str) else source
        key = source if type(source) is bytes or type(source) is str else bytes(text)  # Without Ansible's tags.
        if not self._slot:
            self._slot = str(zlib.crc32(text) % _SLOTS)
            self._stored = payload_store.read(self._slot)
        if key not in self._used:
            if key not in self._stored:
                self.is_modified = True
                self._common = payload_store.read(_COMMON) if self._common is None else self._common
                self._stored[key] = self._common.get(key, {})
            self._used[key] = self._stored[key]
        return self._used[key]

    def save(self) -> None:
        if self.is_modified:
            payload_store.write(self._slot, self._used)
