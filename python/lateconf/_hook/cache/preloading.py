"""The modules and plugins of Ansible that a fork server loads, so that its jobs need not."""

from __future__ import annotations

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..runtime import Runtime

_REQUIRED_MODULES = (
    "ansible.cli.playbook ansible.cli.adhoc ansible.executor.task_queue_manager ansible.executor.module_common"
    " ansible.inventory.manager ansible.vars.manager ansible.playbook.play"
)
# Ansible imports these only once it runs, and not in every release.
_OPTIONAL_MODULES = (
    "multiprocessing.popen_fork multiprocessing.synchronize multiprocessing.queues pkgutil runpy encodings.idna"
    " ansible.modules ansible.playbook.handler_task_include ansible.utils.ssh_functions"
    " ansible.module_utils._internal._json._profiles._module_legacy_c2m"
    " ansible.module_utils._internal._json._profiles._module_legacy_m2c"
)
# The plugins that each playbook loads, and the most common of the others.
_PLUGINS = {
    "connection": "local ssh paramiko_ssh psrp winrm",
    "shell": "sh cmd powershell",
    "become": "sudo su runas",
    "callback": "default minimal junit oneline tree",
    "inventory": "host_list script auto yaml ini toml",
    "vars": "host_group_vars",
    "cache": "memory",
    "strategy": "linear",
    "filter": "core encryption mathstuff urls urlsplit",
    "test": "core files mathstuff uri",
    "action": "normal command copy template debug set_fact gather_facts",
    "lookup": "file env items template",
}


def import_core_modules() -> None:
    for name in _REQUIRED_MODULES.split():
        import_module(name)
    for name in _OPTIONAL_MODULES.split():
        with suppress(ImportError):
            import_module(name)


def preload_plugins(runtime: Runtime) -> None:
    for plugin_type, names in _PLUGINS.items():
        for name in names.split():
            with suppress(Exception):  # A job that needs the plugin reports why it does not load.
                runtime.builtin_plugins.preload_plugin(plugin_type, name)
    if runtime.release.has_routing:
        import_module("ansible_collections.ansible.builtin")  # Fills the cache of its routing table.
    for name in ("INTERPRETER_PYTHON", "DEFAULT_MODULE_PATH"):  # For each task, and for each command's parser.
        runtime.manager.get_configuration_definition(name)
    # Jinja compiles its regular expressions at the first template, which takes longer than the template does.
    import_module("jinja2").Environment(trim_blocks=True).from_string("{{ a }}{% if b %}{% endif %}")
