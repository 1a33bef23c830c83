"""Functions for the tests' jobs and their callers. Importing this does not import Ansible."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time

import lateconf

BASE = os.path.expanduser("~/.ansible/tmp")
LOCAL_VARIABLES = {
    "ansible_connection": "local",
    "ansible_python_interpreter": sys.executable,
    "ansible_remote_tmp": BASE,  # The default, but under HOME and not the account's home.
}
LOOKUP_PLUGIN = '''
from ansible.plugins.lookup import LookupBase

DOCUMENTATION = """
options:
  word: {default: %r, ini: [{section: test, key: word}], env: [{name: TEST_WORD}]}
"""

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **kwargs):
        self.set_options(var_options=variables, direct=kwargs)
        return [self.get_option("word")]
'''


def write_file(path, text, mode=0o644):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w") as file:
        file.write(text)
    os.chmod(path, mode)


def read_file(path):
    with open(path) as file:
        return file.read()


def write_playbook(*tasks, name="site.yml", variables=LOCAL_VARIABLES):
    """Return the command that runs it on one host."""
    write_file(name, json.dumps([{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}]))
    return ["ansible-playbook", "-i", "a,", os.path.abspath(name)]


def make_config(directory, settings="", **variables):
    write_file(f"{directory}/ansible.cfg", f"[defaults]\n{settings}")
    return lateconf.load(cwd=directory, environment={**os.environ, **variables})


def run_command(config, command, returncode=0):
    """Return the output of both streams."""
    result = lateconf.run(config, command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=100)
    assert result.returncode == returncode, result.stdout
    return result.stdout


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def wait_for_path(path):
    wait_until(lambda: os.path.exists(path))


def list_temp_directories():
    return sorted(os.listdir(BASE)) if os.path.isdir(BASE) else []


def _read_stat_fields(pid):
    with contextlib.suppress(OSError):
        return read_file(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return ["Z", "0"]


def is_alive(pid):
    return _read_stat_fields(pid)[0] != "Z"


def get_parent_pid(pid):
    return int(_read_stat_fields(pid)[1])


def get_server_pid():
    """In a job, return the pid of its fork server."""
    return get_parent_pid(os.getppid())


def read_constant(name):
    from ansible import constants

    return getattr(constants, name)


def read_option(plugin_type, plugin_name, name):
    from ansible import constants
    from ansible.plugins import loader

    plugin = getattr(loader, plugin_type + "_loader").get(plugin_name, class_only=True)
    return constants.config.get_config_value(name, plugin_type=plugin_type, plugin_name=plugin._load_name)


def read_field_default(name):
    """Return the default that the class `PlayContext` copied for the field `name`."""
    from ansible.playbook.play_context import PlayContext

    fields = getattr(PlayContext, "fattributes", None) or PlayContext._valid_attrs
    return fields[name].default


def run_lookup(name):
    from ansible.plugins.loader import lookup_loader

    plugin = lookup_loader.get(name)
    return plugin and plugin.run([], {})[0]


def run_tasks(*tasks):
    """Run a play as programs that embed Ansible do, with their removal of the temp directory."""
    from embedded_job import EmbeddedJob

    job = EmbeddedJob()
    try:
        return job.run(*tasks)
    finally:
        job.clean_up()


def evaluate_in_module(module_name, expression):
    return eval(expression, vars(__import__(module_name)))


def raise_error(error_type):
    if error_type == "ansible":
        from ansible.errors import AnsibleError

        error_type = AnsibleError
    raise error_type("as requested")


def is_in_memory(pattern):
    with open("/proc/self/maps") as maps, open("/proc/self/mem", "rb", buffering=0) as memory:
        for line in [line for line in maps if line.split()[1].startswith("rw")]:
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            with contextlib.suppress(OSError):
                if re.search(pattern, os.pread(memory.fileno(), end - start, start)):
                    return True
    return False


def build_ssh_variables(sshd):
    """Return the host variables for the `sshd` fixture, without a key. The file `wrong_key` is one that it rejects."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "wrong_key"], check=True)
    variables = dict(pair.split("=") for pair in sshd.split() if "private_key" not in pair)
    options = "-F /dev/null -o UserKnownHostsFile=/dev/null -o IdentitiesOnly=yes"
    return {**variables, "ansible_ssh_common_args": options}


def get_signal_handler(number):
    """Python 3.7 cannot pickle `signal.getsignal` itself."""
    return signal.getsignal(number)
