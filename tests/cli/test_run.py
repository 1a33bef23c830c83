import fcntl
import os
import pty
import signal
import termios
import time

import pytest

WAIT = "touch $LATECONF_TMPDIR/ready; while [ -e $LATECONF_TMPDIR/ready ]; do sleep 0.02; done"


def start_and_wait_until_ready(shell, script, **options):
    process = shell.start(shell.program, "run", "--", "sh", "-c", script, **options)
    shell.wait_for(lambda: list(shell.base.glob("*/ready")))
    return process


def test_the_command_gets_a_private_directory_and_its_arguments_unchanged(shell):
    script = (
        'stat -c %a "$LATECONF_TMPDIR"; dirname "$ANSIBLE_LOCAL_TEMP"; echo "$@"; touch "$LATECONF_TMPDIR/x"; exit 7'
    )
    result = shell.lateconf("run", "--", "sh", "-c", script, "-", "[a,b]", "--help", "--", status=7)
    assert result.stdout == f"700\n{shell.base}\n[a,b] --help --\n"
    assert shell.directories() == []


def test_failures_have_their_own_statuses(shell):
    assert "No such file" in shell.lateconf("run", "--", "no-such-program", status=127).stderr
    shell.lateconf("run", "--", shell.write("plain", ""), status=126)
    assert "put -- before" in shell.lateconf("run", "true", status=2).stderr
    shell.write("ansible.cfg", "[defaults]\nlocal_tmp = plain\n")
    assert "ansible.cfg:2: error: DEFAULT_LOCAL_TMP" in shell.lateconf("run", "--", "true", status=125).stderr
    assert shell.directories() == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT])
@pytest.mark.parametrize("trapped", [True, False])
def test_signals_are_forwarded_and_run_ends_as_the_command_did(shell, number, trapped):
    script = f"ulimit -c 0; trap '{'exit 9' if trapped else '-'}' {int(number)}; {WAIT}"
    process = start_and_wait_until_ready(shell, script, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    process.send_signal(number)
    assert process.wait(30) == (9 if trapped else -number)
    assert shell.directories() == []


def test_the_terminal_serves_prompts_and_one_ctrl_c_is_one_signal(shell):
    def set_controlling_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        fcntl.ioctl(0, termios.TIOCSCTTY)

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"typed\n")
    script = f"read answer </dev/tty; echo $answer; trap 'echo interrupted' INT; {WAIT}"
    process = start_and_wait_until_ready(
        shell, script, stdin=terminal, start_new_session=True, preexec_fn=set_controlling_terminal
    )
    os.write(keyboard, b"\x03")
    assert [process.stdout.readline(), process.stdout.readline()] == ["typed\n", "interrupted\n"]
    (shell.directories()[0] / "ready").unlink()
    assert process.communicate(timeout=30)[0] == ""


def test_the_directory_stays_protected_if_only_lateconf_is_killed(shell):
    process = start_and_wait_until_ready(shell, f"exec 3>&- 4>&- 5>&-; {WAIT}")
    process.kill()
    process.wait()
    assert shell.lateconf("sweep").stdout.startswith("live ")
    (shell.directories()[0] / "ready").unlink()
    process.communicate(timeout=30)
    shell.wait_for(lambda: "would remove 1 of 1" in shell.lateconf("sweep", "--dry-run").stdout)
    assert shell.lateconf("sweep").stdout.split()[0] == "dead"
    assert shell.directories() == []


def test_an_unsafe_base_gets_a_warning(shell):
    shell.base.mkdir(parents=True)
    shell.base.chmod(0o777)
    assert "world-writable and not sticky" in shell.lateconf("run", "--", "true").stderr


def test_legacy_directories_are_removed_only_on_request(shell):
    old = shell.base / "ansible-local-123abcdefgh"
    old.mkdir(parents=True)
    os.utime(old, (0, time.time() - 3 * 86400))
    assert shell.lateconf("sweep").stdout.split()[3:5] == ["3d", "left"]
    shell.lateconf("sweep", "--legacy", status=2)
    shell.lateconf("sweep", "--legacy", "--older-than", "2", status=2)
    shell.lateconf("sweep", "--legacy", "--older-than", "1w")
    assert old.exists()
    shell.lateconf("sweep", "--legacy", "--older-than", "2d")
    assert not old.exists()


COUNT_SIGNALS = """
import os, signal, sys
number = int(sys.argv[1])
signal.pthread_sigmask(signal.SIG_BLOCK, [number])
print("ready", flush=True)
count = 0
while signal.sigtimedwait([number], 0.5 if count else 30):
    count += 1
print(count)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGQUIT])
@pytest.mark.parametrize("senders", [[os.kill], [os.killpg], [os.kill, os.killpg]], ids=["process", "group", "timeout"])
def test_one_signal_sent_is_one_received(shell, number, senders):
    command = shell.program, "run", "--", "python3", "-c", COUNT_SIGNALS, int(number)
    process = shell.start(*command, start_new_session=True)
    assert process.stdout.readline() == "ready\n"
    for send in senders:
        send(process.pid, number)
    assert (process.communicate(timeout=60)[0], process.returncode) == ("1\n", 0)
    assert list(shell.project.iterdir()) == shell.directories() == []


@pytest.mark.traced
def test_the_first_sweep_delays_neither_the_command_nor_a_signal(shell):
    dead = shell.base / ("ansible-local-" + "a" * 26)
    for number in range(100):
        (dead / str(number)).mkdir(parents=True)
    delay_removal = "strace", "-f", "-o", os.devnull, "-e", "inject=unlinkat:delay_enter=100000"
    script = f"test -d {dead} && kill $PPID && exec sleep 30"
    shell.run(*delay_removal, shell.program, "run", "--", "sh", "-c", script, status=-signal.SIGTERM)
    assert shell.directories() == [dead]
    shell.lateconf("run", "--", "true")
    assert shell.directories() == []


def test_a_kept_directory_and_another_run_outlive_an_enclosing_run(shell):
    keep = "import lateconf; print(lateconf.TmpFactory(lateconf.load()['DEFAULT_LOCAL_TMP']).create().keep())"
    kept = shell.lateconf("run", "--", "python3", "-c", keep, env={"PYTHONPATH": shell.build / "release/python"}).stdout
    shell.lateconf("sweep")
    assert os.path.isdir(kept.strip())
    inner = f"{shell.program} run -- sh -c '{WAIT}' >/dev/null 2>&1 &"
    shell.lateconf("run", "--", "sh", "-c", f"{inner} until [ -e {shell.base}/*/ready ]; do sleep 0.02; done")
    [ready] = shell.base.glob("*/ready")
    ready.unlink()
    shell.wait_for(lambda: not ready.parent.exists())
