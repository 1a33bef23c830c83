"""`run_playbook` and `start_playbook`: inputs from memory, events and results."""

import datetime
import enum
import getpass
import json
import os
import signal
import subprocess
import tracemalloc
from pathlib import Path

import lateconf
from job_support import LOCAL_VARIABLES, build_ssh_variables, make_config, read_file, write_file
from subprocess_tests import in_caller, mark, raises

LOCAL_INVENTORY = {"all": {"hosts": {"a": {}}, "vars": LOCAL_VARIABLES}}
INJECTION = "{{ lookup('pipe', 'touch injected') }}"


def make_play(*tasks, **keywords):
    return [{"hosts": "all", "gather_facts": False, "tasks": list(tasks), **keywords}]


def run_play(*tasks, config=None, **options):
    return lateconf.run_playbook(
        config or lateconf.load(), make_play(*tasks), **{"inventory": LOCAL_INVENTORY, **options}
    )


def list_messages(result):
    assert result.status == "successful", (result.stdout, result.stderr)
    return [
        event.result.get("msg") for event in result.events if event.name == "runner_on_ok" and event.action == "debug"
    ]


@mark.slow
@in_caller
def test_events_cover_the_whole_play_in_order():
    write_file("roles/web/tasks/main.yml", "- {name: In a role, debug: {msg: hello}}")
    write_file("more.yml", "- {debug: {}, when: false}")
    tasks = [
        {"name": "Loop", "assert": {"that": "item"}, "loop": [True, False], "ignore_errors": True},
        {"name": "Retry", "shell": "test -e tried || ! touch tried", "register": "x", "until": "x.rc == 0", "delay": 1},
        {"name": "Copy", "copy": {"content": "new", "dest": "./file"}, "notify": "Restart"},
        {"include_tasks": "more.yml"},
        {"block": [{"name": "Rescued", "fail": {}}], "rescue": [{"meta": "noop"}]},
    ]
    plays = make_play(*tasks, name="Deploy", roles=["web"], handlers=[{"name": "Restart", "debug": {}}])
    write_file("site.yml", json.dumps(plays))
    events = []
    result = lateconf.run_playbook(
        lateconf.load(), "site.yml", inventory=LOCAL_INVENTORY, diff=True, on_event=events.append
    )
    assert (result.status, result.returncode, result.failures, result.events) == ("successful", 0, [], []), (
        result.stderr
    )
    assert [event.counter for event in events] == list(range(1, len(events) + 1))
    summary = [(event.name, event.task) for event in events if event.name != "runner_on_start"]
    expected = [
        ("playbook_on_start", None),
        ("playbook_on_play_start", None),
        ("playbook_on_task_start", "In a role"),
        ("runner_on_ok", "In a role"),
        ("runner_item_on_ok", "Loop"),
        ("runner_item_on_failed", "Loop"),
        ("runner_on_failed", "Loop"),
        ("runner_retry", "Retry"),
        ("runner_on_file_diff", "Copy"),
        ("playbook_on_include", "include_tasks"),
        ("runner_on_skipped", "debug"),
        ("runner_on_failed", "Rescued"),
        ("playbook_on_task_start", "Restart"),
        ("playbook_on_stats", None),
    ]
    assert [item for item in summary if item in expected] == expected
    event = next(event for event in events if event.name == "runner_on_ok")
    assert (event.play, event.role, event.host, event.action, event.result["msg"]) == (
        "Deploy",
        "web",
        "a",
        "debug",
        "hello",
    )
    assert event.task_path.endswith("roles/web/tasks/main.yml:1")
    assert {event.task for event in events if event.is_handler} == {"Restart"}
    assert json.loads(json.dumps([event.to_dict() for event in events]))[-1]["result"] == result.stats
    assert result.stats["a"]["changed"] == 2 and "PLAY RECAP" in result.stdout


@mark.slow
def test_the_host_events_and_the_stats_equal_ansible_runners(shell, free_port):
    shell.write(
        "roles/web/tasks/main.yml",
        "- {name: Loop, debug: {var: item}, loop: [1, 2], changed_when: true, notify: Restart}",
    )
    shell.write("roles/web/handlers/main.yml", "- {name: Restart, debug: {}}")
    tasks = {"name": "Connect", "raw": "true"}, {"name": "Fail", "fail": {}, "when": "inventory_hostname == 'failing'"}
    shell.write("site.yml", json.dumps(make_play(*tasks, roles=["web"])))
    hosts = {name: {"ansible_connection": "local"} for name in ("working", "failing")}
    hosts["unreachable"] = {"ansible_host": "127.0.0.1", "ansible_port": free_port}
    script = f"""
        import json, os, ansible_runner, lateconf
        inventory = {{"all": {{"hosts": {hosts}}}}}
        ours = lateconf.run_playbook(lateconf.load(), "site.yml", inventory=inventory)
        peer = ansible_runner.run(private_data_dir=os.getcwd(), project_dir=os.getcwd(), playbook="site.yml", inventory=inventory, quiet=True)
        print(json.dumps([ours.status, ours.returncode, ours.stats, [[event.host, event.name, event.task] for event in ours.events]]))
        events = [[data.get("host"), event["event"], data.get("handler", "").removeprefix("web : ") or data.get("task")] for event in peer.events for data in [event["event_data"]]]
        print(json.dumps([peer.status, peer.rc, peer.stats, events]))
        print(json.dumps([[event.host, event.task] for event in ours.failures]))
    """
    output = shell.run("python3", shell.write("script.py", script), env={"PYTHONPATH": shell.python_path}).stdout
    (*ours, stats, events), (*peer, peer_stats, peer_events), failures = map(json.loads, output.splitlines()[-3:])
    assert ours == peer == ["failed", 4]
    for host in hosts:
        assert [event for event in events if event[0] == host] == [event for event in peer_events if event[0] == host]
        assert stats[host] == {
            name: peer_stats[name.replace("unreachable", "dark")].get(host, 0) for name in stats[host]
        }
    assert ["working", "runner_on_ok", "Restart"] in events
    assert failures == [["unreachable", "Connect"], ["failing", "Fail"]]


@in_caller
def test_events_arrive_while_the_play_runs_and_a_cancelled_job_has_a_result():
    plays = make_play({"debug": {"msg": "first"}}, {"name": "Sleep", "shell": "sleep 1000"})
    with lateconf.start_playbook(lateconf.load(), plays, inventory=LOCAL_INVENTORY) as job:
        assert any(event.name == "runner_on_ok" for event in job.events()) and not job.done()
        assert next(job.events()).task == "Sleep"
    result = job.result()
    assert (result.status, result.stats) == ("canceled", {}) and "first" in result.stdout
    job = lateconf.start_playbook(make_config("a", PYTHONHASHSEED="1"), plays)
    assert job.cancel() and (job.result().status, job.result().returncode, list(job.events())) == ("canceled", None, [])


@mark.slow
@in_caller
def test_a_timeout_and_a_syntax_error_are_results():
    run_play()
    result = run_play({"debug": {"msg": "first"}}, {"shell": "sleep 1000"}, timeout=5)
    assert result.status == "timeout" and "first" in result.stdout
    assert [event.result["msg"] for event in result.events if event.result] == ["first"]
    write_file("site.yml", "- hosts: all\n  tasks: [{no_such_module: {}}]")
    for playbook, message in (("site.yml", "no_such_module"), ("-missing.yml", "-missing.yml could not be found")):
        result = lateconf.run_playbook(lateconf.load(), playbook, inventory=LOCAL_INVENTORY)
        assert result.status == "failed" and message in result.stderr


@in_caller
def test_an_exception_in_on_event_ends_the_job():
    with raises(ZeroDivisionError, ""):
        run_play({"shell": "sleep 1000"}, on_event=lambda event: event.task and 1 / 0)


@mark.slow
@in_caller
def test_no_event_is_lost_without_a_reader_and_none_is_kept_after_one():
    task = {"debug": {"msg": "{{ 'x' * 20000 }}"}, "loop": list(range(200))}
    job = lateconf.start_playbook(
        lateconf.load(), make_play(task), inventory=LOCAL_INVENTORY, stdout=subprocess.DEVNULL
    )
    assert job.wait(100) == 0
    tracemalloc.start()
    assert [event.result["item"] for event in job.events() if event.name == "runner_item_on_ok"] == list(range(200))
    result = run_play(task, on_event=lambda event: None, stdout=subprocess.DEVNULL)
    retained_bytes, _ = tracemalloc.get_traced_memory()
    assert (result.events, result.stdout) == ([], None) and retained_bytes < 10**6


@in_caller
def test_the_projects_own_callbacks_still_work():
    callback = """from ansible.plugins.callback import CallbackBase
class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, %r, %r
    def v2_runner_on_ok(self, result):
        print(self.CALLBACK_NAME, result._result.pop("msg"))
"""
    write_file("callback_plugins/mine.py", callback % ("stdout", "mine"))
    write_file("callback_plugins/extra.py", callback % ("aggregate", "extra"))
    result = run_play({"debug": {"msg": "hello"}}, config=make_config(".", "stdout_callback = mine"))
    assert (result.stdout, list_messages(result)) == ("mine hello\nextra hello\n", ["hello"])


class Color(str, enum.Enum):
    RED = "red"


@in_caller
def test_a_string_is_data_unless_it_is_a_template():
    variables = {
        "note": INJECTION,
        "nested": [{"note": INJECTION}],
        "left": "{",
        "right": INJECTION[1:],
        "joined": lateconf.Template("{{ left }}{{ right }}"),
    }
    variables.update(
        url=lateconf.Template("https://{{ inventory_hostname }}"),
        values=[1, 1.5, None, True, "1", Path("a"), Color.RED, (2,)],
    )
    inventory = {
        "web": {
            "hosts": {"a": {"host_note": INJECTION}},
            "vars": {**LOCAL_VARIABLES, "group_note": lateconf.Template("{{ host_note }}")},
        }
    }
    names = (
        "note",
        "nested[0].note",
        "joined",
        "host_note",
        "group_note",
        "hostvars.a.host_note",
        "copied",
        "url",
        "values",
        "day.year",
    )
    tasks = [
        {"meta": "refresh_inventory"},
        {"set_fact": {"copied": "{{ note }}"}},
        *({"debug": {"msg": "{{ " + name + " }}"}} for name in names),
    ]
    result = run_play(*tasks, inventory=inventory, extra_vars={**variables, "day": datetime.date(2020, 1, 2)})
    *messages, year = list_messages(result)
    assert messages == [*[INJECTION] * 7, "https://a", [1, 1.5, None, True, "1", "a", "red", [2]]] and int(year) == 2020
    assert not os.path.exists("injected")


@in_caller
def test_a_value_that_cannot_be_sent_raises_with_its_path():
    cycle = {}
    cycle["self"] = cycle
    for options, error_type, message in (
        (
            {"extra_vars": {"users": [{}, {"key": b"hunter2"}]}},
            TypeError,
            r"^extra_vars\['users'\]\[1\]\['key'\] has type bytes",
        ),
        ({"extra_vars": cycle}, ValueError, "contains itself"),
        ({"extra_vars": "a=hunter2"}, TypeError, "extra_vars must be a dict"),
        ({"inventory": {"web": {"hosts": {INJECTION: {}}}}}, ValueError, r"inventory\['web'\]\['hosts'\] has the key"),
        ({"inventory": [{"web": {"hosts": ["a"]}}]}, TypeError, r"inventory\[0\]\['web'\]\['hosts'\] must be a dict"),
        ({"inventory": {"web": {"a": {}}}}, ValueError, r"inventory\['web'\]\['a'\] is not one of a group's keys"),
        ({"vault_passwords": {"prod": 7}}, TypeError, r"vault_passwords\['prod'\] must be a str"),
        ({"ssh_private_key": "/keys/hunter2"}, ValueError, "text of a private key"),
        ({"limit": []}, ValueError, "limit is empty"),
        ({"extravars": {}}, TypeError, "no option 'extravars'"),
    ):
        with raises(error_type, message) as caught:
            run_play(**options)
        assert "hunter2" not in str(caught.exception)


@in_caller
def test_limits_tags_check_mode_and_inventory_paths():
    write_file("hosts", "b ansible_connection=local\nc ansible_connection=local")
    write_file("host_vars/b", "word: from_file")
    tasks = [
        {
            "debug": {"msg": "{{ inventory_hostname }} {{ word | default(tag) }} {{ ansible_check_mode }}"},
            "tags": ["all_three", tag],
            "vars": {"tag": tag},
        }
        for tag in "xyz"
    ]
    result = run_play(
        *tasks, inventory=[LOCAL_INVENTORY, Path("hosts")], limit=["a", "b"], tags=["x", "y"], skip_tags="y", check=True
    )
    assert sorted(list_messages(result)) == ["a x True", "b from_file True"]
    assert run_play(*tasks, config=make_config(".", "inventory = hosts"), inventory=[]).stats == {}


def encrypt_inline(text, vault_id, password):
    write_file("password", password)
    command = ["ansible-vault", "encrypt_string", f"--vault-id={vault_id}@password", f"--name={vault_id}", text]
    output = lateconf.run(lateconf.load(), command, capture_output=True, text=True, check=True).stdout
    os.remove("password")
    return output + "\n"


@in_caller
def test_vault_passwords_by_id_replace_the_prompt():
    write_file("group_vars/all.yml", encrypt_inline("one", "dev", "hunter2") + encrypt_inline("two", "prod", "hunter3"))
    task = {"debug": {"msg": "{{ (dev | string)[:2] }} {{ (prod | string)[:2] }}"}}
    config = make_config(".", "ask_vault_pass = true\nask_pass = true")
    result = run_play(
        task, config=config, vault_passwords={"dev": "hunter2\n", "prod": "hunter3"}, connection_password="unused"
    )
    assert list_messages(result) == ["on tw"]
    assert run_play(task, vault_passwords={"dev": "wrong"}).status == "failed"


def decrypt_with_loader(text):
    from ansible.parsing.dataloader import DataLoader
    from ansible.parsing.vault import VaultSecret

    loader = DataLoader()
    loader.set_vault_secrets([("dev", VaultSecret(b"hunter2"))])
    return str(loader.load(text)["dev"])


@in_caller
def test_a_loaders_secrets_decrypt_inline_values_in_a_call():
    assert lateconf.call(lateconf.load(), decrypt_with_loader, encrypt_inline("one", "dev", "hunter2")) == "one"


FAKE_SUDO = """#!/bin/sh
while [ "$1" != -p ]; do shift; done
printf %s "$2" >&2
read -r password
printf %s "$password" >PROJECT/become-password
shift 4
exec "$@"
"""
# Prints the arguments and the environment of each process between this one and the one whose id is $1.
DUMP_ANCESTORS = """pid=$$
while [ "$pid" -gt 1 ] && [ "$pid" != "$1" ]; do
    cat "/proc/$pid/cmdline" "/proc/$pid/environ"
    pid=$(sed -n 's/^PPid:\\s*//p' "/proc/$pid/status")
done
"""


@in_caller
def test_secrets_are_in_no_event_output_argument_or_variable():
    password = 'hun"ter2 ' + INJECTION
    write_file("sudo", FAKE_SUDO.replace("PROJECT", os.getcwd()), 0o755)
    write_file("dump-ancestors", DUMP_ANCESTORS)
    variables = {
        "ansible_become_exe": os.path.abspath("sudo"),
        "ansible_become_user": "nobody",
        "ansible_ssh_pass": "from-variable",
    }
    tasks = [
        {"raw": "cat become-password", "become": True},
        {"debug": {"msg": ["{{ ansible_ssh_pass }}", {"a": "vault-password"}]}, "name": "vault-password"},
        {"debug": {"msg": "hidden {{ item }}"}, "loop": ["hidden-item"], "no_log": True},
        {"raw": f"sh dump-ancestors {os.getpid()} >visible"},
    ]
    options = {
        "become_password": password,
        "connection_password": "hunter3",
        "vault_passwords": {"default": "vault-password"},
    }
    result = run_play(*tasks, extra_vars=variables, **options)
    assert list_messages(result) == [["********", {"a": "********"}], None]
    assert read_file("become-password") == password and not os.path.exists("injected")
    reported = json.dumps([event.to_dict() for event in result.events]) + repr([result, result.events]) + result.stdout
    visible = Path("visible").read_bytes().decode(errors="replace")
    assert "ansible-playbook" in visible
    for secret in ("ter2 ", "hunter3", "vault-password", "from-variable", "hidden-item"):
        assert secret not in reported and secret not in visible


@mark.slow
@in_caller
def test_a_key_from_memory_logs_in_and_is_in_no_file(sshd):
    inventory = {"all": {"hosts": {"a": build_ssh_variables(sshd)}}}
    key, wrong_key = read_file("user_key"), read_file("wrong_key")
    os.remove("user_key")
    config = make_config(".", "host_key_checking = false\nprivate_key_file = wrong_key")
    assert [
        event.name
        for event in run_play({"raw": "true"}, config=config, inventory=inventory, ssh_private_key=wrong_key).failures
    ] == ["runner_on_unreachable"]
    plays = make_play(
        {"raw": "whoami"},
        {"debug": {"msg": "{{ lookup('pipe', 'cat ' ~ ansible_private_key_file).splitlines() }}"}},
        {"raw": "sleep 5"},
    )
    job = lateconf.start_playbook(config, plays, inventory=inventory, ssh_private_key=key.strip().replace("\n", "\r\n"))
    results = (event.result for event in job.events() if event.name == "runner_on_ok")
    assert next(results)["stdout"].strip() == getpass.getuser()
    key_line = key.splitlines()[3]
    assert key_line not in str(next(results))
    os.kill(job.pid, signal.SIGKILL)
    assert (job.result().status, job.result().returncode) == ("failed", -signal.SIGKILL)
    directories = [".", os.environ["HOME"], os.environ["TMPDIR"]]
    assert subprocess.run(["grep", "-rlF", "-D", "skip", key_line, *directories], capture_output=True).stdout == b""


@mark.slow
def test_the_asyncio_example_limits_concurrency_and_cancels(ansible, shell):
    example = shell.root / "examples/async_service.py"
    assert len(example.read_text().splitlines()) <= 40
    shell.write("quick.yml", json.dumps(make_play({"name": "Quick", "debug": {}})))
    shell.write("slow.yml", json.dumps(make_play({"name": "Begun", "debug": {}}, {"raw": "sleep 1000"})))
    with shell.start(ansible.python, example, "quick.yml", "slow.yml", "slow.yml", "quick.yml") as service:
        lines = (line for line in service.stdout if "runner_on_ok" in line)
        assert sorted(next(lines).split()[-1] for _ in range(3)) == ["Begun", "Begun", "Quick"]
        service.send_signal(signal.SIGINT)
        statuses = [line.split()[-1] for line in service.stdout.read().splitlines()[-4:]]
    assert statuses == ["successful", "canceled", "canceled", "canceled"]
    assert shell.directories() == []
