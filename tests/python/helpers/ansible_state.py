"""Describes all of Ansible's state that can depend on a config. As a script, it writes that to the file in argv[1].

It has no list of Ansible's copies: it walks the variables of the modules and their classes.
"""

import enum
import inspect
import json
import logging
import os
import re
import sys
import types
from importlib import import_module

PLUGINS = ("connection", "ssh"), ("shell", "sh"), ("callback", "default")
MODULES = ("cli.playbook", "cli.adhoc", "cli.console", "cli.doc", "executor.task_executor", "executor.module_common")
# Each job has its own directories.
PRIVATE_SETTINGS = ("DEFAULT_LOCAL_TMP", "ANSIBLE_SSH_CONTROL_PATH_DIR", "control_path_dir")
# Identifiers of the process, a loop's variable, and caches that fill as the process runs.
VOLATILE_NAMES = re.compile(
    r"__|cur_id|random_int|mypid|mod_name|_vaults|_KNOWN_TYPES|\w+_CACHE$|_abc_|DEPRECATED$|WARNINGS$"
)


def describe_value(value, depth=0):
    if isinstance(value, (str, bytes, int, float, type(None), enum.Enum)):
        tag_helper = getattr(sys.modules.get("ansible.module_utils._internal._datatag"), "AnsibleTagHelper", None)
        return repr(value) + "".join(sorted(map(repr, tag_helper.tags(value))) if tag_helper else ())
    if depth == 3:
        return "..."
    if isinstance(value, (list, tuple, set, frozenset)):
        items = [describe_value(item, depth + 1) for item in value]
        return items if isinstance(value, (list, tuple)) else sorted(items, key=repr)
    if isinstance(value, dict):
        return sorted(
            [repr(key), describe_value(item, depth + 1)]
            for key, item in value.items()
            if isinstance(key, str) and repr(item) != "frozenset()"
        )
    if isinstance(value, types.FunctionType):
        return [value.__module__, describe_value(inspect.unwrap(value).__defaults__, depth + 1)]
    if isinstance(value, type):
        return [repr(base) for base in value.__mro__]
    # A regular expression, a field attribute, a plugin loader or an error handler.
    fields = [
        name for name in ("pattern", "default", "config", "action") if name in getattr(value, "__dict__", dir(value))
    ]
    is_module = isinstance(value, types.ModuleType)
    return [
        type(value).__name__,
        *(describe_value(getattr(value, name), depth + 1) for name in fields if not is_module),
    ]


def describe_modules():
    state = {}
    for module_name, module in list(sys.modules.items()):
        if not module_name.startswith("ansible.") or module_name.startswith(
            ("ansible.module_utils", "ansible.constants")
        ):
            continue
        classes = [
            value for value in vars(module).values() if isinstance(value, type) and value.__module__ == module_name
        ]
        for prefix, namespace in [(module_name, module), *((f"{module_name}.{cls.__name__}", cls) for cls in classes)]:
            for name, value in list(vars(namespace).items()):
                if not VOLATILE_NAMES.match(name):
                    state[f"{prefix}.{name}"] = describe_value(value)
    return state


def describe_ansible():
    """Return the constants, the options of some plugins, and every variable of Ansible's modules and classes."""
    from ansible import constants

    for name in MODULES:
        import_module(f"ansible.{name}")
    from ansible.plugins import loader

    if hasattr(loader, "init_plugin_loader") and not loader.AnsibleCollectionConfig.collection_finder:
        loader.init_plugin_loader()
    names = [name for name in constants.config.get_configuration_definitions() if name not in PRIVATE_SETTINGS]
    state = {name: describe_value(getattr(constants, name)) for name in names}
    for plugin_type, plugin_name in PLUGINS:
        getattr(loader, f"{plugin_type}_loader").get(plugin_name, class_only=True)
        for name, value in constants.config.get_plugin_options(plugin_type, plugin_name).items():
            state[f"{plugin_name}.{name}"] = None if name in PRIVATE_SETTINGS else describe_value(value)
    state.update(describe_modules())
    display_fields = ("noncow", "b_cowsay", "cows_available", "log_verbosity")
    state["display"] = describe_value([getattr(loader.display, name, None) for name in display_fields])
    state["logs"] = [
        [
            handler.baseFilename,
            [describe_value([item.name for item in items]) for items in vars(handler.filters[0]).values()],
        ]
        for handler in logging.root.handlers
    ]
    state["collection paths"] = [getattr(finder, "_n_configured_paths", None) for finder in sys.meta_path]
    state["collection paths"] = list(filter(None, state["collection paths"]))
    return json.loads(json.dumps(state))


def describe_job():
    """Return `describe_ansible()`, and the process's own state."""
    variables = {name: value for name, value in os.environ.items() if value != os.environ.get("LATECONF_JOB_DIRECTORY")}
    return {**describe_ansible(), "cwd": os.getcwd(), "environment": variables}


def list_definitions():
    """Return the name and the definition of each base setting, and of each option of `PLUGINS`."""
    from ansible import constants

    describe_ansible()
    return [item for group in ((), *PLUGINS) for item in constants.config.get_configuration_definitions(*group).items()]


def find_differences(actual, expected):
    """Return the variables that both states have, with different values. A job may have imported more modules."""
    names = [name for name in expected if name in actual and actual[name] != expected[name]]
    return {name: {"actual": actual[name], "expected": expected[name]} for name in names}


if __name__ == "__main__":
    with open(sys.argv[1], "w") as file:
        json.dump(describe_job(), file)
