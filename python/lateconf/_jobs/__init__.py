"""Runs each job in a process of its own, with a config of its own.

    caller ── fork server ── supervisor ── job ── Ansible's workers

`client` runs in the caller, and `server` in the other processes. They exchange the messages of `protocol`. The fork
server imports Ansible once, with default values. For each job it forks a supervisor, which talks to the caller, forks
the job and cleans up after it. The job rebinds Ansible to its own config.
"""
