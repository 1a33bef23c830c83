"""Write ansible/data from the ansible-core that this Python has: PYTHON scripts/snapshot_catalog.py [DIR].

Only facts are taken: names, types, defaults, keys and versions. Ansible's prose stays out.
"""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import Any

import yaml
from ansible import constants
from ansible.plugins import loader
from ansible.release import __version__

NOTICE = f"# Facts catalog_info ansible-core {__version__}, written by scripts/snapshot_catalog.py. Do not edit.\n"


def format_key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name) else json.dumps(name)


def format_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{format_key(key)} = {format_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(format_value, value)) + "]"
    return json.dumps(value)


def extract_deprecation(fields: dict[str, Any]) -> dict[str, Any]:
    if "deprecated" not in fields:
        return {}
    return {"deprecated": {"version": str(fields["deprecated"].get("version", ""))}}


def extract_source(entry: dict[str, Any]) -> object:
    names = {field: entry[field] for field in ("section", "key", "name") if field in entry}
    extras = extract_deprecation(entry)
    if entry.get("name") == "NO_COLOR":
        extras["by_presence"] = True
    return {**names, **extras} if extras else ".".join(names.values())


def extract_facts(definition: dict[str, Any]) -> dict[str, Any]:
    result = {field: definition.get(field) for field in ("type", "default")}
    if result["type"] == "choices":  # Not a type: Ansible leaves such values as they are.
        result["type"] = None
    if result["type"] == "tmppath":
        result["prefix"] = "ansible-local-"
    for layer in ("env", "ini", "cli", "keyword", "vars"):
        result[layer] = [extract_source(entry) for entry in definition.get(layer) or ()] or None
    for field in ("aliases", "choices"):
        result[field] = list(definition.get(field) or ()) or None
    result["required"] = definition.get("required") or None
    return {field: value for field, value in {**result, **extract_deprecation(definition)}.items() if value is not None}


def format_table(name: str, fields: dict[str, Any]) -> str:
    return f"\n[{name}]\n" + "".join(f"{format_key(key)} = {format_value(value)}\n" for key, value in fields.items())


def format_base_settings() -> str:
    catalog_info = {"name": "ansible", "version": __version__, "stands_in_for": "stock Ansible"}
    catalog_info.update(lenient=True, unchecked=True)
    text = format_table("catalog", catalog_info) + format_table("constants", {"REJECT_EXTS": constants.REJECT_EXTS})
    for name, definition in constants.config.get_configuration_definitions().items():
        if name != "CONFIG_FILE":
            text += format_table(f"settings.{name}", extract_facts(definition))
    return text


def format_plugin_options() -> str:
    loader.init_plugin_loader()
    text = ""
    for kind in constants.CONFIGURABLE_PLUGINS:
        for plugin in getattr(loader, f"{kind}_loader").all(class_only=True):
            if Path(constants.__file__).parent in Path(plugin._original_path).parents:
                options = constants.config.get_configuration_definitions(kind, plugin._load_name)
                text += format_table(
                    f"{kind}.{plugin._load_name}", {name: extract_facts(option) for name, option in options.items()}
                )
    for plugin in loader.strategy_loader.all(class_only=True):
        text += format_table(f"strategy.{plugin._load_name}", {})
    return text


def format_callback_types() -> str:
    callbacks = loader.callback_loader.all(class_only=True)
    return format_table("callback_types", {callback._load_name: callback.CALLBACK_TYPE for callback in callbacks})


def format_plugin_routing() -> str:
    runtime = yaml.safe_load((Path(constants.__file__).parent / "config/ansible_builtin_runtime.yml").read_text())
    text = ""
    for kind in constants.CONFIGURABLE_PLUGINS:
        routes = runtime["plugin_routing"].get(kind, {})
        # The formerly_core entries exist only for Ansible's tests.
        public_routes = {name: route for name, route in routes.items() if "formerly_core" not in name}
        text += format_table(
            f"routing.{kind}", {name: {"redirect": route["redirect"]} for name, route in public_routes.items()}
        )
    return text


if __name__ == "__main__":
    directory = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "ansible/data"
    (directory / "base.toml").write_text(NOTICE + format_base_settings())
    (directory / "plugins.toml").write_text(
        NOTICE + format_plugin_options() + format_callback_types() + format_plugin_routing()
    )
