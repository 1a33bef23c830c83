"""Runs `ansible-playbook` as a job, with inputs from memory and with events.

`client` and `events` run in the caller, `command_patches` and `recorder` in the job, and `inputs` in both.
"""
