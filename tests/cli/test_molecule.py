"""`validate` checks the sections that Molecule writes to its own `ansible.cfg`."""

import json

import pytest


def list_findings(shell):
    findings = json.loads(shell.lateconf("validate", ".", "--format", "json", status=None).stdout)
    return [(finding["line"], finding["severity"], finding["cause"]) for finding in findings]


@pytest.mark.parametrize("name", ["molecule/default/molecule.yml", ".config/molecule/config.yml"])
@pytest.mark.parametrize(("parent", "key"), [("provisioner", "config_options"), ("ansible", "cfg")])
def test_each_option_is_reported_at_its_line(shell, name, parent, key):
    shell.write(
        name,
        f"""
        {parent}:
          {key}:
            defaults:
              callback_whitelist: timer
              forks: many
              timeout: ${{SECONDS:-10}}
              host_key_checking: false
              vault_password_file: /created/later
              # lateconf: ignore
              hostfile: hosts
            ssh_connection: {{retries: 3, pipelinig: true}}
            diff:
          env:
            ANSIBLE_TIMOUT: 1
        """,
    )
    assert list_findings(shell) == [
        (4, "warning", "renamed"),
        (5, "error", "bad-value"),
        (11, "warning", "typo"),
        (14, "warning", "typo"),
    ]


def test_invalid_yaml_is_a_notice_and_its_variables_are_still_checked(shell):
    shell.write("molecule/default/molecule.yml", "a: [${B}]\nenv:\n  ANSIBLE_TIMOUT: 1\n")
    assert list_findings(shell) == [(1, "notice", "syntax"), (3, "warning", "typo")]
