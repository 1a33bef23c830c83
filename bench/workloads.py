"""Typical plays, for which nothing was optimized."""

from __future__ import annotations

import getpass
import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from inputs import write_file


def write_play(name: str, tasks: list[dict[str, object]], **play_keywords: object) -> str:
    variables = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    return write_file(
        name, json.dumps([{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks, **play_keywords}])
    )


def create_roles_workload() -> list[str]:
    for number in range(10):
        write_file(f"roles/r{number}/defaults/main.yml", f"port{number}: {8000 + number}\nusers{number}: [a, b, c]")
        tasks = [
            {
                "set_fact": {
                    f"url{number}": f"http://a:{{{{ port{number} }}}}/{{{{ users{number} | join('-') | upper }}}}"
                }
            },
            {"assert": {"that": f"url{number} is match('http')", "quiet": True}},
        ]
        write_file(f"roles/r{number}/tasks/main.yml", json.dumps(tasks))
    return ["-i", "localhost,", write_play("roles.yml", [], roles=[f"r{number}" for number in range(10)])]


def create_templates_workload() -> list[str]:
    write_file("page.j2", "{% for n in range(200) %}{{ item }} {{ n | string | hash('sha1') }}\n{% endfor %}")
    task = {"template": {"src": "page.j2", "dest": "./page{{ item }}"}, "loop": [1, 2, 3]}
    return ["-i", "localhost,", write_play("templates.yml", [task], gather_facts=True)]


def create_vault_workload() -> list[str]:
    password = "--vault-password-file=" + write_file("password", "x")
    files = [write_file(f"secret{number}.yml", f"word{number}: secret") for number in range(5)]
    subprocess.run(
        ["ansible-vault", "encrypt", password, *files], check=True, stdin=subprocess.DEVNULL, capture_output=True
    )
    return ["-i", "localhost,", password, write_play("vault.yml", [{"debug": {"var": "word4"}}], vars_files=files)]


def create_ssh_workload(stack: ExitStack) -> list[str]:
    """Start sshd on loopback until `stack` closes, and return the arguments that ping it under 20 host names."""
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    directory = Path.cwd()
    settings = (
        f"ListenAddress 127.0.0.1:{port}\nHostKey {directory}/host_key\nAuthorizedKeysFile {directory}/user_key.pub\n"
    )
    settings += f"PidFile none\nStrictModes no\nPasswordAuthentication no\nLogLevel QUIET\nSetEnv HOME={directory}\n"
    server = stack.enter_context(subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", write_file("sshd_config", settings)]))
    stack.callback(server.terminate)
    options = "-F /dev/null -o HostName=127.0.0.1 -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no"
    variables = {
        "ansible_port": port,
        "ansible_user": getpass.getuser(),
        "ansible_ssh_private_key_file": "user_key",
        # Short, so that stock does not find the last round's connections.
        "ansible_ssh_args": f"{options} -o ControlMaster=auto -o ControlPersist=1",
        "ansible_pipelining": True,
        "ansible_python_interpreter": sys.executable,
    }
    return ["-i", "".join(f"h{number}," for number in range(20)), write_play("ssh.yml", [{"ping": {}}], vars=variables)]


def create_workloads(stack: ExitStack) -> dict[str, list[str]]:
    plays = {
        "Ten roles of two tasks": create_roles_workload(),
        "Facts and three templates": create_templates_workload(),
        "Five vault files": create_vault_workload(),
        "`ping` on 20 hosts over ssh": create_ssh_workload(stack),
    }
    return {label: ["ansible-playbook", *arguments] for label, arguments in plays.items()}
