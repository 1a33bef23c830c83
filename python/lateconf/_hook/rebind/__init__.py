"""Rebinds the settings that Ansible's modules copy at import time to another config.

`tracer` records the source line of each read. `statements` compiles the statements on those lines, and the statements
that depend on them, so that `rebinder` can execute them again. `display`, `collections` and `plugins` reset the state
that functions derive from settings. A read that none of these covers is reported as unbound, and is never ignored.
"""
