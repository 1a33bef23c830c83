"""A job's standard streams and other descriptors, on the caller's side."""

from __future__ import annotations

import fcntl
import io
import os
import select
import selectors
import struct
import subprocess
import termios
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any, Callable, NamedTuple

from ..._binding import has_writer
from ..channel import close_in_forks
from .pipe_reader import PipeReader

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Iterable

STDIN, STDOUT, STDERR, _EVENTS = range(4)
# Enough to empty a pipe of 1 MiB, which is Linux's default for `pipe-max-size`.
_MAX_BUFFERED_READS = 17
_MAX_PASS_FDS = 200
_TERMINAL_SIZE = struct.pack("4H", 24, 80, 0, 0)


class StreamOptions(NamedTuple):
    """The arguments of `subprocess.run` that concern descriptors, and `pty`."""

    stdin: Any = None
    input: str | bytes | None = None
    stdout: Any = None
    stderr: Any = None
    capture_output: bool = False
    text: bool | None = None
    universal_newlines: bool | None = None
    encoding: str | None = None
    errors: str | None = None
    pass_fds: Iterable[int] = ()
    pty: bool = False


def _check_options(options: StreamOptions) -> None:
    if options.input is not None and options.stdin is not None:
        raise ValueError("stdin and input arguments may not both be used.")
    if options.capture_output and (options.stdout is not None or options.stderr is not None):
        raise ValueError("stdout and stderr arguments may not be used with capture_output.")
    for name in ("stdin", "input", "stdout", "stderr") if options.pty else ():
        if getattr(options, name) is not None:
            raise ValueError(f"{name} may not be used with pty; use the stdin and stdout of the job from start()")


def _fill_standard_descriptors() -> None:
    """A daemon may have closed its own, and then a job would inherit whichever file was opened next."""
    while True:
        descriptor = os.open(os.devnull, os.O_RDWR)
        if descriptor > STDERR:
            return os.close(descriptor)


def _read_to_end(file: IO[Any], future: Future[Any]) -> None:
    try:
        with file:
            future.set_result(file.read())
    except Exception as error:
        future.set_exception(error)


class Streams:
    """A pipe is either served by the job's thread, or given to the user. Each is known by the child's descriptor.

    With `receive_events`, the job gets one more pipe, whose data is passed to that function, and then no bytes.
    The user then gets no pipe.
    """

    def __init__(
        self, options: StreamOptions | None = None, receive_events: Callable[[bytes], None] | None = None
    ) -> None:
        self._options = options = options or StreamOptions()
        _check_options(options)
        self.has_terminal = options.pty
        self.pass_fds = tuple(sorted({number for number in options.pass_fds if number not in (STDIN, STDOUT, STDERR)}))
        if len(self.pass_fds) > _MAX_PASS_FDS:
            raise ValueError(f"pass_fds can have at most {_MAX_PASS_FDS} descriptors, got {len(self.pass_fds)}")
        self._receive_events = receive_events
        self._is_text = bool(options.text or options.universal_newlines or options.encoding or options.errors)
        self._input = memoryview(self._encode(options.input))
        self._child_ends: list[io.FileIO] = []
        self._served_pipes: dict[int, Any] = {}
        self._buffers: dict[int, bytearray] = {}
        self._user_pipes: dict[int, Any] = {}
        self._streamed_indexes: set[int] = set()
        self._remaining_output: dict[int, Future[Any]] = {}

    def _wrap_as_text(self, file: Any, **options: Any) -> io.TextIOWrapper:
        return io.TextIOWrapper(file, self._options.encoding, self._options.errors, **options)

    def _encode(self, data: Any) -> Any:
        if data is None or not self._is_text:
            return data or b""
        buffer = io.BytesIO()
        writer = self._wrap_as_text(buffer, write_through=True)
        writer.write(data)
        return buffer.getvalue()

    def _decode(self, data: bytes) -> Any:
        return self._wrap_as_text(io.BytesIO(data)).read() if self._is_text else data

    def _list_requested_pipes(self) -> list[int]:
        if self.has_terminal:
            return [STDIN, STDOUT]
        if self._receive_events is not None:
            return []
        targets = self._options.stdin, self._options.stdout, self._options.stderr
        return [index for index, target in enumerate(targets) if target == subprocess.PIPE]

    def open(self) -> None:
        """Raises `OSError` if a descriptor in the options is not open."""
        for number in self.pass_fds:
            os.fstat(number)  # Before a pipe can take its number.
        _fill_standard_descriptors()
        options = self._options
        stdin = options.stdin if options.input is None else subprocess.PIPE
        outputs = (subprocess.PIPE, subprocess.PIPE) if options.capture_output else (options.stdout, options.stderr)
        terminal = self._open_terminal() if self.has_terminal else None
        targets = [terminal] * 3 if terminal else [stdin, *outputs]
        targets += [subprocess.PIPE] if self._receive_events else self.pass_fds
        for index, target in enumerate(targets):
            child_end = io.FileIO(self._open_child_end(index, target), "r" if index == STDIN else "w")
            self._child_ends.append(close_in_forks(child_end))
        if terminal:
            terminal.close()

    def _open_terminal(self) -> io.FileIO:
        master, slave = os.openpty()
        fcntl.ioctl(master, termios.TIOCSWINSZ, _TERMINAL_SIZE)
        self._served_pipes = {STDIN: io.FileIO(os.dup(master), "w"), STDOUT: PipeReader(master)}
        return io.FileIO(slave)

    def _open_child_end(self, index: int, target: Any) -> int:
        if target == subprocess.PIPE:
            read_end, write_end = os.pipe()
            file = io.FileIO(write_end, "w") if index == STDIN else PipeReader(read_end)
            self._served_pipes[index] = file if index in self._list_requested_pipes() else close_in_forks(file)
            return read_end if index == STDIN else write_end
        if target == subprocess.STDOUT and index == STDERR:
            return os.dup(self._child_ends[STDOUT].fileno())
        if target is None:
            return os.dup(index)
        if target == subprocess.DEVNULL:
            return os.open(os.devnull, os.O_RDWR)
        return os.dup(target if isinstance(target, int) else target.fileno())

    @property
    def child_descriptors(self) -> list[int]:
        return [file.fileno() for file in self._child_ends]

    def close_child_ends(self) -> None:
        for file in self._child_ends:
            file.close()

    def close(self) -> None:
        """Close all but the user's pipes."""
        for file in (*self._child_ends, *self._served_pipes.values()):
            file.close()
        if self._receive_events is not None:
            self._receive_events(b"")

    # The pipes that the job's thread serves.

    def register_pipes(self, selector: selectors.BaseSelector) -> None:
        for index, file in self._served_pipes.items():
            selector.register(file, selectors.EVENT_WRITE if index == STDIN else selectors.EVENT_READ, index)

    def serve_pipe(self, selector: selectors.BaseSelector, index: int) -> None:
        """Transfer some bytes through a pipe that is ready, and close it at its end."""
        file = self._served_pipes[index]
        if index == STDIN:
            try:
                self._input = self._input[os.write(file.fileno(), self._input[: select.PIPE_BUF]) :]
            except OSError:  # The job has closed it.
                self._input = self._input[:0]
            is_at_end = not self._input
        else:
            data = file.read_available()
            is_at_end = not data
            if index != _EVENTS:
                self._buffers.setdefault(index, bytearray()).extend(data)
            elif data and self._receive_events is not None:
                self._receive_events(data)
        if is_at_end:
            selector.unregister(file)
            file.close()

    def drain_pipes(self, selector: selectors.BaseSelector) -> None:
        """Read what is buffered, without waiting. A process that could not be killed may still hold a pipe."""
        for _ in range(_MAX_BUFFERED_READS):
            for key, _ in selector.select(0) if selector.get_map() else ():
                self.serve_pipe(selector, key.data)

    def has_open_pipe(self) -> bool:
        """Return whether a served pipe has not reached its end, or a process still writes to one of the user's."""
        for index, file in self._user_pipes.items():
            with suppress(ValueError):  # The user has closed it.
                if index != STDIN and has_writer(file.fileno()):
                    return True
        return not all(file.closed for file in self._served_pipes.values())

    # The user's pipes.

    def detach_user_pipes(self) -> dict[int, IO[Any]]:
        """Return the pipes that were requested with `subprocess.PIPE` or `pty`, which are then not served."""
        for index in self._list_requested_pipes():
            raw_file = self._served_pipes.pop(index)
            file = io.BufferedWriter(raw_file) if index == STDIN else io.BufferedReader(raw_file)
            self._user_pipes[index] = self._wrap_as_text(file, line_buffering=True) if self._is_text else file
        return self._user_pipes

    def stream_lines(self, index: int) -> AsyncIterator[Any]:
        """Return the lines of the user's pipe `index`, which `read_remaining_output` leaves alone in the meantime."""
        if index not in self._user_pipes or index in self._remaining_output:
            raise ValueError("the job was not started with subprocess.PIPE for that stream, or result() has taken it")
        self._streamed_indexes.add(index)
        return self._generate_lines(index)

    async def _generate_lines(self, index: int) -> AsyncIterator[Any]:
        file = self._user_pipes[index]
        reader: PipeReader = (file.buffer if self._is_text else file).raw
        try:
            while True:
                line = await reader.read_line_async()
                if not line:
                    break
                yield self._decode(line)
            file.close()
        finally:
            self._streamed_indexes.discard(index)

    def read_remaining_output(self) -> list[Future[Any]]:
        """Close the user's input, and read the output in threads, since a job cannot end while a pipe is full."""
        for index, file in self._user_pipes.items():
            if index == STDIN:
                with suppress(OSError):
                    file.close()
            elif not file.closed and index not in self._remaining_output and index not in self._streamed_indexes:
                future = self._remaining_output[index] = Future()
                threading.Thread(target=_read_to_end, args=(file, future), daemon=True).start()
        return list(self._remaining_output.values())

    def close_user_pipes(self) -> None:
        for index, file in self._user_pipes.items():
            if index not in self._remaining_output and index not in self._streamed_indexes:
                with suppress(OSError):
                    file.close()

    def get_output(self, *, as_bytes: bool = False) -> tuple[Any, Any]:
        """Return what was read from the standard output and error. Each is None unless it is a pipe that was read."""

        def get_data(index: int) -> Any:
            if index in self._remaining_output:
                return self._remaining_output[index].result()
            if index not in self._served_pipes:
                return None
            data = bytes(self._buffers.get(index, b""))
            return data if as_bytes else self._decode(data)

        return get_data(STDOUT), get_data(STDERR)
