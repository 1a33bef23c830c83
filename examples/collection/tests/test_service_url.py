"""Unit tests of a collection's lookup plugin. Run `pytest` in the directory above, with lateconf installed."""

from pathlib import Path

import pytest
from ansible.plugins.loader import lookup_loader


@pytest.fixture(autouse=True)
def find_collection(ansible_config):
    ansible_config({"COLLECTIONS_PATHS": str(Path(__file__).parent.parent)})


def look_up_url(service):
    [url] = lookup_loader.get("example.tools.service_url").run([service], {})
    return url


def test_defaults():
    assert look_up_url("wiki") == "https://wiki.example.org:443/?timeout=10"


def test_overrides(ansible_config):
    ansible_config({"example.tools.service_url.port": 8443, "timeout": 3})
    assert look_up_url("wiki") == "https://wiki.example.org:8443/?timeout=3"


def test_a_config_file(ansible_config):
    ansible_config(ini="[service_url]\ndomain = example.net")
    assert look_up_url("wiki") == "https://wiki.example.net:443/?timeout=10"


def test_a_variable(monkeypatch):
    monkeypatch.setenv("SERVICE_DOMAIN", "example.com")
    assert look_up_url("wiki") == "https://wiki.example.com:443/?timeout=10"
