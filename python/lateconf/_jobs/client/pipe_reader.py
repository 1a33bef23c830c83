"""The read end of a job's pipe or terminal."""

from __future__ import annotations

import errno
import io
import os
import selectors
from typing import Any

READ_SIZE = 1 << 16


class PipeReader(io.FileIO):
    """Reads from a thread, a greenlet or an event loop. What `read_line_async` has read ahead is not lost."""

    read, readall = io.RawIOBase.read, io.RawIOBase.readall  # type: ignore[assignment]

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor)
        self._read_ahead = bytearray()

    def read_available(self, size: int = READ_SIZE) -> bytes:
        """Return up to `size` bytes, and none at the end. Call this once the descriptor is readable."""
        try:
            return os.read(self.fileno(), size)
        except OSError as error:
            if error.errno == errno.EIO:  # No process has the terminal open.
                return b""
            raise

    def _take_read_ahead(self, size: int) -> bytes:
        data = bytes(self._read_ahead[:size])
        del self._read_ahead[:size]
        return data

    def readinto(self, buffer: Any) -> int | None:
        data = self._take_read_ahead(len(buffer))
        if not data:
            # Under gevent, a blocking read would also stop the job's own greenlet.
            with selectors.DefaultSelector() as selector:
                selector.register(self, selectors.EVENT_READ)
                if not selector.select(None if os.get_blocking(self.fileno()) else 0):
                    return None
            data = self.read_available(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    async def read_line_async(self) -> bytes:
        """Return the next line, or no bytes at the end. If this is cancelled, the line stays unread."""
        searched_size = 0
        while self._read_ahead.find(b"\n", searched_size) < 0:
            searched_size = len(self._read_ahead)
            await self._wait_until_readable()
            self._read_ahead += self.read_available()
            if len(self._read_ahead) == searched_size:
                return self._take_read_ahead(searched_size)
        return self._take_read_ahead(self._read_ahead.find(b"\n", searched_size) + 1)

    async def _wait_until_readable(self) -> None:
        import asyncio

        loop, readable, descriptor = asyncio.get_running_loop(), asyncio.Event(), self.fileno()
        loop.add_reader(descriptor, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(descriptor)
