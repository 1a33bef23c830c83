"""A playbook's events, and the queue that holds them until they are read."""

from __future__ import annotations

import json
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from ..client.futures import wait_for_future_async

_FAILURE_EVENTS = ("runner_on_failed", "runner_on_unreachable")


@dataclass(frozen=True)
class Event:
    """One call of Ansible's callbacks. A field is None or empty where it does not apply."""

    # Such as `playbook_on_task_start` or `runner_on_ok`.
    name: str
    # The event's position in its job, from 1.
    counter: int
    # In seconds since the epoch.
    time: float = field(repr=False)
    play: str | None = None
    task: str | None = None
    host: str | None = None
    role: str | None = field(default=None, repr=False)
    # The task's module, its `file:line`, and an id that all its events share.
    action: str | None = field(default=None, repr=False)
    task_path: str | None = field(default=None, repr=False)
    task_uuid: str | None = field(default=None, repr=False)
    is_handler: bool = field(default=False, repr=False)
    # Whether the play goes on with this host after `runner_on_failed` or `runner_on_unreachable`.
    ignore_errors: bool = field(default=False, repr=False)
    # The task's result; for `playbook_on_stats`, the counts of each host.
    result: dict[str, Any] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, in a form that `json.dumps` accepts."""
        return asdict(self)


class EventQueue:
    """An iterator and an async iterator, which gives each event once. One thread calls `receive_data`."""

    def __init__(self) -> None:
        self._partial_line = bytearray()
        self._events: deque[Event] = deque()
        self._is_closed = False
        # It is replaced, and then completed, after each change.
        self._change: Future[None] = Future()
        self.failures: list[Event] = []
        self.stats: dict[str, dict[str, int]] = {}

    def receive_data(self, data: bytes) -> None:
        """Add the events in `data`, which continues a stream of JSON lines. Empty `data` ends the stream."""
        lines, newline, rest = data.rpartition(b"\n")
        if newline:
            for line in (self._partial_line + lines).split(b"\n"):
                with suppress(ValueError):  # An interrupt has cut it short.
                    self._add_event(Event(**json.loads(line)))
            self._partial_line.clear()
        self._partial_line += rest
        self._is_closed = not data
        change, self._change = self._change, Future()
        change.set_result(None)

    def _add_event(self, event: Event) -> None:
        if event.name in _FAILURE_EVENTS and not event.ignore_errors:
            self.failures.append(event)
        elif event.name == "playbook_on_stats":
            self.stats = event.result
        self._events.append(event)

    def list_unread(self) -> list[Event]:
        return list(self._events)

    def _poll(self) -> Event | Future[None] | None:
        """Return the next event, or a future that completes when there may be one, or None at the end."""
        change, is_closed = self._change, self._is_closed  # Read first, so that no change is missed.
        with suppress(IndexError):
            return self._events.popleft()
        return None if is_closed else change

    def __iter__(self) -> EventQueue:
        return self

    def __next__(self) -> Event:
        item = self._poll()
        while isinstance(item, Future):
            item.result()
            item = self._poll()
        if item is None:
            raise StopIteration
        return item

    def __aiter__(self) -> EventQueue:
        return self

    async def __anext__(self) -> Event:
        import asyncio

        await asyncio.sleep(0)  # Other tasks also run while there is a backlog.
        item = self._poll()
        while isinstance(item, Future):
            await wait_for_future_async(item)
            item = self._poll()
        if item is None:
            raise StopAsyncIteration
        return item
