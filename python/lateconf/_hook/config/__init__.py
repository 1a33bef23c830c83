"""Ansible's `ConfigManager` and `ansible.constants`, backed by the C++ engine."""
