"""Gives the engine's values the origin and trust that Ansible 2.19 and later gives its own."""

from __future__ import annotations

from typing import Any

from ansible._internal._datatag._tags import Origin, TrustedAsTemplate
from ansible.module_utils._internal._datatag import AnsibleTagHelper

from ..._binding.resolved_setting import FileEntry

_TRUSTED = TrustedAsTemplate()
_DEFAULT = Origin(description="<Config default>")


def add_tags(value: Any, origin: str, entry: FileEntry | None, default: Any) -> Any:
    """Return `value` with its tags. `default` is the definition's own object, whose tags a default inherits."""
    if value is None or value is True or value is False:
        return value
    if origin == "default":
        inherited = () if default is None or value is default else AnsibleTagHelper.tags(default)
    elif origin == "Direct":  # An override may be untrusted text.
        inherited = ()
    elif entry is None:
        inherited = (_TRUSTED,)
    else:
        # Ansible loses the tags when it removes quotes, so such a value is not trusted.
        description = f"section {entry.section!r} option {entry.key!r}"
        inherited = () if entry.is_quoted else (_TRUSTED, Origin(path=origin, description=description))
    if inherited:
        if isinstance(value, list):
            value = [AnsibleTagHelper.tag(item, inherited) for item in value]
        value = AnsibleTagHelper.tag(value, inherited)
    if (inherited or value is default) and Origin.is_tagged_on(value):
        return value
    return AnsibleTagHelper.tag(value, _DEFAULT if origin == "default" else Origin(description=f"<Config {origin}>"))
