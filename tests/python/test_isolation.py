"""A job sees nothing of another job."""

import contextlib
import io
import json
import os
import signal
import subprocess

import lateconf
from job_support import (
    BASE,
    build_ssh_variables,
    get_parent_pid,
    get_server_pid,
    get_signal_handler,
    is_alive,
    is_in_memory,
    list_temp_directories,
    make_config,
    read_file,
    read_option,
    run_command,
    run_tasks,
    wait_for_path,
    write_file,
    write_playbook,
)
from subprocess_tests import in_caller, mark


@mark.slow
@in_caller
def test_the_constants_and_the_log():
    for name in "aba":
        run_command(make_config(name, "log_path = log"), write_playbook({"debug": {"msg": "from " + name}}))
    assert [read_file(name + "/log").count("from " + word) for name in "ab" for word in "ab"] == [2, 0, 0, 1]


@mark.slow
@in_caller
def test_modules_filters_and_collections_of_one_name(ansible_version):
    module = (
        "#!/usr/bin/python\nfrom ansible.module_utils.basic import AnsibleModule\nAnsibleModule({}).exit_json(word=%r)"
    )
    collection_module = "my.tools.mine" if ansible_version >= [2, 9] else "mine"
    for name in "aba":
        write_file(name + "/library/mine.py", module % name)
        write_file(name + "/collections/ansible_collections/my/tools/plugins/modules/mine.py", module % name)
        write_file(
            name + "/filter_plugins/mine.py",
            f"class FilterModule:\n def filters(self): return {{'mine': lambda word: word + {name!r}}}",
        )
        tasks = (
            {"mine": {}, "register": "x"},
            {collection_module: {}, "register": "y"},
            {"debug": {"msg": "{{ x.word }}{{ y.word | mine }}"}},
        )
        assert f'"{name * 3}"' in run_command(make_config(name), write_playbook(*tasks, name=name + "/site.yml"))


@in_caller
def test_extra_vars_tags_and_check_mode():
    command = write_playbook(
        {"debug": {"msg": "{{ word | default('none') }} {{ ansible_check_mode }}"}, "tags": "x"},
        {"debug": {"msg": "untagged"}},
    )
    first, second = (
        run_command(make_config("a"), [*command, "-e", "word=a", "-t", "x", "-C"]),
        run_command(make_config("b"), command),
    )
    assert "a True" in first and "untagged" not in first and "none False" in second and "untagged" in second


@in_caller
def test_vault_secrets():
    configs = {}
    for name in "ab":
        write_file(name + "/password", name)
        configs[name] = make_config(name, "vault_password_file = password")
        inline = lateconf.run(
            configs[name],
            ["ansible-vault", "encrypt_string", "--name=word", "secret of " + name],
            capture_output=True,
            text=True,
        )
        write_file(name + ".yml", inline.stdout)
    command = write_playbook({"debug": {"msg": "{{ (word | string)[-1] * 3 }} is its end"}})
    for name, other in ("ab", "ba"):
        assert name * 3 + " is its end" in run_command(configs[name], [*command, "-e", f"@../{name}.yml"])
        assert other * 3 + " is" not in run_command(configs[name], [*command, "-e", f"@../{other}.yml"], 2)


def display_warning():
    from ansible.utils.display import Display

    with contextlib.redirect_stderr(io.StringIO()) as output:
        Display().warning("again")
    return output.getvalue()


def create_task_id():
    from ansible.utils.vars import get_unique_id

    return get_unique_id()


@in_caller
def test_signal_handlers_the_display_and_task_ids():
    for name in "ab":
        assert lateconf.call(make_config(name), get_signal_handler, signal.SIGTERM) == signal.SIG_DFL
        assert lateconf.call(make_config(name), run_tasks, {"debug": {}}) == 0
        assert "again" in lateconf.call(make_config(name), display_warning)
    assert lateconf.call(make_config("a"), create_task_id) != lateconf.call(make_config("b"), create_task_id)


@in_caller
def test_no_variable_of_another_job_is_anywhere_in_the_process():
    def search(config):
        return lateconf.call(config, is_in_memory, b"first-job-onl[y]")

    first, second = make_config("a", "remote_user = first-job-only", TOKEN="first-job-only"), make_config("a")
    assert search(first)
    assert not search(second)
    assert lateconf.call(first, get_server_pid) == lateconf.call(second, get_server_pid)


def list_ssh_masters():
    return subprocess.run(["pgrep", "-f", "^ssh: .*mux"], capture_output=True, text=True).stdout.split()


@mark.slow
@in_caller
def test_ssh_sockets_and_their_masters(sshd):
    variables, config = build_ssh_variables(sshd), lateconf.load().with_overrides({"host_key_checking": False})
    wait = {"raw": f"touch {os.getcwd()}/in; until [ -e {os.getcwd()}/out ]; do sleep 0.05; done"}
    command = [*write_playbook(wait, name="a.yml", variables=variables), "--private-key", "user_key"]
    job = lateconf.start(config, command, capture_output=True)
    wait_for_path("in")
    [master] = [pid for pid in list_ssh_masters() if get_parent_pid(pid) == get_parent_pid(job.pid)]
    intrude = [*write_playbook({"raw": "true"}, variables=variables), "--private-key", "wrong_key"]
    assert "Permission denied" in run_command(config, intrude, 4)
    write_file("out", "")
    assert job.result().returncode == 0 and not is_alive(master)
    assert "Permission denied" in run_command(config, intrude, 4)
    named = make_config("c", "[ssh_connection]\ncontrol_path_dir = /named")
    assert lateconf.call(named, read_option, "connection", "ssh", "control_path_dir") == "/named"


@mark.slow
@in_caller
def test_the_ssh_master_of_a_nested_command_ends_with_its_job(sshd):
    write_file("variables.json", json.dumps(build_ssh_variables(sshd)))
    config = make_config(".", "host_key_checking = false")
    for key, returncode in (("wrong_key", 2), ("user_key", 0), ("wrong_key", 2)):
        task = {"command": f"ansible all -i a, -e @variables.json -m raw -a true --private-key {key}"}
        assert ("Permission denied" in run_command(config, write_playbook(task), returncode)) == (returncode != 0)


def get_control_directories():
    """Return this job's, and that of a job that it starts."""
    arguments = "connection", "ssh", "control_path_dir"
    return read_option(*arguments), lateconf.call(lateconf.load(), read_option, *arguments)


@in_caller
def test_a_nested_job_and_an_unset_option_get_private_ssh_sockets():
    outer, inner = lateconf.call(lateconf.load(), get_control_directories)
    unset = make_config("a", "[ssh_connection]\ncontrol_path_dir = /named").with_overrides(
        {"ssh.control_path_dir": lateconf.UNSET}
    )
    assert os.path.dirname(
        lateconf.call(unset, read_option, "connection", "ssh", "control_path_dir")
    ) == os.path.dirname(outer)
    assert outer != inner and os.path.dirname(outer) == os.path.dirname(inner)


@in_caller
def test_a_killed_local_play_leaves_nothing_in_the_base():
    job = lateconf.start(make_config("a"), write_playbook({"shell": "touch begun; sleep 100"}))
    wait_for_path("begun")
    assert subprocess.check_output(["find", BASE, "-name", "ansible-tmp-*"])
    os.kill(job.pid, signal.SIGKILL)
    assert job.result().returncode == -signal.SIGKILL and list_temp_directories() == []
