"""The two ways in which a patch changes Ansible."""

from __future__ import annotations

import functools
from typing import Any, Callable


def wrap_function(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Replace `owner.name` with a function that calls `wrapper`, with the original as the first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, replacement)


class ModuleProxy:
    """Forwards to `module`, except for `replacements`. It changes a library for one importing module only."""

    def __init__(self, module: Any, **replacements: Any) -> None:
        vars(self).update(replacements, _module=module)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)
