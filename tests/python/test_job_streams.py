"""A job's descriptors and terminal, and waiting for it from asyncio."""

import asyncio
import json
import os
import subprocess
import sys
import time

import lateconf
from job_support import is_alive, make_config, read_file, wait_for_path, write_file, write_playbook
from subprocess_tests import in_caller, raises


def print_and_sleep(text, seconds):
    print(text)
    print("to stderr", file=sys.stderr)
    time.sleep(seconds)
    return len(text)


@in_caller
def test_a_functions_job_has_streams_and_a_timeout():
    config = lateconf.load()
    job = lateconf.start_call(
        config,
        print_and_sleep,
        ["x" * 10**6],
        {"seconds": 0},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert (job.result(), job.communicate()) == (10**6, ("x" * 10**6 + "\n", "to stderr\n"))
    with open("log", "w") as log, raises(subprocess.TimeoutExpired, "print_and_sleep.* 3 seconds"):
        lateconf.start_call(
            config, print_and_sleep, ("begun", 1000), stdout=log, stderr=subprocess.STDOUT, timeout=3
        ).result()
    assert read_file("log") == "begun\nto stderr\n"


@in_caller
def test_a_command_gets_passed_descriptors_under_their_numbers():
    pipes = [os.pipe() for _ in range(12)]  # Their numbers overlap those that the supervisor has.
    for index, (_, write_end) in enumerate(pipes):
        os.write(write_end, f"pipe{index}: {index}\n".encode())
        os.close(write_end)
    numbers = [read_end for read_end, _ in pipes]
    script = "cat " + " ".join(f"/dev/fd/{number}" for number in numbers[1:])
    result = lateconf.run(lateconf.load(), script, shell=True, pass_fds=numbers, capture_output=True, text=True)
    assert result.stdout.split()[1::2] == list(map(str, range(1, 12)))
    command = write_playbook({"debug": {"msg": f"{{{{ lookup('pipe', 'cat /proc/$PPID/fd/{numbers[0]}') }}}}"}})
    assert b"pipe0: 0" in lateconf.run(lateconf.load(), command, pass_fds=numbers, capture_output=True).stdout
    raises(OSError, "Bad file descriptor", lateconf.run, lateconf.load(), "true", pass_fds=[999])


@in_caller
def test_a_play_prompts_on_its_own_terminal():
    config = make_config(".", TERM="dumb")
    plays = [
        {
            "hosts": "all",
            "gather_facts": False,
            "vars_prompt": [{"name": "word", "prompt": "Say"}],
            "tasks": [{"debug": {"msg": "got {{ word[:3] }}"}}],
        }
    ]
    write_file("site.yml", json.dumps(plays))
    with lateconf.start(config, ["ansible-playbook", "-i", "a,", "site.yml"], pty=True, text=True) as job:
        assert job.stdout.read(len("Say:")) == "Say:"
        job.stdin.write("yes!\n")
        result = job.result(60)
    assert result.returncode == 0 and "got yes" in result.stdout and "yes!" not in result.stdout
    assert lateconf.run(config, "test -t 0 && stty size </dev/tty >&2", shell=True, pty=True).stdout == b"24 80\r\n"
    raises(ValueError, "input may not be used with pty", lateconf.run, config, "true", pty=True, input=b"")


async def collect_lines(lines):
    return [line async for line in lines]


@in_caller
def test_waiting_leaves_the_pipes_to_their_reader():
    async def read_and_wait():
        command = "seq 100000; printf é; echo error >&2; exit 3"
        async with lateconf.start(
            lateconf.load(), command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as job:
            lines, returncode, result = await asyncio.gather(collect_lines(job.lines()), job.wait_async(), job)
        assert lines == [*(f"{number}\n" for number in range(1, 100001)), "é"]
        assert (returncode, result.stdout, result.stderr) == (3, None, "error\n")

    asyncio.run(read_and_wait())
    with lateconf.start(lateconf.load(), "cat", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        raises(TimeoutError, "", job.wait, 0.1)
        with job.stdin:
            job.stdin.write(b"still open")
        assert (job.wait(60), job.stdout.read()) == (0, b"still open")


@in_caller
def test_the_lines_that_a_reader_did_not_take_are_in_the_result():
    async def read_first_line():
        job = lateconf.start(lateconf.load(), "printf 'a\nb\nc'", shell=True, stdout=subprocess.PIPE)
        lines = job.lines()
        first_line = await lines.__anext__()
        await lines.aclose()
        return first_line, (await job).stdout

    assert asyncio.run(read_first_line()) == (b"a\n", b"b\nc")


@in_caller
def test_the_event_loop_runs_while_a_job_starts_and_ends():
    """The server's start and the job's clean-up each wait for a file that only the loop can write."""
    write_file("app.py", "from job_support import *\nwrite_file('importing', '')\nwait_for_path('may-start')")
    lateconf.set_warm_parents(preload=["app"])

    async def answer(request_path, reply_path):
        while not os.path.exists(request_path):
            await asyncio.sleep(0.01)
        write_file(reply_path, "")

    async def start_and_cancel():
        answers = asyncio.gather(answer("importing", "may-start"), answer("cleaning", "may-end"))
        async with lateconf.start_call(lateconf.load(), wait_during_cleanup, grace_seconds=100) as job:
            assert is_alive(await job.get_pid_async())
            with raises(asyncio.TimeoutError, ""):
                await asyncio.wait_for(job.wait_async(), 0.1)
            await answer("running", "seen")
            assert not job.done()
        assert job.done() and os.path.exists("cleaned")
        await answers

    asyncio.run(start_and_cancel())


def wait_during_cleanup():
    try:
        write_file("running", "")
        time.sleep(1000)
    finally:
        write_file("cleaning", "")
        wait_for_path("may-end")
        write_file("cleaned", "")
