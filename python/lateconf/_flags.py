"""A catalog's `cli` names as options of the caller's own parser."""

from __future__ import annotations

import argparse
import os
from typing import Any

from ._binding._core import flags_of


class Flags:
    """Adds the options, with their help.

    flags = lateconf.Flags(parser, "settings.toml")
    config = lateconf.load("settings.toml").with_overrides(command_line=flags.values(parser.parse_args()))
    """

    def __init__(self, parser: argparse.ArgumentParser, definitions: str | os.PathLike[str]) -> None:
        self._flags = flags_of(definitions)
        for flag in self._flags:
            dest, help_text = f"lateconf:{flag.name}", flag.help.replace("%", "%%")
            if flag.value_name:
                parser.add_argument(
                    *flag.spellings, dest=dest, action="append", metavar=flag.value_name, help=help_text
                )
                continue
            parser.add_argument(*flag.spellings, dest=dest, action="append_const", const="true", help=help_text)
            if flag.opposite:
                parser.add_argument(
                    flag.opposite, dest=dest, action="append_const", const="false", help=f"Undo {flag.spellings[-1]}."
                )

    def values(self, arguments: argparse.Namespace) -> dict[str, Any]:
        """What the parsed command line says. The config checks the values, as it does those of any layer."""
        values = {}
        for flag in self._flags:
            flag_values = getattr(arguments, f"lateconf:{flag.name}", None)
            if flag_values:
                values[flag.name] = flag.combine_values(flag_values)
        return values
