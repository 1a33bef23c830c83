"""Runs the built program and package, and real Ansible, with a separate home and project directory for each test."""

import functools
import operator
import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BUILD = Path(os.environ.get("LATECONF_BUILD", ROOT / "build"))
# scripts/test-sanitizers names its own build.
BUILD_VARIANT = os.environ.get("LATECONF_FLAVOUR", "release")
PROGRAM = BUILD / BUILD_VARIANT / "bin/lateconf"
HELPERS = ROOT / "tests/python/helpers"
sys.path[:0] = [str(BUILD / BUILD_VARIANT / "python"), str(HELPERS)]


def pytest_addoption(parser):
    parser.addoption("--release", action="append", help="run only what uses Ansible, on build/envs/RELEASE")
    parser.addoption("--without-ansible", action="store_true", help="run only what does not use Ansible")


def pytest_configure(config):
    config.addinivalue_line("markers", "traced: traces or limits the program, which a sanitizer does not allow")
    config.addinivalue_line("markers", "slow: takes over four seconds, or needs what scripts/test-slow installs")
    config.addinivalue_line("markers", "since(version): needs at least this release of Ansible")
    config.addinivalue_line("markers", "until(version): needs at most this release of Ansible")


@functools.lru_cache(maxsize=None)
def parse_version(version):
    if version == "system":
        source = Path("/usr/lib/python3/dist-packages/ansible/release.py").read_text()
        version = re.search(r"__version__ = .(\d+\.\d+)", source)[1]
    return (2, 22) if version == "newest" else tuple(map(int, version.split(".")))


def pytest_generate_tests(metafunc):
    if "ansible" in metafunc.fixturenames:
        metafunc.parametrize("ansible", metafunc.config.getoption("release") or ["system"], indirect=True)


def pytest_collection_modifyitems(config, items):
    if config.getoption("without_ansible"):
        items[:] = [item for item in items if "ansible" not in item.fixturenames]
    if config.getoption("release"):
        items[:] = [item for item in items if "ansible" in item.fixturenames]


def pytest_runtest_setup(item):
    for name, is_outside in (("since", operator.lt), ("until", operator.gt)):
        for mark in item.iter_markers(name):
            if is_outside(parse_version(item.callspec.params["ansible"]), parse_version(mark.args[0])):
                pytest.skip(f"the test applies only {name} Ansible {mark.args[0]}")


class Shell:
    root = ROOT
    build = BUILD
    program = PROGRAM
    package = BUILD / BUILD_VARIANT / "python"
    # For Debian's Python.
    python_path = f"{BUILD}/release/python:{HELPERS}"

    def __init__(self, directory, tmp):
        self.home = directory / "home"
        self.project = directory / "project"
        self.base = self.home / ".ansible/tmp"
        self.tmp = tmp
        self.home.mkdir()
        self.project.mkdir()
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "PATH": "/usr/bin:/bin",
            "LC_ALL": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
        }

        self.env.update({name: os.environ[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS") if name in os.environ})

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def start(self, *command, env=None, **options):
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "cwd": self.project,
        }
        return subprocess.Popen(
            list(map(str, command)),
            env={**self.env, **(env or {})},
            text=True,
            errors="surrogateescape",
            **{**streams, **options},
        )

    def run(self, *command, status=0, timeout=120, **options):
        with self.start(*command, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert status in (None, process.returncode), f"{stdout}{stderr}"
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def lateconf(self, *arguments, **options):
        """Run the program with the embedded catalog, so that its output does not depend on what is installed."""
        return self.run(PROGRAM, "--ansible", "none", *arguments, **options)

    def directories(self):
        return sorted(self.base.iterdir()) if self.base.exists() else []

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"timed out after 60 seconds waiting for {condition}"
            time.sleep(0.01)


class Ansible:
    """One real release, first on the shell's PATH."""

    def __init__(self, shell, version):
        self.shell = shell
        self.version = parse_version(version)
        is_system = version == "system"
        self.system_version = parse_version("system")
        self.bin = Path("/usr/bin") if is_system else BUILD / "envs" / version / "bin"
        self.python = self.bin / "python3"
        package = BUILD / ("release" if is_system else version) / "python"
        shell.env["PATH"] = f"{self.bin}:{shell.env['PATH']}"
        shell.env["PYTHONPATH"] = f"{package}:{HELPERS}"

    def config(self, *arguments, **options):
        return self.shell.run(self.bin / "ansible-config", *arguments, **options)

    def lateconf(self, *arguments, **options):
        return self.shell.run(PROGRAM, *arguments, **options)

    def script(self, code, hooked=True):
        prelude = "import lateconf; lateconf.install()\n" if hooked else ""
        return self.python, self.shell.write("script.py", prelude + textwrap.dedent(code))

    def run(self, code, hooked=True, **options):
        return self.shell.run(*self.script(code, hooked), **options)


@pytest.fixture
def shell(tmp_path, tmp_path_factory):
    return Shell(tmp_path, tmp_path_factory.mktemp("t"))  # Short, since 2.22 puts a socket there.


@pytest.fixture
def ansible(request, shell):
    return Ansible(shell, request.param)
