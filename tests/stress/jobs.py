"""jobs.py JOB_COUNT: runs jobs 8 at a time, each in a new project with its own HOME; cancels and kills some of them,
and counts what is wrong or left.
"""

import contextlib
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

import lateconf

MODULE = "#!/usr/bin/python\nfrom ansible.module_utils.basic import AnsibleModule\nAnsibleModule({}).exit_json(word='module%d')\n"
MESSAGE = "{{ (result | default({})).word | default('none') }} {{ ansible_forks }} {{ lookup('config', 'DEFAULT_TIMEOUT') }} {{ lookup('env', 'WORD') }}"


def create_project(root, number):
    project = root / f"project{number}"
    (project / "library").mkdir(parents=True)
    (project / "library/mine.py").write_text(MODULE % number)
    settings = f"forks = {number + 1}\ntimeout = {number + 2}\nlog_path = log\nremote_tmp = {project}/.ansible/tmp"
    (project / "ansible.cfg").write_text(f"[defaults]\n{settings}\n")
    tasks = [{"mine": {}, "register": "result", "tags": "slow"}, {"debug": {"msg": MESSAGE}}]
    variables = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    (project / "site.yml").write_text(
        json.dumps([{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}])
    )
    return project


def list_processes(root):
    """Return the fork servers and all that they started, which have a TMPDIR under `root`."""
    processes = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"TMPDIR={root}/tmp\0".encode() in (process / "environ").read_bytes():
                processes.append(process)
    return processes


def measure_usage(process):
    kibibytes = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 10
    return kibibytes, len(os.listdir(process / "fd"))


def run_job(root, number):
    generator, project = random.Random(number), create_project(root, number)
    has_module, action = generator.random() < 0.4, generator.choice(["cancel", "kill", *["wait"] * 6])
    config = lateconf.load(cwd=project, environment={**os.environ, "HOME": str(project), "WORD": f"job{number}"})
    command = ["ansible-playbook", "-i", "a,", "site.yml", *([] if has_module else ["--skip-tags=slow"])]
    job = lateconf.start(config, command, capture_output=True, text=True)
    if action != "wait":
        time.sleep(generator.random() * (1 if has_module else 0.2))
    if action == "cancel":
        job.cancel()
    elif action == "kill" and job.pid and not job.done():
        with contextlib.suppress(ProcessLookupError):
            os.kill(job.pid, signal.SIGKILL)
    try:
        result = job.result(200)
    except CancelledError:
        return "cancelled" if action == "cancel" else "wrong"
    if action == "kill" and result.returncode == -signal.SIGKILL:
        return "killed"
    expected = f'"{f"module{number}" if has_module else "none"} {number + 1} {number + 2} job{number}"'
    if result.returncode == 0 and expected in result.stdout and expected in (project / "log").read_text():
        return "right"
    print(number, result)
    return "wrong"


def main(job_count):
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(8) as pool:
        root, outcomes = Path(name), Counter()
        (root / "tmp").mkdir()
        os.environ["TMPDIR"] = str(root / "tmp")
        for quarter in range(4):
            outcomes.update(pool.map(lambda number: run_job(root, number), range(quarter, job_count, 4)))
            time.sleep(0.5)
            caller, servers = measure_usage(Path("/proc/self")), list(map(measure_usage, list_processes(root)))
            print(f"after {sum(outcomes.values())}: caller {caller}, servers {servers} (KiB, descriptors)")
        process_count = len(list_processes(root)) - 1  # One fork server serves all jobs.
        files = [
            *root.glob("project*/.ansible/tmp/*"),
            *(path for path in root.glob("tmp/*") if not path.name.startswith("lateconf-cache-")),
        ]
        print(
            f"{dict(outcomes)}: {outcomes['wrong']} wrong, {process_count} processes and {len(files)} files left",
            *files,
        )
        return 1 if outcomes["wrong"] or process_count or files else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
