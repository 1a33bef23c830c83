"""Prints the seconds that ansible-runner takes for each input line: a JSON directory, playbook and variables.

Its event handler returns False, so that it writes no event to disk.
"""

import json
import sys
import time

import ansible_runner

for line in sys.stdin:
    directory, playbook, variables = json.loads(line)
    start = time.perf_counter()
    result = ansible_runner.run(
        private_data_dir=directory,
        project_dir=directory,
        playbook=playbook,
        cmdline="-i localhost,",
        envvars=variables,
        quiet=True,
        event_handler=lambda event: False,
        suppress_env_files=True,
    )
    assert result.rc == 0, result.stdout.read()
    print(time.perf_counter() - start, flush=True)
