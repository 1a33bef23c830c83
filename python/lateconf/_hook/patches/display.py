"""Displays the warnings that were queued while the display was being imported."""

from __future__ import annotations

from typing import Any

from ..runtime import Runtime


def patch_module(_module: Any, runtime: Runtime) -> None:
    runtime.reporter.resume_output()
