"""`run`, `call` and `start`: their arguments, results and failures."""

import asyncio
import math
import multiprocessing
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lateconf
from job_support import (
    get_parent_pid,
    get_server_pid,
    is_alive,
    make_config,
    raise_error,
    read_constant,
    read_file,
    run_command,
    run_tasks,
    wait_for_path,
    wait_until,
    write_file,
    write_playbook,
)
from subprocess_tests import in_caller, mark, raises


@in_caller
def test_run_follows_subprocess():
    config = make_config("a", WORD="hush")
    write_file("a/password", "x")
    vault = ["ansible-vault", "--vault-password-file=password", "--output=-"]
    encrypted = lateconf.run(
        config, [vault[0], "encrypt", *vault[1:]], input="é" * 100000, capture_output=True, text=True, check=True
    )
    decrypted = lateconf.run(
        config,
        [vault[0], "decrypt", *vault[1:]],
        input=encrypted.stdout.encode(),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    assert (decrypted.returncode, decrypted.stdout.decode().strip(), decrypted.stderr) == (0, "é" * 100000, None)
    assert '"a"' in run_command(config, ["ansible-inventory", "-i", "a,", "--list"])
    run_command(config, ["ansible-galaxy", "init", "--offline", "web"])
    assert os.path.exists("a/web/tasks/main.yml")
    raises(
        subprocess.CalledProcessError,
        "status 1",
        lateconf.run,
        config,
        ["ansible-playbook", "no.yml"],
        check=True,
        stderr=subprocess.DEVNULL,
    )
    with open("out", "w") as file:
        lateconf.run(
            config,
            ["ansible", "localhost", "-m", "debug", "-a", "msg={{lookup('env','WORD')}}{{playbook_dir}}"],
            stdout=file,
            cwd=".",
            env={**os.environ, "WORD": "loud"},
        )
    assert "loud" + os.getcwd() + '"' in read_file("out")
    raises(FileNotFoundError, "no-such", lateconf.run, config, ["no-such-program"])


@in_caller
def test_unusual_arguments_behave_as_in_subprocess():
    config = lateconf.load()
    result = lateconf.run(
        config, "echo $WORD", shell=True, capture_output=True, timeout=math.inf, env={**os.environb, b"WORD": b"\xff"}
    )
    assert result.stdout == b"\xff\n"
    assert lateconf.start(config, "true", env=os.environb, timeout=1e18).result(math.inf).returncode == 0
    write_file("file", "")
    for cwd, error_type in (("missing", FileNotFoundError), ("file", NotADirectoryError)):
        with raises(error_type, "") as caught:
            lateconf.run(config, "true", cwd=cwd)
        assert caught.exception.filename == os.path.abspath(cwd)
    raises(TypeError, r"^run\(\) got an unexpected keyword argument 'stdot'", lateconf.run, config, "true", stdot=1)
    raises(TypeError, r"^start\(\) got an unexpected keyword argument 'stdot'", lateconf.start, config, "true", stdot=1)
    raises(TypeError, "one list", lateconf.start, config, "echo", "word")
    raises(ValueError, "grace_seconds .* got -1", lateconf.run, config, "true", grace_seconds=-1)


@in_caller
def test_another_command_runs_as_under_lateconf_run():
    write_file("a/ansible.toml", "[defaults]\ntimeout = 7")
    config = lateconf.load(cwd="a").with_overrides({"forks": 3})
    script = 'test -d "$LATECONF_TMPDIR" && cat "$ANSIBLE_CONFIG" && ansible-config dump --only-changed; kill -PIPE $$'
    text = run_command(config, ["sh", "-c", script], -signal.SIGPIPE)
    assert "timeout = 7" in text and "ANSIBLE_FORKS) = 3" in text and "ansible.toml) = 7" in text
    assert os.listdir("a") == ["ansible.toml"]


@in_caller
def test_output_can_be_read_while_the_job_runs():
    command = write_playbook(
        {"debug": {"msg": "first"}},
        {"shell": "until [ -e seen ]; do sleep 0.02; done"},
        {"debug": {"msg": "." * 200000}},
    )
    with lateconf.start(lateconf.load(), command, stdout=subprocess.PIPE, text=True) as job:
        assert any("first" in line for line in job.stdout) and not job.done() and is_alive(job.pid)
        raises(TimeoutError, "not ended", job.result, 0.01)
        write_file("seen", "")
        assert job.result(100).returncode == 0 and "PLAY RECAP" in job.result().stdout and not job.cancel()


@in_caller
def test_call_gives_the_result_the_exception_or_the_signal():
    config = lateconf.load()
    assert lateconf.call(config, run_tasks, {"copy": {"content": "x", "dest": "./out"}}) == 0 and os.path.exists("out")
    assert lateconf.call(config, dict, config=1, function=2) == {"config": 1, "function": 2}
    assert lateconf.call(config, bytes, 10**7) == bytes(10**7)
    for error_type, expected_type in ((KeyError, KeyError), (SystemExit, SystemExit), ("ansible", lateconf.JobError)):
        with raises(expected_type, "as requested") as caught:
            lateconf.call(config, raise_error, error_type)
        assert 'raise error_type("as requested")' in str(caught.exception.__cause__)
    raises(lateconf.JobError, "status 3", lateconf.call, config, os._exit, 3)
    raises(TypeError, "pickle|serialize", lateconf.call, config, open, os.devnull)
    job = lateconf.start(config, time.sleep, 100)
    os.kill(job.pid, signal.SIGTERM)
    with raises(lateconf.JobError, "SIGTERM") as caught:
        job.result()
    assert caught.exception.signal == signal.SIGTERM


def create_pipe():
    return multiprocessing.Pipe()


@in_caller
def test_a_connection_is_rejected_by_name_as_an_argument_and_as_a_result():
    connection, _ = multiprocessing.Pipe()
    for arguments in ((print, {"nested": [connection]}), (create_pipe,)):
        raises(
            TypeError,
            "multiprocessing.connection.Connection cannot be passed",
            lateconf.call,
            lateconf.load(),
            *arguments,
        )


@in_caller
def test_what_ansible_read_from_yaml_comes_back_plain():
    from datetime import date, datetime

    text = "[2020-01-02, 2020-01-02 03:04:05, {a: [1, 1.5, b]}, !!binary YQ==]"
    load = "__import__('importlib').import_module('ansible.parsing.dataloader').DataLoader().load(%r)"
    loaded = lateconf.call(lateconf.load(), eval, load % text)
    assert loaded == [date(2020, 1, 2), datetime(2020, 1, 2, 3, 4, 5), {"a": [1, 1.5, "b"]}, b"a"]
    assert list(map(type, loaded)) == [date, datetime, dict, bytes] and "ansible" not in sys.modules


@in_caller
def test_a_call_imports_from_the_jobs_pythonpath_first_but_is_the_callers_function():
    for directory, owner in ((".", "server"), ("lib", "team")):
        write_file(f"{directory}/library.py", f"OWNER = {owner!r}")
        write_file(f"{directory}/entry.py", f"def owners(): return {owner!r}, __import__('library').OWNER")
    write_file("lib/secret.py", "class Result: pass")
    import entry

    config = lateconf.load(cwd=".", environment={**os.environ, "PYTHONPATH": os.path.abspath("lib")})
    assert lateconf.call(config, entry.owners) == ("server", "team")
    assert lateconf.call(lateconf.load(), entry.owners) == ("server", "server")
    raises(lateconf.JobError, "finished.*secret", lateconf.call, config, eval, "__import__('secret').Result()")
    sys.path.append(os.path.abspath("lib"))
    assert lateconf.call(config, entry.owners) == ("server", "team")


@in_caller
def test_without_home_a_tilde_is_the_users_home_directory():
    import pwd

    home = pwd.getpwuid(os.getuid()).pw_dir
    assert str(lateconf.load(environment={}, cwd=".")["DEFAULT_LOCAL_TMP"].location) == f"{home}/.ansible/tmp"
    config = lateconf.load(cwd=".", environment={"ANSIBLE_LOCAL_TEMP": os.path.abspath("base")})
    assert lateconf.call(config, read_constant, "DEFAULT_ROLES_PATH")[0] == f"{home}/.ansible/roles"


def test_a_scripts_own_function_and_class_and_a_file_left_open(ansible, shell):
    code = """
        import collections, lateconf, tempfile
        Pair = collections.namedtuple("Pair", "a b")
        def double(pair):
            global file, scratch
            scratch = tempfile.NamedTemporaryFile(dir=".", prefix="scratch")
            file = open("unclosed", "w")
            file.write("all there")
            return Pair(pair.a * 2, pair.b * 2)
        if __name__ == "__main__" or GUARD_MISSING:
            print(lateconf.call(lateconf.load(), double, Pair(1, 2)))
    """
    assert ansible.run(code.replace("GUARD_MISSING", "False"), hooked=False).stdout == "Pair(a=2, b=4)\n"
    assert (shell.project / "unclosed").read_text() == "all there"
    assert not list(shell.project.glob("scratch*"))
    assert "put that under" in ansible.run(code.replace("GUARD_MISSING", "True"), hooked=False, status=1).stderr


def test_a_script_that_was_started_by_a_relative_path_can_change_its_directory(ansible, shell):
    script = """
        import lateconf, os
        def get_number():
            return 7
        if __name__ == "__main__":
            os.chdir("/")
            print(lateconf.call(lateconf.load(), get_number))
    """
    shell.write("tools/script.py", script)
    assert shell.run(ansible.python, "tools/script.py").stdout == "7\n"


def get_interpreter_options():
    return __debug__, sys.flags.no_user_site, sys.warnoptions


@in_caller
def test_a_call_has_the_callers_interpreter_options():
    code = "import lateconf, test_jobs; print(lateconf.call(lateconf.load(), test_jobs.get_interpreter_options))"
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    output = subprocess.check_output(
        [sys.executable, "-O", "-s", "-Wignore::ResourceWarning", "-c", code], env=variables
    )
    assert output == b"(False, 1, ['ignore::ResourceWarning'])\n"


@in_caller
def test_a_job_has_the_callers_limits_umask_and_allocator_and_needs_no_streams():
    os.close(1)
    assert lateconf.call(lateconf.load(), print, "to nowhere") is None
    resource.setrlimit(resource.RLIMIT_NOFILE, (500, 500))
    os.umask(0o027)
    config = make_config("a", PYTHONMALLOC="malloc")
    assert (
        lateconf.call(config, resource.getrlimit, resource.RLIMIT_NOFILE) == (500, 500)
        and lateconf.call(config, os.umask, 0) == 0o027
    )


@in_caller
def test_a_job_has_the_callers_current_cpu_affinity_and_oom_score():
    config, cpus = lateconf.load(), {min(os.sched_getaffinity(0))}
    server_pid = lateconf.call(config, get_server_pid)
    os.sched_setaffinity(0, cpus)
    Path("/proc/self/oom_score_adj").write_text("777")
    assert lateconf.call(config, os.sched_getaffinity, 0) == cpus
    assert lateconf.call(config, read_file, "/proc/self/oom_score_adj") == "777\n"
    assert lateconf.call(config, get_server_pid) == server_pid


@in_caller
def test_ps_shows_a_jobs_own_command():
    def get_title(pid):
        return subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(pid)], text=True).strip()

    command = write_playbook({"shell": "touch begun; sleep 100"})
    with lateconf.start(lateconf.load(), command) as job:
        wait_for_path("begun")
        assert get_title(job.pid) == " ".join(command)
        assert get_title(get_parent_pid(get_parent_pid(job.pid))) == "lateconf: fork server"
    with lateconf.start(lateconf.load(), time.sleep, 100) as job:
        wait_until(lambda: get_title(job.pid) == "lateconf: call time.sleep")


@in_caller
def test_a_bad_config_raises_in_the_caller():
    command = write_playbook({"command": "touch ran"})
    for settings in ("forks = many", "[ssh_connection]\nretries = many"):
        raises(lateconf.Error, "ansible.cfg:.*whole number", lateconf.start, make_config("a", settings), command)
    raises(lateconf.Error, "whole number", lateconf.run, make_config("a").with_overrides({"forks": "x"}), command)
    assert not os.path.exists("ran")


@mark.slow
@in_caller
def test_edits_hold_from_the_next_load_or_job():
    def write(mark):
        write_file(
            "a/roles/web/tasks/main.yml", f'- debug: {{msg: "role{mark} {{{{ 1 | mine }}}} {{{{ ansible_forks }}}}"}}'
        )
        write_file(
            "a/filters/mine.py", f"class FilterModule:\n def filters(self): return {{'mine': lambda x: 'filter{mark}'}}"
        )
        return make_config("a", f"forks = {mark}\nfilter_plugins = filters\nlog_path = log")

    command = write_playbook({"include_role": {"name": "web"}}, name="a/site.yml")
    first = write(1)
    assert "role1 filter1 1" in run_command(first, command)
    second = write(22)
    os.rename("a/log", "a/log.1")
    assert "role22 filter22 1" in run_command(first, command) and "role22 filter22 22" in run_command(second, command)
    assert "role22" in read_file("a/log")


@mark.since("2.14")
@in_caller
def test_a_collection_that_is_installed_later_and_a_projects_plugin_with_a_built_in_name():
    config = make_config("a", "collections_path = later")
    command = write_playbook({"debug": {"msg": "{{ lookup('my.tools.word') }}"}}, name="a/site.yml")
    run_command(config, command, 2)
    lookup = "from ansible.plugins.lookup import LookupBase\nclass LookupModule(LookupBase):\n def run(self, *a, **k): return ['mine']"
    write_file("a/later/ansible_collections/my/tools/plugins/lookup/word.py", lookup)
    assert "mine" in run_command(config, command)
    write_file("a/lookup_plugins/env.py", lookup)
    assert "mine" in run_command(
        config, write_playbook({"debug": {"msg": "{{ lookup('env', 'X') }}"}}, name="a/site.yml")
    )


@in_caller
def test_what_import_prints_is_printed_by_each_job():
    config = make_config("a", "log_path = /proc/no/log\ntimeout = '7'")
    for _ in range(2):
        text = run_command(config, write_playbook({"debug": {}}))
        assert text.count("not writeable") == text.count("DEFAULT_TIMEOUT") == 1
    assert [
        run_command(make_config("b", "forks = '7'"), write_playbook({"debug": {}})).count("DEFAULT_FORKS")
        for _ in range(2)
    ] == [1, 1]


@in_caller
def test_a_terminal_gets_colour_and_a_pipe_does_not():
    screen, terminal = pty.openpty()
    config, command = make_config("a", TERM="xterm"), write_playbook({"debug": {}})
    assert "\x1b" not in run_command(config, command)
    lateconf.run(config, command, check=True, stdout=terminal)
    assert b"\x1b[0;32mok" in os.read(screen, 10000)


@in_caller
def test_verbosity_reaches_every_module():
    assert "ESTABLISH LOCAL CONNECTION" in run_command(lateconf.load(), [*write_playbook({"raw": "true"}), "-vvv"])


@in_caller
def test_from_threads_and_asyncio():
    configs = [lateconf.load().with_overrides({"forks": number}) for number in range(1, 17)]
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda config: lateconf.call(config, get_server_pid), configs))) == 1

    async def main():
        return await asyncio.gather(*(lateconf.start(config, read_constant, "DEFAULT_FORKS") for config in configs))

    assert asyncio.run(main()) == list(range(1, 17))
