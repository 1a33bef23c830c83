"""Servers on loopback, the interpreters that run tests' bodies, and a way to find a test's own processes."""

import contextlib
import getpass
import inspect
import json
import os
import shutil
import socket
from pathlib import Path

import pytest

HELPERS = Path(__file__).parent / "helpers"


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def sshd(shell, free_port):
    for key in ("host_key", "user_key"):
        shell.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    port = free_port
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    settings = f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {shell.project}/host_key
        AuthorizedKeysFile {shell.project}/user_key.pub
        PidFile none
        StrictModes no
        PasswordAuthentication no
        Subsystem sftp internal-sftp
        SetEnv HOME={shell.home}
    """
    with shell.start(
        "/usr/sbin/sshd", "-D", "-e", "-f", shell.write("sshd_config", settings), env={"HOME": "/"}
    ) as server:
        try:
            assert "listening" in server.stderr.readline()
            yield f"ansible_host=127.0.0.1 ansible_port={port} ansible_user={getpass.getuser()} ansible_ssh_private_key_file=user_key"
        finally:
            server.terminate()


@pytest.fixture
def redis(shell, free_port):
    with shell.start(
        "redis-server", "--bind", "127.0.0.1", "--port", free_port, "--save", "", env={"HOME": "/"}
    ) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            shell.env["BROKER_URL"] = f"redis://127.0.0.1:{free_port}"
            yield
        finally:
            server.terminate()


@pytest.fixture
def installed_package(ansible, shell):
    """As pip leaves it: with the .pth file in a site directory."""
    site = shell.run(ansible.python, "-m", "site", "--user-site", status=None).stdout.strip()
    os.makedirs(site)
    shutil.copy(f"{shell.env['PYTHONPATH'].partition(':')[0]}/lateconf.pth", site)
    shell.write("ansible.toml", "[defaults]\nforks = 9")


@pytest.fixture
def ansible_version(ansible):
    return ansible.version


@pytest.fixture
def run_in_caller(ansible, shell, processes):
    def run(*arguments):
        shell.run(ansible.python, HELPERS / "subprocess_tests.py", *arguments, "caller", timeout=400)
        shell.wait_for(lambda: not processes())
        assert shell.directories() == list(shell.tmp.glob("lateconf-*")) == []

    return run


@pytest.fixture
def run_in_hooked_process(ansible, shell):
    def run(*arguments):
        shell.run(ansible.python, HELPERS / "subprocess_tests.py", *arguments, "hooked", timeout=400)
        assert shell.directories() == list(shell.tmp.glob("lateconf-*")) == []

    return run


def pytest_pyfunc_call(pyfuncitem):
    """Run a test that has a decorator of `subprocess_tests` in its own interpreter."""
    fixtures = pyfuncitem.funcargs
    run = fixtures.get("run_in_caller") or fixtures.get("run_in_hooked_process")
    if run is None:
        return None
    arguments = {name: fixtures[name] for name in inspect.signature(pyfuncitem.function).parameters}
    run(pyfuncitem.path, pyfuncitem.originalname, json.dumps(arguments))
    return True


@pytest.fixture
def processes(shell):
    """Lists the command lines of those that have this test's home."""

    def find():
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"HOME={shell.home}\0".encode() in (process / "environ").read_bytes():
                    found.append((process / "cmdline").read_text())
        return found

    return find
