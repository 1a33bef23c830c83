"""`install()`: patches a few of Ansible's modules as they are imported."""

from __future__ import annotations

import sys

from .release import InstallError, Release

TYPE_CHECKING = False  # Importing typing would take longer than the rest of this package.
if TYPE_CHECKING:
    from .runtime import Runtime

_runtime: Runtime | None = None


def get_runtime() -> Runtime:
    """Return the state of the hook, and install the hook first if necessary."""
    install()
    assert _runtime is not None
    return _runtime


def install() -> None:
    """Give Ansible lateconf's configuration, and each TaskQueueManager a temp directory of its own.

    Call it before importing Ansible; a second call does nothing. Raises `InstallError` if the installed Ansible is not
    supported, or if `ansible.constants` is already imported. Under pytest with lateconf's plugin, where another plugin
    may have imported Ansible before `conftest.py`, it converts the imported modules instead.
    """
    global _runtime
    if _runtime is not None:
        return
    is_late = "ansible.constants" in sys.modules
    if is_late and not is_pytest_plugin_loaded():
        raise InstallError(
            "ansible.constants is imported already, and has made its shared directory;"
            " call lateconf.install() before the first import of Ansible"
        )
    from .finder import install_finder
    from .runtime import Runtime

    runtime = Runtime(Release())
    if is_late:
        from .rebind.late_install import convert_imported_modules

        convert_imported_modules(runtime)
    else:
        install_finder(runtime)
    _runtime = runtime


def is_pytest_plugin_loaded() -> bool:
    return "lateconf._pytest" in sys.modules
