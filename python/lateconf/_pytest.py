"""The pytest plugin, which the package registers."""

from __future__ import annotations

import os
import textwrap
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Callable

import pytest

import lateconf

if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path


class _ConfigBuilder:
    """Accumulates one test's inputs, and makes Ansible read the config that they give."""

    def __init__(self, directory: Path, add_finalizer: Callable[[Callable[[], None]], None]) -> None:
        self._directory = directory
        self._add_finalizer = add_finalizer
        self._active_overrides = ExitStack()
        self._files: list[Path] = []
        self._overrides: list[Mapping[str, Any]] = []
        self._variables: dict[str, str] = {}
        # The working directory at the first call, for as long as a config is active.
        self._cwd: str | None = None

    def configure(
        self,
        overrides: Mapping[str, Any] | None = None,
        *,
        ini: str | None = None,
        toml: str | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> lateconf.Config:
        if ini is not None and toml is not None:
            raise ValueError("pass ini or toml, not both")
        files = self._files
        if ini is not None or toml is not None:
            suffix, text = ("cfg", ini) if ini is not None else ("toml", toml or "")
            files = [*files, self._directory / f"ansible{len(files) or ''}.{suffix}"]
            files[-1].write_text(textwrap.dedent(text), encoding="utf-8")
        # A call that raises adds nothing.
        inputs = files, [*self._overrides, dict(overrides or {})], {**self._variables, **(environment or {})}
        config = self._activate_config(*inputs)
        self._files, self._overrides, self._variables = inputs
        return config

    def handle_variable_change(self, name: str = "", *_args: Any, **_kwargs: Any) -> None:
        self._variables.pop(name, None)
        if self._cwd is not None:
            self._activate_config(self._files, self._overrides, self._variables)

    def _activate_config(
        self, files: list[Path], overrides: list[Mapping[str, Any]], variables: dict[str, str]
    ) -> lateconf.Config:
        from ._hook.rebind.config_override import override_config

        cwd = self._cwd or os.getcwd()
        config = lateconf.load(file=self._combine_files(files), environment={**os.environ, **variables}, cwd=cwd)
        for layer in overrides:
            config = config.with_overrides(layer)
        self._active_overrides.enter_context(override_config(config, keep_assigned=self._cwd is not None))
        if self._cwd is None:
            # Registered now, it runs before any fixture undoes a mock that is older than the config.
            self._add_finalizer(self._deactivate_config)
        self._cwd = cwd
        return config

    def _deactivate_config(self) -> None:
        self._cwd = None
        self._active_overrides.close()

    def _combine_files(self, files: list[Path]) -> Path | None:
        """Return a config file in which each of `files` overrides those before it."""
        if len(files) < 2:
            return files[0] if files else None
        combined_file = self._directory / "ansible-layers.toml"
        combined_file.write_text(f"include = {[file.name for file in files]!r}\n", encoding="utf-8")
        return combined_file


def _notify_after(method: Callable[..., None], listener: Callable[..., None]) -> Callable[..., None]:
    def call(*args: Any, **kwargs: Any) -> None:
        method(*args, **kwargs)
        listener(*args, **kwargs)

    return call


@pytest.fixture  # type: ignore[misc,untyped-decorator,unused-ignore]
def ansible_config(request: Any, tmp_path: Path, monkeypatch: Any) -> Callable[..., lateconf.Config]:
    """Call it with overrides, `ini` or `toml` text, or an `environment`, to configure Ansible for this test alone.

    Each call adds to the earlier ones, and the `monkeypatch` fixture's changes to variables apply at once.
    """
    builder = _ConfigBuilder(tmp_path, request.node.addfinalizer)
    for name in ("setenv", "delenv", "undo"):
        setattr(monkeypatch, name, _notify_after(getattr(monkeypatch, name), builder.handle_variable_change))
    return builder.configure
