"""One file for each patched module of Ansible. `finder` calls its `patch_module` after that module has executed."""
