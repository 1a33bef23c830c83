"""Calls `lateconf.install()` when Ansible is first imported. `lateconf.pth` imports this if LATECONF_HOOK is 1.

It is outside the package so that programs without Ansible, and Ansible's own modules, do not pay for importing that.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What a module imports when it runs on this machine as a task.
_TASK_PACKAGES = ("module_utils", "modules", "legacy", "release", "_vendor")


class _Trigger:
    def find_spec(self, name: str, *search_arguments: Any) -> Any:
        package, _, rest = name.partition(".")
        if package != "ansible" or rest in ("", "_internal") or rest.partition(".")[0] in _TASK_PACKAGES:
            return None
        # A new list, since the import that called this is still going through the old one.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        if not os.path.isfile(sys.modules["ansible"].__file__ or ""):  # A module's payload, which is a zip file.
            return None
        import lateconf

        lateconf.install()
        return sys.meta_path[0].find_spec(name, *search_arguments)


sys.meta_path.insert(0, _Trigger())
