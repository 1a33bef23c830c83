"""The types that the compiled module creates for `Config.settings()` and passes to a check."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from ._core import Config


class Settings:
    """Every setting and group as an attribute, in lower case.

    A group is a dict of such objects, which also have `name`, or a list of them if its members are unnamed.
    """

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and vars(self) == vars(other)

    def __repr__(self) -> str:
        """Return only the attribute names, since a value may be a secret."""
        return f"<Settings {', '.join(vars(self))}>"


class Problems:
    """Collects the diagnostics of a check across settings."""

    def __init__(self) -> None:
        self.reports: list[tuple[str, str, str, bool]] = []

    def add(self, setting: str, message: str, fix: str = "", *, warning: bool = False) -> None:
        """Add a diagnostic with the origin of `setting`, which is a setting's name or `GROUP.MEMBER.SETTING`."""
        self.reports.append((setting, message, fix, warning))


def run_check(check: Callable[[Config, Problems], object], config: Config) -> list[tuple[str, str, str, bool]]:
    """Call `check` on `config`, and return the setting, message, fix and warning flag of each diagnostic."""
    problems = Problems()
    check(config, problems)
    return problems.reports
