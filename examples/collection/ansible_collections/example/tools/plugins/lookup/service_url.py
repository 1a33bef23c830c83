"""A lookup plugin that reads options of its own, and a base setting."""

from __future__ import annotations

from typing import Any

from ansible import constants
from ansible.plugins.lookup import LookupBase

DOCUMENTATION = """
name: service_url
short_description: Returns the URL of each named service
options:
  domain:
    description: The domain of the services.
    default: example.org
    ini: [{section: service_url, key: domain}]
    env: [{name: SERVICE_DOMAIN}]
  port:
    description: Their port.
    type: int
    default: 443
    ini: [{section: service_url, key: port}]
"""


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        self.set_options(var_options=variables, direct=kwargs)
        address = f"{self.get_option('domain')}:{self.get_option('port')}"
        return [f"https://{term}.{address}/?timeout={constants.DEFAULT_TIMEOUT}" for term in terms]
