"""In a job: a callback plugin that writes each event as a line of JSON with the fields of `Event`."""

from __future__ import annotations

import datetime
import json
import threading
import time
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from itertools import count
from typing import Any, Callable

_STAT_NAMES = ("ok", "changed", "unreachable", "failures", "skipped", "rescued", "ignored")
# The callbacks whose first argument is a task's result.
_RESULT_EVENTS = (
    *("runner_on_ok", "runner_on_failed", "runner_on_skipped", "runner_on_unreachable", "runner_retry"),
    *("runner_item_on_ok", "runner_item_on_failed", "runner_item_on_skipped"),
    *("runner_on_async_poll", "runner_on_async_ok", "runner_on_async_failed"),
)
_PLAIN_EVENTS = ("playbook_on_start", "playbook_on_no_hosts_matched", "playbook_on_no_hosts_remaining")


class EventRecorder:
    def __init__(self, descriptor: int, redact: Callable[[str], str]) -> None:
        self._file = open(descriptor, "wb")  # noqa: SIM115
        self._redact = redact
        self._lock = threading.Lock()
        self._counters = count(1)
        self._play: str | None = None

    def create_callback(self) -> Any:
        """Return an instance of a callback plugin, which is not registered with Ansible's loader."""
        handlers: dict[str, Callable[..., None]] = {
            **{f"v2_{name}": partial(self._record_result, name) for name in _RESULT_EVENTS},
            **{f"v2_{name}": partial(self._record_name, name) for name in _PLAIN_EVENTS},
            # These two have the names that ansible-runner gives them.
            "v2_on_file_diff": partial(self._record_result, "runner_on_file_diff"),
            "v2_playbook_on_handler_task_start": self._record_task_start,
            "v2_playbook_on_task_start": self._record_task_start,
            "v2_playbook_on_play_start": self._record_play_start,
            "v2_playbook_on_notify": lambda task, host: self._write_event("playbook_on_notify", task, host),
            "v2_runner_on_start": lambda host, task: self._write_event("runner_on_start", task, host),
            "v2_playbook_on_include": self._record_include,
            "v2_playbook_on_stats": self._record_stats,
        }
        methods = {name: _make_method(handler) for name, handler in handlers.items()}
        attributes = {"CALLBACK_VERSION": 2.0, "CALLBACK_TYPE": "aggregate", "_load_name": "lateconf", **methods}
        callback = type("CallbackModule", (import_module("ansible.plugins.callback").CallbackBase,), attributes)()
        if hasattr(callback, "_init_callback_methods"):  # From Ansible 2.19.
            callback._init_callback_methods()
        return callback

    def _record_name(self, name: str, *_args: Any) -> None:
        self._write_event(name)

    def _record_play_start(self, play: Any) -> None:
        self._play = self._redact(play.get_name().strip())
        self._write_event("playbook_on_play_start")

    def _record_task_start(self, task: Any, is_conditional: bool = False) -> None:
        self._write_event("playbook_on_task_start", task)

    def _record_include(self, included_file: Any) -> None:
        result = {"file": included_file._filename, "hosts": [host.name for host in included_file._hosts]}
        self._write_event("playbook_on_include", included_file._task, result=self._to_json_value(result))

    def _record_result(self, name: str, result: Any, ignore_errors: bool = False) -> None:
        """Ansible has already censored the result of a task with `no_log`."""
        task = result._task
        if name == "runner_on_unreachable":
            ignore_errors = getattr(task, "ignore_unreachable", False) is True
        # The keys at this level are the module's own, and stay even if a password equals one.
        values = {key: self._to_json_value(value) for key, value in result._result.items() if not _is_internal(key)}
        self._write_event(name, task, result._host, ignore_errors=bool(ignore_errors), result=values)

    def _record_stats(self, stats: Any) -> None:
        self._play = None
        counts = {host: {**dict.fromkeys(_STAT_NAMES, 0), **stats.summarize(host)} for host in sorted(stats.processed)}
        self._write_event("playbook_on_stats", result=counts)

    def _write_event(self, name: str, task: Any = None, host: Any = None, **fields: Any) -> None:
        if task is not None:
            fields.update(
                task=self._redact(task.name or task.action).strip(),
                role=task._role and task._role.get_name(),
                action=task.action,
                task_path=task.get_path() or None,
                task_uuid=task._uuid,
                is_handler=type(task).__name__.startswith("Handler"),
            )
        with self._lock:
            fields.update(name=name, counter=next(self._counters), time=time.time(), play=self._play)
            self._file.write(json.dumps({**fields, "host": host and host.name}).encode() + b"\n")
            self._file.flush()

    def _to_json_value(self, value: Any) -> Any:
        if value is None or isinstance(value, (int, float)):
            return value
        if isinstance(value, (str, bytes)):
            return self._redact(value if isinstance(value, str) else value.decode(errors="replace"))
        # Converting one of Ansible's vault strings would decrypt it.
        if "Encrypted" in type(value).__name__:
            return f"<{type(value).__name__}>"
        if isinstance(value, Mapping):
            return {
                self._redact(str(key)): self._to_json_value(item)
                for key, item in value.items()
                if not _is_internal(key)
            }
        if isinstance(value, (Sequence, set, frozenset)):
            return list(map(self._to_json_value, value))
        return value.isoformat() if isinstance(value, (datetime.date, datetime.time)) else f"<{type(value).__name__}>"


def _is_internal(key: object) -> bool:
    return isinstance(key, str) and key.startswith("_ansible_")


def _make_method(handler: Callable[..., None]) -> Callable[..., None]:
    return lambda _callback, *args, **kwargs: handler(*args, **kwargs)
