"""A server's jobs share the work of building modules, and never get a wrong module."""

import functools
import multiprocessing
import os
import shutil
import signal
import sys
from pathlib import Path

from job_support import read_file, run_tasks, write_file
from subprocess_tests import in_hooked_process, mark


def write_source(path, text):
    """With a constant mtime, so that only its content shows an edit."""
    write_file(path, text)
    os.utime(path, (0, 0))


def build_module(marker_expression, imports=""):
    lines = ["#!/usr/bin/python", "from ansible.module_utils.basic import AnsibleModule", imports]
    return "\n".join([*lines, f"open('ran', 'a').write({marker_expression})", "AnsibleModule({}).exit_json()\n"])


MODULE_WITH_HELPER = build_module("WORD", "from ansible.module_utils.helper import WORD")


def run_forked_job(*directories):
    """Run the module `mine` from `directories` in a fork, and return its exit code."""
    from embedded_job import plugins

    def run_job():
        for directory in directories:
            plugins.module_loader.add_directory(directory + "/library")
            plugins.module_utils_loader.add_directory(directory + "/module_utils")
        sys.exit(run_tasks({"mine": {}}))

    process = multiprocessing.get_context("fork").Process(target=run_job)
    process.start()
    process.join()
    return process.exitcode


def find_cache():
    [directory] = Path(os.environ["TMPDIR"]).glob("lateconf-cache-*")
    return directory


@in_hooked_process
def test_modules_of_one_name_and_one_module_with_other_helpers():
    sources = {"a": build_module("'A'"), "b": build_module("'B'"), "c": MODULE_WITH_HELPER, "d": MODULE_WITH_HELPER}
    for directory, text in sources.items():
        write_source(f"{directory}/library/mine.py", text)
        write_source(f"{directory}/module_utils/helper.py", f"WORD = {directory!r}")
    assert [run_forked_job(directory) for directory in "abcdca"] == [0] * 6
    assert read_file("ran") == "ABcdcA"


@mark.slow
@in_hooked_process
def test_a_file_that_is_edited_or_newly_shadowed_between_jobs():
    write_source("a/library/mine.py", MODULE_WITH_HELPER)
    write_source("a/module_utils/second.py", "WORD = '3'")
    for file, text in (
        ("a/module_utils/helper.py", "WORD = '1'"),
        ("a/module_utils/helper.py", "WORD = '2'"),
        ("a/module_utils/helper.py", "from ansible.module_utils.second import WORD"),
        ("b/module_utils/second.py", "WORD = '4'"),
        ("a/library/mine.py", build_module("'5'")),
    ):
        write_source(file, text)
        assert run_forked_job("b", "a") == 0
    write_source("a/library/mine.py", build_module("'6'", "this is no Python"))
    assert run_forked_job("a") != 0
    assert read_file("ran") == "12345"


@in_hooked_process
def test_a_later_job_parses_and_compresses_no_helper_again():
    import zipfile

    from ansible.executor import module_common

    write_source("a/library/mine.py", build_module("'A'"))
    assert run_forked_job("a") == 0
    assert find_cache().stat().st_mode & 0o777 == 0o700
    inodes = {file: file.stat().st_ino for file in find_cache().iterdir()}
    visit_import = module_common.ModuleDepFinder.visit_ImportFrom

    def visit_only_the_modules_import(finder, node):
        assert node.module == "ansible.module_utils.basic"
        return visit_import(finder, node)

    module_common.ModuleDepFinder.visit_ImportFrom = visit_only_the_modules_import
    zipfile._get_compressor = lambda *arguments: object()
    assert run_forked_job("a") == 0
    assert inodes == {file: file.stat().st_ino for file in find_cache().iterdir()}
    assert read_file("ran") == "AA"


@in_hooked_process
def test_a_job_that_is_killed_while_it_fills_an_entry_and_a_damaged_entry():
    write_source("a/library/mine.py", build_module("'A'"))
    rename = os.rename

    def kill_at_rename(is_in_own_cache, source, *args, **kwargs):
        if str(source).endswith("-part") == is_in_own_cache:
            os.kill(os.getppid(), signal.SIGKILL)
            os.kill(os.getpid(), signal.SIGKILL)
        rename(source, *args, **kwargs)

    # First in the job's own cache, with its lock held, and then in the shared one.
    for is_in_own_cache in (True, False):
        os.rename = functools.partial(kill_at_rename, is_in_own_cache)
        assert run_forked_job("a") == -signal.SIGKILL
    assert os.listdir(find_cache()) == ["part"]
    os.rename = rename
    assert run_forked_job("a") == 0
    for file in find_cache().iterdir():
        os.truncate(file, 1000)
    assert run_forked_job("a") == 0
    shutil.rmtree(find_cache())
    assert run_forked_job("a") == 0
    assert read_file("ran") == "AAA"


@mark.slow
def test_the_payload_equals_stocks(ansible, shell):
    code = """
        import base64, glob, io, re, zipfile, zlib
        from embedded_job import *; from job_support import *
        for _ in range(2):
            job = EmbeddedJob()
            job.run({"ping": {}}, {"stat": {"path": "/"}})
            job.manager.cleanup()
        for path in glob.glob(BASE + "/ansible-tmp-*/AnsiballZ_*"):
            data = max(re.findall(r"[A-Za-z0-9+/=]+", read_file(path)), key=len)
            with zipfile.ZipFile(io.BytesIO(base64.b64decode(data))) as payload:
                print(os.path.basename(path), sorted((name, zlib.crc32(payload.read(name))) for name in payload.namelist()))
            os.remove(path)
    """
    ours, stock = (
        sorted(
            line
            for line in ansible.run(code, hooked, env={"ANSIBLE_KEEP_REMOTE_FILES": "1"}).stdout.splitlines()
            if "AnsiballZ" in line
        )
        for hooked in (True, False)
    )
    assert len(ours) == 4
    assert ours == stock
