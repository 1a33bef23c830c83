"""Recognises an installed Ansible without importing it, and lists what differs between releases."""

from __future__ import annotations

import os
import sys

from .._binding import find_ansible_package

# What the hook replaces or wraps, as it is written in every release from 2.7.
_REQUIRED_SOURCE = {
    "constants.py": (b"\nconfig = ConfigManager()\n", b"\ndef set_constant("),
    "config/manager.py": (
        b"def __init__(self, conf_file=None, defs_file=None)",
        b"def get_config_value_and_origin(",
        b"defs = self.get_configuration_definitions(",
        b"def initialize_plugin_configuration_definitions(self, plugin_type, name, defs)",
        b"def get_configuration_definitions(self, plugin_type=None, name=None",
        b"def _read_config_yaml_file(",
        b"self._base_defs",
        b"self._plugins",
    ),
    "executor/task_queue_manager.py": (b"def run(", b"def load_callbacks(", b"def send_callback(", b"def cleanup("),
    "executor/process/worker.py": (b"\nclass WorkerProcess(", b"def run(self)"),
    "parsing/dataloader.py": (
        b"def _create_content_tempfile(",
        b"def cleanup_tmp_file(",
        b"def cleanup_all_tmp_files(",
    ),
}
# The loop that fills ansible.constants, which the hook gives nothing to loop over.
_FILLING_LOOP = (
    b"\nfor setting in config.get_configuration_definitions():"
    b"\n    set_constant(setting, config.get_config_value(setting, variables=vars()))\n"
)
_OLDER_FILLING_LOOP = b"\nfor setting in config.data.get_settings():"


class InstallError(RuntimeError):
    """`install()` changed nothing; the message says why, and what to do."""


def _read_source(package: str, file: str) -> bytes:
    try:
        with open(os.path.join(package, file), "rb") as stream:
            return stream.read()
    except OSError:
        return b""


class Release:
    def __init__(self) -> None:
        package = find_ansible_package()
        if package is None:
            raise InstallError(f"Ansible is not installed for {sys.executable}; install ansible-core there")
        self.package = package
        sources = {file: _read_source(self.package, file) for file in _REQUIRED_SOURCE}
        constants, manager = sources["constants.py"], sources["config/manager.py"]
        unknown_files = [
            file for file, marks in _REQUIRED_SOURCE.items() if not all(mark in sources[file] for mark in marks)
        ]
        _, loop, after = constants.partition(_FILLING_LOOP)
        # A further line in the loop would be skipped.
        if _OLDER_FILLING_LOOP not in constants and (not loop or after.lstrip(b"\n").startswith(b" ")):
            unknown_files.append("constants.py")
        if unknown_files:
            raise InstallError(
                f"lateconf does not recognise {os.path.join(self.package, unknown_files[0])}; use Ansible 2.7 to 2.22,"
                " upgrade lateconf, or run each job under `LATECONF_HOOK=0 lateconf run`"
            )
        # From 2.19, values carry their origin and their trust.
        self.has_tags = b"TrustedAsTemplate" in manager
        # Up to 2.18, the lists of file extensions are tuples, which go straight to str.endswith.
        self.computed_lists_are_tuples = b"_EXTS = (" in constants.partition(b"\nBOOL_TRUE")[0]
        # In 2.7, a boolean that nothing sets is False.
        self.unset_boolean = False if b"strict=False)\n\n    elif value is not None" in manager else None
        # In 2.7, a loader decrypts into the system's temp directory, where nothing would sweep the plaintext.
        self.loader_ignores_local_tmp = b"mkstemp()" in sources["parsing/dataloader.py"]
        self.has_command_line_layer = b"context.CLIARGS" in manager
        # Older releases are final. From 2.19, each value also goes through Ansible's own code.
        self.may_add_to_resolution = self.has_tags
        # In 2.7 and 2.9, the manager keeps every setting in `data`.
        self.has_config_data = b"ConfigData()" in manager
        self.commands_import_pkg_resources = self.has_config_data
        self.deprecations_name_collection = b"\ndef _add_base_defs_deprecations(" in manager
        # From 2.18, importing shows deprecations; before, only Ansible's commands do.
        self.shows_deprecations_at_import = self.has_tags or b"\ndef handle_config_noise(" in constants
        # From 2.19, a worker passes a password to ssh through a block in /dev/shm.
        self.keeps_passwords_in_shared_memory = self.has_tags
        # From 2.19, inline vault values are decrypted with the process's secrets, and not with their loader's.
        self.has_vault_context = self.has_tags
        # In 2.19, starting a worker sets signal handlers. From 2.20, a manager does.
        self.worker_handles_signals = b"signal.signal(" in sources["executor/process/worker.py"]
        self.manager_handles_signals = b"signal.signal(" in sources["executor/task_queue_manager.py"]
        # Up to 2.18, workers that build a module are serialized by semaphores that all jobs share.
        self.has_shared_build_locks = os.path.exists(os.path.join(package, "executor/action_write_locks.py"))
        # From 2.14, no fork happens in the middle of a write to standard output.
        self.guards_streams_from_forks = b"display._lock" in sources["executor/process/worker.py"]
        self.has_module_defaults_groups = b"def update_module_defaults_groups(" in manager
        # From 2.10, plugins and module_utils can be redirected, and classes of their own find the latter.
        self.has_routing = os.path.exists(os.path.join(package, "config/ansible_builtin_runtime.yml"))
        self._search_results: dict[bytes, bool] = {}

    def _contains(self, file: str, mark: bytes) -> bool:
        """Search `file` for `mark` at first use. A process that only reads settings need not search large files."""
        if mark not in self._search_results:
            self._search_results[mark] = mark in _read_source(self.package, file)
        return self._search_results[mark]

    def search_large_files(self) -> None:
        """Evaluate the lazy properties now, so that forks need not."""
        for name in vars(Release):
            getattr(self, name)

    @property
    def has_init_plugin_loader(self) -> bool:
        """From 2.15, collections are found only after a call."""
        return self._contains("plugins/loader.py", b"\ndef init_plugin_loader(")

    @property
    def reads_options_from_module(self) -> bool:
        """In 2.7, a plugin's options are read from its file."""
        return self._contains("plugins/loader.py", b"def _load_config_defs(self, name, module")

    @property
    def collection_loader_takes_config(self) -> bool:
        """In 2.9. That of 2.8 reads the constants, and 2.10 replaces it."""
        return self._contains("utils/collection_loader.py", b"def __init__(self, config")

    @property
    def imports_distutils(self) -> bool:
        return self._contains("plugins/test/core.py", b"\nfrom distutils")

    @property
    def commands_check_streams(self) -> bool:
        return self._contains("cli/__init__.py", b"\ndef check_blocking_io(")

    @property
    def pull_subprocess_module(self) -> str:
        return "ansible.utils.cmd_functions" if self._contains("cli/pull.py", b"import run_cmd") else "ansible.cli.pull"

    @property
    def task_executor_starts_connection(self) -> bool:
        """Up to 2.7, ansible-connection is started by a method."""
        return not self._contains("executor/task_executor.py", b"\ndef start_connection(")
