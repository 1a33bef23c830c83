"""A job that calls a function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable

from .. import pickling
from ..protocol import DEFAULT_GRACE_SECONDS
from .execution import Completion, Execution
from .streams import Streams

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..._binding import Config


class FunctionExecution(Execution):
    def __init__(
        self,
        config: Config,
        function: Callable[..., Any],
        arguments: Sequence[Any],
        keywords: dict[str, Any],
        streams: Streams | None = None,
        timeout: float | None = None,
        grace_seconds: float = DEFAULT_GRACE_SECONDS,
    ) -> None:
        call = pickling.PickledCall.create(function, arguments, keywords)
        self._function_name = call.function_name
        super().__init__(config, call, streams or Streams(), timeout=timeout, grace_seconds=grace_seconds)

    def build_result(self, completion: Completion) -> Any:
        self.raise_if_aborted(completion, self._function_name)
        if completion.returncode or not completion.outcome:
            raise pickling.JobError.from_returncode(completion.returncode or 0)
        return pickling.load_outcome(completion.outcome)
