"""One setting or plugin option: which names can set it live, and Ansible's own handling of those."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from ..release import Release

    # The plugin's type, the plugin's name and the option's name. The first two are None for a base setting.
    OptionKey = tuple[str | None, str | None, str]
    # Stock's `get_config_value_and_origin`.
    Read = Callable[..., tuple[Any, Any]]

# The fields of a definition that the engine acts on, or that no release does. Ansible's own code gets the rest.
RESOLVED_FIELDS = (
    *("name", "description", "version_added", "version_added_collection", "notes", "expand_relative_paths"),
    *("type", "default", "choices", "required", "deprecated"),
    *("env", "ini", "yaml", "vars", "keyword", "keywords", "cli", "aliases"),
)
# Converting these a second time would expand what the first left as it was.
_PATH_TYPES = ("path", "pathspec", "pathlist", "tmp", "temppath", "tmppath")


def _is_plain(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_plain(item) for key, item in value.items())
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, (str, float)) or (isinstance(value, int) and abs(value) < 2**63)


class Option:
    def __init__(self, name: str, definition: dict[str, Any], *, reads_command_line: bool) -> None:
        def list_names(layer: str) -> tuple[str, ...]:
            return tuple(entry.get("name") for entry in definition.get(layer) or ())

        self.name = name
        self.definition = definition
        self.unresolved_fields = self.omit_fields(*RESOLVED_FIELDS)
        self.read_live: Read | None = None
        self._direct = (name, *(definition.get("aliases") or ()))
        self._variables = list_names("vars")
        self._keywords = self._direct + list_names("keyword") + list_names("keywords")
        self._command_line = list_names("cli") if reads_command_line else ()
        # A template over the caller's variables, or an object such as a date, is a live Python value.
        default = definition.get("default")
        is_template = isinstance(default, str) and default.startswith("{{") and default.endswith("}}")
        self.has_live_default = is_template or not _is_plain(default)

    def omit_fields(self, *hidden: str) -> dict[str, Any]:
        return {field: value for field, value in self.definition.items() if field not in hidden}

    def may_be_live(
        self, keys: Mapping[str, Any] | None, variables: Mapping[str, Any] | None, direct: Mapping[str, Any] | None
    ) -> bool:
        """Return whether a layer above the engine's may set it. Reading a variable would template or decrypt it."""
        if variables is not None:
            for name in self._variables:
                if name in variables:
                    return True
        if direct and any(name in direct for name in self._direct):
            return True
        if keys and any(name in keys for name in self._keywords):
            return True
        context = sys.modules.get("ansible.context") if self._command_line else None
        return context is not None and any(context.CLIARGS.get(name) is not None for name in self._command_line)

    def list_deprecations(self, source_name: str, *, builtin: bool) -> list[tuple[str, Any]]:
        """Return the items of `ConfigManager.DEPRECATED` for a value set by a variable or a `[section] key`."""
        sources = {entry["name"]: entry for entry in self.definition.get("env") or ()}
        sources.update({f"[{entry.get('section')}]{entry['key']}": entry for entry in self.definition.get("ini") or ()})
        label = source_name.replace("] ", "]")
        owner = {"collection_name": "ansible.builtin"} if builtin else {}
        found = ((label, sources.get(label, {})), (self.name, self.definition))
        return [(name, {**fields["deprecated"], **owner}) for name, fields in found if "deprecated" in fields]


class StockReader:
    """Ansible's own resolution, of one option at a time and without the layers that the engine reads."""

    def __init__(self, stock_class: Any, errors: list[Any], release: Release) -> None:
        self._postprocesses = release.may_add_to_resolution
        self.manager = stock_class.__new__(stock_class)
        if self._postprocesses:
            # Whatever else a later constructor sets up is then there.
            vars(self.manager).update(_read_config_yaml_file=lambda file: {}, _parse_config_file=lambda *file: None)
            self.manager.__init__("unread.cfg")
        vars(self.manager).update(
            _base_defs={}, _plugins={}, _parsers={None: "no file to parse"}, _config_file=None, _errors=errors
        )

    def _make_reader(self, definitions: dict[str, Any]) -> Read:
        """Return stock's reader for `definitions`, on a separate manager so that threads do not share them."""
        manager = object.__new__(type(self.manager))
        vars(manager).update(
            vars(self.manager), get_configuration_definitions=lambda plugin_type=None, name=None: definitions
        )
        read: Read = manager.get_config_value_and_origin
        return read

    def raise_unknown(self, key: OptionKey) -> tuple[Any, Any]:
        """Raise Ansible's own error for an option that is not defined."""
        return self._make_reader({})(key[2], None, *key[:2])

    def make_live_reader(self, option: Option) -> Read:
        option.read_live = self._make_reader({option.name: option.omit_fields("env", "ini", "default", "required")})
        return option.read_live

    def read_unset(
        self, option: Option, key: OptionKey, variables: Any, extra_arguments: dict[str, Any]
    ) -> tuple[Any, Any]:
        read = self._make_reader({option.name: option.omit_fields("env", "ini")})
        return read(option.name, None, *key[:2], None, variables, None, **extra_arguments)

    def postprocess_value(
        self, option: Option, key: OptionKey, value: Any, extra_arguments: dict[str, Any], *, is_converted: bool = True
    ) -> Any:
        """Pass the engine's `value` through Ansible's own code, which may add steps such as masking."""
        if not self._postprocesses:
            return value
        fields = {**option.unresolved_fields, "default": value}
        if not is_converted or str(option.definition.get("type")).lower() not in _PATH_TYPES:
            fields["type"] = option.definition.get("type")
        return self._make_reader({option.name: fields})(option.name, None, *key[:2], **extra_arguments)[0]
