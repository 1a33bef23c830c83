"""Environment variables that the hook shares with jobs."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Mapping

# In a job and its descendants: the job's private directory for sockets.
JOB_DIRECTORY_VARIABLE = "LATECONF_JOB_DIRECTORY"


def get_shared_memory_prefix(job_directory: str) -> str:
    """Return the start of the name of each shared memory block that the workers of a job create."""
    return f"psm_{os.path.basename(job_directory)}_"


def set_variables(changes: Mapping[str, str | None]) -> dict[str, str | None]:
    """Set each variable in `changes`, or unset it if its value is None. Return the changes that undo this."""
    previous_values = {name: os.environ.pop(name, None) for name in changes}
    os.environ.update({name: value for name, value in changes.items() if value is not None})
    return previous_values
