"""Ansible's `ConfigManager`, with the environment, files and defaults read by the C++ engine."""

from __future__ import annotations

import os
from contextlib import contextmanager
from copy import copy
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Callable

from ..._binding import Diagnostic, Engine, Error, TmpBase, read_definition
from ..reporter import format_without_severity
from .options import RESOLVED_FIELDS, Option, StockReader

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..._binding.resolved_setting import FileEntry, ResolvedSetting
    from ..runtime import Runtime
    from .options import OptionKey

_IMMUTABLE_TYPES = (str, int, float, type(None))


class _EngineCache:
    """The engine for one file and one state of the environment, and the values that it has resolved."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.plugin_engines: dict[tuple[str | None, str | None], Engine] = {}
        self.results: dict[OptionKey, tuple[Any, str]] = {}


def _is_cacheable(value: object) -> bool:
    return all(isinstance(item, _IMMUTABLE_TYPES) for item in (value if isinstance(value, list) else [value]))


def _copy_result(result: tuple[Any, str]) -> tuple[Any, str]:
    """Copy a list, which the caller may change."""
    return (copy(result[0]), result[1]) if isinstance(result[0], list) else result


def _get_qualified_name(plugin: str | None) -> str:
    """Return `a.b.c` for a plugin that is known by its Python module, `ansible_collections.a.b.plugins.TYPE.c`."""
    parts = (plugin or "").split(".")
    return ".".join(parts[1:3] + parts[5:] if parts[0] == "ansible_collections" else parts)


class EngineBackedManager:
    """A mixin that precedes the stock class, whose other methods all call `get_config_value_and_origin`."""

    _runtime: Runtime
    _stock: Any
    DEPRECATED: list[tuple[str, Any]]

    def __init__(self, conf_file: str | None = None, defs_file: str | None = None) -> None:
        self._plugins: dict[str, Any] = {}
        self._plugin_sources: dict[tuple[str, str], object] = {}
        self._errors: list[Any] = []
        self._defs_file = defs_file
        self._options: dict[OptionKey, Option] = {}
        self._documents: dict[str, Any] = {}
        self._reader = StockReader(self._stock.ConfigManager, self._errors, self._runtime.release)
        bound_engine = self._runtime.bound_engine if conf_file is None and defs_file is None else None
        self.use_engine(bound_engine or self._load_engine(conf_file), conf_file)
        if not self._runtime.constants.is_importing:
            self._report_warnings(None, self.engine.config.file_warnings)

    def use_engine(self, engine: Engine, file: str | None = None) -> None:
        self.engine = engine
        self._config_file = file or next(iter(engine.config.files), None)
        self._caches = {self._config_file: _EngineCache(engine)}
        for name in ("_parsers", "data", "_base"):
            vars(self).pop(name, None)

    def __getattr__(self, name: str) -> Any:
        """Create, at first use, the attributes that the stock constructor sets and few callers need."""
        if name == "_base_defs":
            self._base_defs = self._read_definitions()
        elif name == "_parsers":
            self._parsers = self._make_parsers()
        elif name == "_base":  # For a bad value, the second lookup raises.
            self._base = self.resolve_plain_value("DEFAULT_LOCAL_TMP") or self.engine.config["DEFAULT_LOCAL_TMP"]
        elif name == "data" and self._runtime.release.has_config_data:
            if self._runtime.constants.is_importing:
                return SimpleNamespace(get_settings=list)
            self.data = self._stock.ConfigData()
            self.update_config_data()
        elif name == "module_defaults_groups" and self._runtime.release.has_module_defaults_groups:
            self.update_module_defaults_groups()
        elif name != "_reader" and name in vars(self._reader.manager):
            return getattr(self._reader.manager, name)
        return object.__getattribute__(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy loads an engine of its own."""
        file = None if self.engine is self._runtime.bound_engine else self._config_file
        return type(self), (file, self._defs_file), {"_plugins": self._plugins}

    def _load_engine(self, file: str | None) -> Engine:
        try:
            return Engine(self._runtime.release.package, file, self._base_defs if self._defs_file else None)
        except Error as error:
            raise self._stock.AnsibleOptionsError(format_without_severity(error.diagnostics)) from None

    def _read_definitions(self) -> dict[str, Any]:
        file = self._defs_file or os.path.join(self._runtime.release.package, "config", "base.yml")
        definitions = self._add_deprecation_owners(self._read_config_yaml_file(file))
        if not self._runtime.release.has_config_data:
            definitions["CONFIG_FILE"] = {"default": None, "type": "path"}
        return definitions

    def _add_deprecation_owners(self, definitions: dict[str, Any]) -> dict[str, Any]:
        if self._runtime.release.deprecations_name_collection:
            self._stock._add_base_defs_deprecations(definitions)
        return definitions

    def _make_parsers(self) -> dict[str, Any]:
        parser = self._stock.configparser.ConfigParser(interpolation=None)
        for section, key, text in reversed(self.engine.list_entries()):
            parser.read_dict({section: {key: text}})
        return {self._config_file: parser} if self._config_file else {}

    def get_configuration_definitions(self, plugin_type: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if plugin_type is None and self._runtime.constants.is_importing:
            return {}
        return super().get_configuration_definitions(plugin_type, *args, **kwargs)  # type: ignore[misc]

    def get_configuration_definition(
        self, name: str, plugin_type: str | None = None, plugin_name: str | None = None
    ) -> Any:
        """Each task asks for one base definition, so this parses only that one."""
        if plugin_type is not None or "_base_defs" in vars(self) or name == "CONFIG_FILE":
            return self.get_configuration_definitions(plugin_type, plugin_name).get(name)
        if name not in self._documents and self._find_option((None, None, name)) is not None:
            definition = read_definition(self._runtime.release.package, name)
            self._documents.update(self._add_deprecation_owners({name: definition}))
        return self._documents.get(name)

    def get_config_default(self, config: str, plugin_type: str | None = None, plugin_name: str | None = None) -> Any:
        return (self.get_configuration_definition(config, plugin_type, plugin_name) or {})["default"]

    def initialize_plugin_configuration_definitions(self, plugin_type: str, name: str, defs: dict[str, Any]) -> None:
        previous_definitions = self._plugins.get(plugin_type, {}).get(name)
        super().initialize_plugin_configuration_definitions(plugin_type, name, defs)  # type: ignore[misc]
        self._invalidate_plugin(plugin_type, name, previous_definitions or ())

    def has_plugin_definitions(self, plugin_type: str, name: str) -> bool:
        return name in self._plugins.get(plugin_type, ())

    def discard_plugin_definitions(self, plugin_type: str, name: str) -> Any:
        """Remove and return the definitions of a plugin's options, or None if it has none."""
        definitions = self._plugins.get(plugin_type, {}).pop(name, None)
        self._invalidate_plugin(plugin_type, name, definitions or ())
        return definitions

    def set_plugin_source(self, plugin_type: str, name: str, source: object) -> None:
        """Record the module that `name` refers to, and discard the definitions if they came from another."""
        if self._plugin_sources.get((plugin_type, name), source) != source:
            self.discard_plugin_definitions(plugin_type, name)
        self._plugin_sources[plugin_type, name] = source

    @contextmanager
    def preserve_plugin_definitions(self) -> Iterator[None]:
        """At exit, restore the definitions of each plugin whose name has come to refer to another module."""
        sources = dict(self._plugin_sources)
        definitions = {plugin_type: dict(plugins) for plugin_type, plugins in self._plugins.items()}
        try:
            yield
        finally:
            for (plugin_type, name), source in sources.items():
                self.set_plugin_source(plugin_type, name, source)
                if name in definitions.get(plugin_type, ()):
                    self._plugins[plugin_type].setdefault(name, definitions[plugin_type][name])

    def _invalidate_plugin(self, plugin_type: str, name: str, option_names: Iterable[str]) -> None:
        keys = [(plugin_type, name, option_name) for option_name in option_names]
        for cache in list(self._caches.values()):
            cache.plugin_engines.pop((plugin_type, name), None)
            for key in keys:
                cache.results.pop(key, None)
        for key in keys:
            self._options.pop(key, None)

    def get_config_value_and_origin(
        self,
        config: str,
        cfile: str | None = None,
        plugin_type: str | None = None,
        plugin_name: str | None = None,
        keys: Any = None,
        variables: Any = None,
        direct: Any = None,
        **extra_arguments: Any,
    ) -> tuple[Any, Any]:
        """`extra_arguments` are those that later releases added, such as `templar`. They go to Ansible's own code."""
        if plugin_type is None and config in self._runtime.constants.setting_names:
            self._runtime.tracer.record_read(config)
        cfile = cfile or self._config_file
        if config == "CONFIG_FILE":
            return cfile, ""
        key = (plugin_type, plugin_name, config)
        option = self._options.get(key) or self._find_option(key)
        if option is None:
            return self._reader.raise_unknown(key)
        if option.may_be_live(keys, variables, direct):
            read = option.read_live or self._reader.make_live_reader(option)
            result = read(config, None, plugin_type, plugin_name, keys, variables, direct, **extra_arguments)
            if result[1] != "default":
                return result
        cache = self._caches.get(cfile)
        if cache is None or not cache.engine.is_current():
            engine = self._load_engine(cfile) if cache is None else cache.engine.apply_environment_changes()
            cache = self._caches[cfile] = _EngineCache(engine)
        is_plain = not extra_arguments or all(value is None for value in extra_arguments.values())
        if is_plain and key in cache.results:
            return _copy_result(cache.results[key])
        setting = self._get_engine(cache, key).resolve_setting(config)
        result, is_cacheable = self._build_result(setting, option, key, variables, extra_arguments)
        if is_plain and is_cacheable:
            cache.results[key] = _copy_result(result)
        return result

    def _find_option(self, key: OptionKey) -> Option | None:
        plugin_type, plugin_name, name = key
        if key not in self._options:
            if plugin_type is None:
                definition = self.engine.find_definition(name)
            else:
                definition = self.get_configuration_definitions(plugin_type, plugin_name).get(name)
            if definition is None:
                return None
            reads_command_line = self._runtime.release.has_command_line_layer
            self._options[key] = Option(name, definition, reads_command_line=reads_command_line)
        return self._options[key]

    def _get_engine(self, cache: _EngineCache, key: OptionKey) -> Engine:
        plugin_type, plugin_name, name = key
        if plugin_type is None:
            return cache.engine
        engine = cache.plugin_engines.get((plugin_type, plugin_name))
        if engine is None or name not in engine.config:
            options = self.get_configuration_definitions(plugin_type, plugin_name)
            engine = cache.engine.select_plugin(plugin_type, _get_qualified_name(plugin_name), options)
            cache.plugin_engines[plugin_type, plugin_name] = engine
        return engine

    def _build_result(
        self, setting: ResolvedSetting, option: Option, key: OptionKey, variables: Any, extra_arguments: dict[str, Any]
    ) -> tuple[tuple[Any, Any], bool]:
        """Return the value and the origin as Ansible would, and whether they can be cached."""
        value, origin, is_plugin_option = setting.value, setting.origin, key[0] is not None
        is_missing = any(diagnostic.cause == "missing-value" for diagnostic in setting.diagnostics)
        if is_missing or (origin == "default" and is_plugin_option and option.has_live_default):
            return self._reader.read_unset(option, key, variables, extra_arguments), False
        if setting.template is not None and extra_arguments.get("templar") is not None:
            text = self._add_tags(setting.template, origin, setting.file_entry, None)
            value = self._reader.postprocess_value(option, key, text, extra_arguments, is_converted=False)
            return (value, origin), False
        self._raise_errors(setting.diagnostics)
        self._report_warnings(key, setting.diagnostics)
        if isinstance(value, TmpBase):
            return (self._add_tags(self._runtime.local_tmp.ensure_path_in(value), "default", None, None), origin), False
        default = option.definition.get("default") if is_plugin_option else None
        if origin == "default" and value == default and isinstance(default, type(value)) and type(default) is not bool:
            value = default  # The plugin's own object, with the tags on its parts.
        if value is None and option.definition.get("type") in ("bool", "boolean"):
            value = self._runtime.release.unset_boolean
        if setting.is_computed_list and self._runtime.release.computed_lists_are_tuples:
            value = tuple(value)
        tagged_value = self._add_tags(value, origin, setting.file_entry, default)
        return (self._reader.postprocess_value(option, key, tagged_value, extra_arguments), origin), _is_cacheable(
            value
        )

    @staticmethod
    def _add_tags(value: Any, _origin: str, _entry: FileEntry | None, _default: Any) -> Any:
        """From Ansible 2.19, `tags.add_tags` replaces this."""
        return value

    def _raise_errors(self, diagnostics: list[Diagnostic]) -> None:
        errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
        if errors:
            raise self._stock.AnsibleOptionsError(format_without_severity(errors))

    def _report_warnings(self, key: OptionKey | None, diagnostics: list[Diagnostic]) -> None:
        """A deprecation goes on Ansible's own list, so that `deprecation_warnings` applies to it."""
        for diagnostic in diagnostics:
            option = self._find_option(key) if key is not None and diagnostic.cause == "deprecated" else None
            if key is None or option is None:
                self._runtime.reporter.warn(diagnostic)
                continue
            for deprecation in option.list_deprecations(diagnostic.origin.name, builtin=key[0] is None):
                if deprecation not in self.DEPRECATED:
                    self.DEPRECATED.append(deprecation)

    def resolve_constant(self, name: str) -> Any:
        """Return the constant `name` in the engine's environment. `resolve_eager_constants` reports diagnostics."""
        key = (None, None, name)
        option = self._find_option(key)
        if option is None:
            return self._config_file
        (value, _), _ = self._build_result(
            self.engine.resolve_setting(name)._replace(diagnostics=[]), option, key, None, {}
        )
        return value

    def resolve_plain_value(self, name: str) -> Any:
        return self._config_file if name == "CONFIG_FILE" else self.engine.resolve_setting(name).value

    def has_same_settings(self, other: Engine, names: Iterable[str]) -> bool:
        """Return whether each of `names` that is defined resolves to the same value and origin in `other`."""
        return all(
            self.engine.config.files == other.config.files
            if name == "CONFIG_FILE"
            else self.engine.resolve_setting(name) == other.resolve_setting(name)
            for name in self._runtime.constants.setting_names.intersection(names)
        )

    def resolve_eager_constants(self) -> tuple[dict[str, Any], Callable[[], None]]:
        """Return the constants whose resolution has an effect in stock, and a function that displays the warnings."""
        names = self.engine.list_eager_settings(RESOLVED_FIELDS)
        diagnostics_by_name = {name: self.engine.resolve_setting(name).diagnostics for name in names}
        self._raise_errors([diagnostic for diagnostics in diagnostics_by_name.values() for diagnostic in diagnostics])

        def display_warnings() -> None:
            self._report_warnings(None, self.engine.config.file_warnings)
            for name, diagnostics in diagnostics_by_name.items():
                self._report_warnings((None, None, name), diagnostics)
            if self.DEPRECATED and self._runtime.release.shows_deprecations_at_import:
                self._runtime.reporter.call_with_display(self._display_deprecations)

        return {name: self.resolve_constant(name) for name in names if name != "DEFAULT_LOCAL_TMP"}, display_warnings

    def _display_deprecations(self, display_module: Any) -> None:
        if self._runtime.release.has_tags:
            display_module._report_config_warnings(display_module._deprecator.ANSIBLE_CORE_DEPRECATOR)
        else:
            self._runtime.constants.module.handle_config_noise()

    def list_setting_names(self) -> list[str]:
        return self.engine.config.keys()

    def get_configured_base(self) -> TmpBase:
        base: TmpBase = self._base
        return base
