"""Sends pickled messages and file descriptors between a job's processes."""

from __future__ import annotations

import os
import pickle
import socket
import threading
import weakref
from array import array
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from collections.abc import Sequence

_HEADER_SIZE = 8
_MAX_DESCRIPTOR_COUNT = 253  # Linux's limit for one message.
_files_to_close_in_forks: weakref.WeakSet[Any] = weakref.WeakSet()
File = TypeVar("File")


def close_in_forks(file: File) -> File:
    """Return `file`. Its peer detects this process's exit by end-of-file, so no fork may keep it open."""
    _files_to_close_in_forks.add(file)
    return file


def _close_inherited_files() -> None:
    for file in list(_files_to_close_in_forks):
        with suppress(OSError):
            file.close()


def shutdown_channels() -> None:
    """Tell every supervisor and fork server that this process is exiting."""
    for file in list(_files_to_close_in_forks):
        if hasattr(file, "shutdown"):
            with suppress(OSError):
                file.shutdown(socket.SHUT_WR)


os.register_at_fork(after_in_child=_close_inherited_files)


class Channel:
    """Any thread can send. One thread at a time can receive."""

    def __init__(self, connected_socket: socket.socket) -> None:
        connected_socket.setblocking(True)  # The application may have set a default timeout.
        self.socket = connected_socket
        self._send_lock = threading.Lock()

    @staticmethod
    def create_pair() -> tuple[Channel, socket.socket]:
        """Return this process's end, and the socket for the other process."""
        local_end, remote_end = map(close_in_forks, socket.socketpair())
        return Channel(local_end), remote_end

    def send(self, message: Any, descriptors: Sequence[int] = ()) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", descriptors))] if descriptors else []
        with self._send_lock:
            self.socket.sendmsg([len(data).to_bytes(_HEADER_SIZE, "big")], rights, socket.MSG_NOSIGNAL)
            self.socket.sendall(data, socket.MSG_NOSIGNAL)

    def receive(self) -> Any:
        """Return the next message. Raises `EOFError` or `ConnectionError` if the other end is closed."""
        message, _ = self.receive_with_descriptors()
        return message

    def receive_with_descriptors(self) -> tuple[Any, list[int]]:
        descriptors = array("i")
        ancillary_size = socket.CMSG_SPACE(_MAX_DESCRIPTOR_COUNT * descriptors.itemsize)
        header, rights, _, _ = self.socket.recvmsg(_HEADER_SIZE, ancillary_size, socket.MSG_CMSG_CLOEXEC)
        for _, _, data in rights:
            descriptors.frombytes(data)
        size = int.from_bytes(header + self._read_exactly(_HEADER_SIZE - len(header)), "big")
        return pickle.loads(self._read_exactly(size)), list(descriptors)

    def _read_exactly(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            chunk = self.socket.recv(min(size - len(data), 1 << 20))
            if not chunk:
                raise EOFError
            data += chunk
        return data

    def close(self) -> None:
        """Wait for a `send` in another thread, which would otherwise write to a reused descriptor."""
        with self._send_lock:
            self.socket.close()
