"""`run_config_command`, through the programs in tests/commands."""

import json
import os
import re
import signal
import subprocess

import jsonschema
import pytest
import tomllib

COMMANDS = ["validate", "migrate", "explain", "get", "dump", "init", "schema"]
CONFIG = """
concurrent = 2
[cache]
url = "https://me:hunter2@cache.invalid/"
[runners.alpha]
token = "hunter2"
limit = 2
"""


@pytest.fixture(params=["c++", "python"])
def host(request, shell):
    """Return the command line of the program, up to its own arguments."""
    shell.write("runner.toml", CONFIG)
    if request.param == "c++":
        return [shell.program.with_name("config_command_host")]
    shell.env["PYTHONPATH"] = shell.python_path
    return ["/usr/bin/python3", shell.root / "tests/commands/host.py"]


@pytest.fixture
def run_config(shell, host):
    return lambda *arguments, **options: shell.run(*host, "config", *arguments, **options)


def test_the_help_names_the_program_and_has_nothing_of_ansible_or_lateconf(run_config):
    overview = run_config("--help").stdout
    assert "Usage: runner config [OPTIONS]" in overview
    assert re.findall(r"^  ([a-z]+)  ", overview, re.M) == COMMANDS
    for command in COMMANDS:
        text = run_config(command, "--help").stdout
        assert f"Usage: runner config {command} " in text
        assert f"Examples:\n  runner config {command}" in text
        assert re.findall("(?i)ansible|lateconf|plugin|yaml|--definitions|--type", overview + text) == []


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("", "see `runner config --help`"),
        ("valdate", "did you mean validate?"),
        ("sweep", "see `runner config --help`"),
        ("get", "see `runner config get --help`"),
        ("dump --ansible none", "see `runner config dump --help`"),
        ("dump --format yaml", "yaml is not one of display, json"),
    ],
)
def test_a_usage_error_has_status_2(run_config, command_line, expected):
    assert expected in run_config(*command_line.split(), status=2).stderr


def test_a_program_that_passes_its_own_argv_is_named_by_its_executable(shell, host):
    assert f"Usage: {host[-1].name} get " in shell.run(*host, "get", "--help").stdout


def test_get_explain_and_dump_read_the_layers(shell, run_config):
    file = shell.project / "runner.toml"
    assert run_config("get", "runners.alpha.limit").stdout == "2\n"
    explanation = run_config("explain", "concurrent", env={"RUNNER_CONCURRENT": "3"}).stdout
    assert explanation.startswith("CONCURRENT = 3\n")
    assert f"overrides    {file}:1 concurrent = 2" in explanation
    assert f"CONCURRENT({file}) = 2\n" in run_config("dump", "--only-changed").stdout
    assert run_config("get", "concurrent", "-c", shell.write("other.toml", "concurrent = 5")).stdout == "5\n"
    assert run_config("get", "concurrent", "--env-file", shell.write("a.env", "RUNNER_CONCURRENT=6")).stdout == "6\n"
    assert "did you mean CONCURRENT?" in run_config("get", "concurent", status=1).stderr


def test_the_output_of_init_is_valid_and_matches_the_schema(shell, run_config):
    text = run_config("init").stdout
    shell.write("runner.toml", text)
    run_config("validate")
    schema = jsonschema.Draft7Validator(json.loads(run_config("schema").stdout))
    schema.validate(tomllib.loads(text))
    assert not schema.is_valid({"concurrent": 0})


@pytest.mark.parametrize("arguments", [[], ["runner.toml"], ["."], ["-"]])
def test_validate_applies_both_kinds_of_check(shell, run_config, arguments):
    def validate(status):
        with open(shell.project / "runner.toml") as file:
            return run_config("validate", *arguments, stdin=file, status=status).stdout

    assert validate(0) == "All configurations seem valid!\n"
    shell.write("runner.toml", 'log_level = "trace"' + CONFIG.replace("limit = 2", "limit = 3"))
    output = validate(1)
    assert "runner.toml:1: warning: LOG_LEVEL: trace fills the disk" in output
    assert "runner.toml:7: error: runners.alpha.LIMIT: exceeds CONCURRENT" in output


def test_validate_reports_an_invalid_value_that_a_check_reads(run_config):
    output = run_config("validate", env={"RUNNER_CONCURRENT": "many"}, status=1).stdout
    assert "env: RUNNER_CONCURRENT: error: CONCURRENT" in output
    assert output.endswith("\n1 problem\n")


def test_an_exception_in_a_check_propagates(run_config):
    assert run_config("validate", env={"RUNNER_LOG_LEVEL": "throw"}, status=3).stdout == "caught: the check has a bug\n"


def test_validate_suggests_the_programs_migrate_command_and_that_fixes_the_file(shell, run_config):
    file = shell.write("runner.toml", CONFIG.replace("concurrent", "concurent"))
    assert "`runner config migrate --guess` has a guess for 1" in run_config("validate", status=1).stdout
    assert "title=runner config (typo)" in run_config("validate", "--format", "github", status=1).stdout
    run_config("migrate", "--guess", "--write")
    assert file.read_text() == CONFIG.lstrip()


def test_a_converted_file_names_the_programs_command_and_can_be_refreshed(shell, run_config):
    for _ in range(2):
        run_config("migrate", "--to", "ini", "-c", "runner.toml")
    assert (shell.project / "runner.cfg").read_text().startswith("# Generated by `runner config migrate --to ini`")


@pytest.mark.parametrize(
    "command_line",
    ["dump", "dump -f json", "get runners.alpha.token", "explain cache.url", "validate", "migrate --guess"],
)
def test_secrets_are_masked_without_show_secrets(shell, run_config, command_line):
    shell.write("runner.toml", CONFIG + '[runners.beta]\ntoken = "a"\n[runners.gamma]\ntokn = "hunter2"\n')
    result = run_config(*command_line.split(), status=None)
    assert "********" in result.stdout
    assert "hunter2" not in result.stdout + result.stderr
    assert "hunter2" in run_config(*command_line.split(), "--show-secrets", status=None).stdout


@pytest.mark.parametrize(
    ("command_line", "status"), [("get concurrent", 0), ("--help", 0), ("get nothing", 1), ("nothing", 2)]
)
def test_the_call_returns_and_its_output_is_ordered_with_the_hosts(run_config, command_line, status):
    options = {"stderr": subprocess.STDOUT, "status": status}
    expected = run_config(*command_line.split(), **options).stdout
    actual = run_config(*command_line.split(), env={"PRINT_MARKERS": "1"}, **options).stdout
    assert actual == f"before\n{expected}after {status}\n"


def test_bytes_that_are_not_utf8_are_printed_unchanged(run_config):
    environment = {"RUNNER_LOG_LEVEL": os.fsdecode(b"\xff"), "PYTHONIOENCODING": "utf-8:strict"}
    assert os.fsencode(run_config("get", "log_level", env=environment).stdout) == b"\xff\n"


def test_a_closed_pipe_gives_status_141_if_the_host_ignores_sigpipe(shell):
    reader, writer = os.pipe()
    os.close(reader)
    command = shell.program.with_name("config_command_host"), "config", "dump"
    result = shell.run(
        *command, stdout=writer, status=141, preexec_fn=lambda: signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    )
    os.close(writer)
    assert result.stderr == ""
