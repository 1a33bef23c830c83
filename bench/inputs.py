"""Writes the benchmarks' inputs into the working directory.

A function that returns a list returns the arguments that make the `lateconf` program read its input.
"""

from __future__ import annotations

import random
import string
from pathlib import Path

SMALL = """\
[defaults]
inventory = hosts
roles_path = roles:~/roles
forks = 20
host_key_checking = False
callbacks_enabled = junit, tree
remote_user = deploy
[ssh_connection]
pipelining = True
ssh_args = -o ControlMaster=auto -o ControlPersist=60s
"""

PLAYBOOK = "- hosts: all\n  gather_facts: false\n  connection: local\n  tasks:\n" + (
    "    - ping:\n" + 9 * "    - debug: {msg: '{{ inventory_hostname }}'}\n"
)


def write_file(name: str, text: str) -> str:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def write_common() -> None:
    write_file("small.cfg", SMALL)
    # The largest real files are Ansible's commented sample, at about 53 KB, with a few lines switched on.
    sample = "# " + "a line of explanation " * 4 + "\n#setting = value\n\n"
    write_file("large.cfg", "".join(line + sample * 49 for line in SMALL.splitlines(keepends=True)))
    write_file("site.yml", PLAYBOOK)
    for count in (10_000, 100_000):
        write_keys(count)
    for count in (20, 200, 2000):
        write_members(count)


def write_members(count: int) -> str:
    """Write a config with `count` members for daemon.toml, and return its name. 20 members take about 500 lines."""
    text = 'concurrent = 8\ncheck_interval = "5s"\nlog_level = "warn"\nstate_dir = "/srv/state"\n'
    text += '[listen]\naddress = "0.0.0.0"\nports = [80, 443]\n[cache]\nmax_size = "20GiB"\nshared = true\n'
    for n in range(count):
        text += (
            f'\n[runners.runner-{n}]\nurl = "https://ci.invalid/team/{n}"\ntoken = "{n:032x}"\nexecutor = "docker"\n'
        )
        text += f'limit = {n + 1}\ntags = ["linux", "rack-{n}"]\ntimeout = "{n + 1}s"\n'
        text += f'memory = "{n + 1}MiB"\nprivileged = false\n'
        text += f'[runners.runner-{n}.docker]\nimage = "debian:{n}"\nlimits = {{shm = "64MiB", disk = "{n + 1}GiB"}}\n'
        for service in ("db", "cache", "queue"):
            text += f'[[runners.runner-{n}.docker.services]]\nname = "{service}:{n}"\nalias = "{service}"\n'
            text += f'command = ["serve", "--id={n}"]\n'
    return write_file(f"members{count}.toml", text)


def write_old_members(count: int) -> str:
    """Write the config of `write_members` as it was before daemon_rules.toml, and return its name."""
    text = Path(write_members(count)).read_text()
    old_names = {"limit =": "cap =", "token =": "secret =", ".docker": ".container", "alias =": "hostname ="}
    for name, old_name in old_names.items():
        text = text.replace(name, old_name)
    return write_file(f"old_members{count}.toml", text)


def write_keys(count: int) -> list[str]:
    values = {"integer": "12", "boolean": "yes", "path": "~/a/b", "list": "a, b", "string": "text"}
    types = [list(values)[n % len(values)] for n in range(count)]
    definitions = "".join(
        f'[settings.S{n}]\ntype = "{type_name}"\nini = "main.k{n}"\n' for n, type_name in enumerate(types)
    )
    config = "[main]\n" + "".join(f"k{n} = {values[type_name]}\n" for n, type_name in enumerate(types))
    return ["--definitions", write_file(f"keys{count}.toml", definitions), "-c", write_file(f"keys{count}.cfg", config)]


def write_toml_keys(count: int) -> list[str]:
    config = "[main]\n" + "".join(f'k{n} = "1"\n' for n in range(count))
    return [*write_keys(count)[:2], "-c", write_file(f"native{count}.toml", config)]


def write_dependent_defaults(count: int) -> list[str]:
    chain = "".join(f'[settings.S{n}]\ndefault = "{{{{ S{n + 1} }}}}"\n' for n in range(count - 1))
    return ["--definitions", write_file(f"chain{count}.toml", f"{chain}[settings.S{count - 1}]\ndefault = 1\n")]


def write_includes(count: int) -> list[str]:
    files = [write_file(f"included/{n}.toml", f"[defaults]\nforks = {n}\n") for n in range(count)]
    return ["-c", write_file(f"includes{count}.toml", f"include = {files}")]


def write_typos(count: int) -> list[str]:
    generator = random.Random(1)
    words = ("host_key_checking", "callbacks_enabled", "retry_files_enabled", "interpreter_python")
    typos: set[str] = set()
    while len(typos) < count:
        letters = list(generator.choice(words))
        for index in generator.sample(range(len(letters)), 2):
            letters[index] = generator.choice(string.ascii_lowercase)
        typos.add("".join(letters))
    return ["-c", write_file(f"typos{count}.cfg", "[defaults]\n" + "".join(f"{typo} = 1\n" for typo in sorted(typos)))]


def write_dead_directories(count: int) -> list[str]:
    generator = random.Random(1)
    for _ in range(count):
        lease, serial = ("a" + "".join(generator.choices(string.ascii_lowercase, k=12)) for _ in range(2))
        Path(f"base{count}/ansible-local-{lease}{serial}").mkdir(parents=True, exist_ok=True)
    return ["-c", write_file(f"dead{count}.cfg", f"[defaults]\nlocal_tmp = base{count}\n")]
