"""The runner example's definitions, through the program and through the example itself."""

import json
import os
import re
import signal

import jsonschema
import pytest
import tomllib

CONFIG = """
concurrent = 4
[cache]
max_size = "1GiB"
[[runners]]
name = "alpha"
url = "https://a.invalid"
token_file = "token"
[runners.docker]
image = "alpine"
"""


@pytest.fixture
def run_lateconf(shell):
    shell.write("runner.toml", CONFIG)
    shell.write("token", "hunter2\n")
    definitions = shell.root / "examples/runner/settings.toml"
    return lambda *arguments, **options: shell.run(shell.program, "--definitions", definitions, *arguments, **options)


def read_until(stream, expected):
    for line in stream:
        if expected in line:
            return line
    pytest.fail(f"the stream ended before a line with {expected!r}")


def test_the_daemon_reads_every_layer_and_reloads(shell, run_lateconf):
    shell.write(shell.home / ".config/runner/runner.toml", '[runners.beta]\nurl = "https://b.invalid"\n')
    shell.write(".env", "RUNNER_RUNNERS_BETA_TOKEN=abc\n")
    daemon = shell.program.with_name("example_runner")
    assert "--concurrent INTEGER" in shell.run(daemon, "--help").stdout
    assert "cli: concurrent: error: CONCURRENT" in shell.run(daemon, "--concurrent=0", status=1).stderr
    with shell.start(daemon, "--log-level", "info", "--log-level=debug", "--check-interval", "1h") as process:
        try:
            directory = read_until(process.stdout, "alpha ran alpine").split('"')[1]
            assert directory.startswith(f"{shell.home}/.cache/runner/")
            assert "7 bytes" in process.stdout.readline()
            shell.write("runner.toml", CONFIG.replace("token_file", "limit = 5\ntoken_file"))
            assert "runner.toml:7: error: runners.alpha.LIMIT" in read_until(process.stderr, "more than CONCURRENT")
            assert not os.path.exists(directory)
            shell.write("new", CONFIG.replace("alpine", "fedora")).rename(shell.project / "runner.toml")
            assert read_until(process.stdout, "changed") == "changed: runners.alpha.IMAGE\n"
            read_until(process.stdout, "alpha ran fedora")
        finally:
            process.kill()
    assert len((shell.root / "examples/runner/main.cpp").read_text().splitlines()) <= 60


NESTED_CONFIG = """concurrent = 4
[[runners]]
name = "ci"
url = "https://ci.invalid"
token = "hunter2"
limit = 2
script = 'echo "$IMAGE" >"$LATECONF_TMPDIR/image" && cat "$LATECONF_TMPDIR/image"'
[[runners.docker.services]]
image = "redis"
[[runners.docker.services]]
image = "mysql"
alias = "db"
port = 3306
"""


def run_one_round(shell, *arguments):
    """Return the five lines of the example's first round without the job's directory, and its warnings."""
    with shell.start(shell.program.with_name("example_runner"), *arguments) as process:
        try:
            lines = [re.sub(' in ".*"', "", process.stdout.readline().strip()) for _ in range(5)]
        finally:
            process.kill()
        return lines, process.stderr.read()


def test_the_example_reads_three_levels_and_runs_its_jobs(shell):
    shell.write("runner.toml", NESTED_CONFIG)
    lines, warnings = run_one_round(shell, "--log-level=debug")
    assert (lines[:2], warnings) == (["debian", "ci ran debian: exited with code 0"], "")
    assert lines[3:] == ["service service-0", "service db"]


def test_the_example_runs_a_file_of_its_first_version_and_migrates_it(shell):
    runner = shell.program.with_name("example_runner")
    old_text = NESTED_CONFIG.replace(".docker.", ".container.") + '[runners.container]\nimage = "alpine"  # small\n'
    path = shell.write("runner.toml", 'poll_seconds = 90  # slowly\nlog_level = "verbose"\n' + old_text)
    lines, warnings = run_one_round(shell)
    assert (lines[0], lines[-1]) == ("alpine", "service db")
    assert "runner.toml:1: warning" in warnings and "`runner config migrate --write`" in warnings
    assert shell.run(runner, "config", "get", "check_interval").stdout == "1m30s\n"

    shell.run(runner, "config", "migrate", "--check", status=1)
    shell.run(runner, "config", "migrate", "--write")
    new_text = NESTED_CONFIG + '[runners.docker]\nimage = "alpine"  # small\n'
    assert path.read_text() == 'check_interval = "90s"  # slowly\nlog_level = "debug"\n' + new_text
    assert run_one_round(shell) == (lines, "")
    shell.run(runner, "config", "migrate", "--check")
    shell.run(runner, "config", "validate")


@pytest.mark.parametrize(
    ("old_text", "new_text", "line", "expected"),
    [
        ("concurrent", "concurent", 1, ["concurent", "concurrent?"]),
        ("concurrent = 4", "concurrent = 'many'", 1, ["CONCURRENT"]),
        ("limit", "limt", 6, ["runners.ci", "limt", "limit?"]),
        ("limit = 2", "limit = []", 6, ["runners.ci.LIMIT"]),
        ('url = "https://ci.invalid"', "", 2, ["runners.ci.URL", "required"]),
        ("alias", "alais", 12, ["runners.ci.docker.services.1", "alais", "alias?"]),
        ("port = 3306", "port = 'sql'", 13, ["runners.ci.services.1.PORT"]),
        ('image = "mysql"', "", 10, ["runners.ci.services.1.IMAGE", "required"]),
    ],
)
def test_the_example_reports_the_line_and_the_path_at_each_depth(shell, old_text, new_text, line, expected):
    shell.write("runner.toml", NESTED_CONFIG.replace(old_text, new_text))
    message = shell.run(shell.program.with_name("example_runner"), status=1).stderr
    assert f"runner.toml:{line}: error" in message
    assert [text for text in expected if text not in message] == [], message


def test_migrate_fails_while_an_edit_is_left_to_the_user(shell, run_lateconf):
    shell.write(".env", "RUNNER_POLL_SECONDS=5\nDELAY=${RUNNER_POLL_SECONDS}\n")
    errors = run_lateconf("migrate", "--check", status=1).stderr
    assert ".env:1" in errors and "by hand" in errors and "Nothing to change" not in errors


def test_validate_quotes_a_header_without_its_comment(shell, run_lateconf):
    shell.write("runner.toml", "[[cache]]  # token = hunter2\nmax_size = '1GiB'\n")
    output = run_lateconf("validate", status=1).stdout
    assert "| [[cache]]\n" in output and "hunter2" not in output


def test_get_explain_and_dump_name_a_members_setting(run_lateconf):
    assert run_lateconf("get", "runners").stdout == "['alpha']\n"
    for name in ("runners.alpha.docker.image", "runners.alpha.IMAGE", "RUNNER_RUNNERS_ALPHA_DOCKER_IMAGE"):
        assert run_lateconf("get", name).stdout == "alpine\n"
    assert run_lateconf("get", "runners.alpha.token", "--show-secrets").stdout == "hunter2\n"
    explanation = (
        run_lateconf("explain", "runners.alpha.token").stdout + run_lateconf("explain", "check_interval").stdout
    )
    for expected in (
        "runner.toml:7 [runners.alpha] token_file",
        "RUNNER_RUNNERS_ALPHA_TOKEN_FILE",
        "from 10ms to 1d",
        "--check-interval",
    ):
        assert expected in explanation
    dump = run_lateconf("dump", "-f", "json").stdout
    assert "hunter2" not in explanation + dump + run_lateconf("dump").stdout + run_lateconf("list").stdout
    assert {"name": "LIMIT", "origin": "default", "value": 4} in json.loads(dump)[-1]["runners"]["alpha"]
    assert "URL" in json.loads(run_lateconf("list", "-f", "json").stdout)["runners"]["runners.*"]
    assert "runners.alpha.URL\n" in run_lateconf("list", "-f", "names").stdout


@pytest.mark.parametrize(("output_format", "name"), [("toml", "runner.toml"), ("ini", "runner.cfg"), ("env", ".env")])
def test_the_output_of_init_changes_no_value(shell, run_lateconf, output_format, name):
    def dump_values(*arguments):
        return [row.get("value") for row in json.loads(run_lateconf("dump", "-f", "json", *arguments).stdout)]

    (shell.project / "runner.toml").unlink()
    before, text = dump_values(), run_lateconf("init", "-f", output_format).stdout
    shell.write(name, text)
    config_option = () if output_format == "env" else ("-c", name)
    assert (dump_values(*config_option), run_lateconf("validate", *config_option).stdout) == (
        before,
        "All configurations seem valid!\n",
    )
    assert "NAME" in text
    assert run_lateconf("init").stdout == run_lateconf("init", "-f", "toml").stdout


def test_the_schema_accepts_both_forms_of_a_group_and_rejects_invalid_values(run_lateconf):
    schema = jsonschema.Draft7Validator(json.loads(run_lateconf("schema").stdout))
    for valid_text in (CONFIG, "[runners.a]\nlimit = 2", "check_interval = '1h30m'"):
        schema.validate(tomllib.loads(valid_text))
    for invalid_text in (
        "concurrent = 65",
        "check_interval = 5",
        "check_interval = '5'",
        "[runners.a]\nlimit = 0",
        "[[runners]]\nurl = 'u'",
    ):
        assert not schema.is_valid(tomllib.loads(invalid_text))


def test_validate_and_migrate_handle_members_and_top_level_keys(shell, run_lateconf):
    rules = shell.write(
        "rules.toml", '[ini]\nworkers = {to = "concurrent"}\n"runners.*.address" = {to = "runners.*.url"}\n'
    )
    path = shell.write(
        "runner.toml", '[cache]\nlog_level = "debug"\n[[runners]]\nname = "a"\naddress = "u"\ntokn = "hunter2"\n'
    )
    shell.write(shell.home / ".config/runner/runner.toml", "workers = 2\n")
    extra = shell.write("extra.env", "RUNNER_CONCURRENT=many\n")
    text = run_lateconf("validate", "--rules", rules, "--env-file", extra, status=1).stdout
    for expected in (
        "runner.toml:2: error",
        "runners.a.URL: this setting is required",
        "extra.env:1: error: CONCURRENT",
    ):
        assert expected in text
    assert "hunter2" not in text + run_lateconf("migrate", "--rules", rules).stdout
    run_lateconf("migrate", "--write", "--guess", "--rules", rules)
    assert path.read_text() == 'log_level = "debug"\n[cache]\n[[runners]]\nname = "a"\nurl = "u"\ntoken = "hunter2"\n'
    assert (run_lateconf("validate").stdout, run_lateconf("get", "concurrent").stdout) == (
        "All configurations seem valid!\n",
        "2\n",
    )


def test_conversion_to_ini_and_back_preserves_the_values(shell, run_lateconf):
    def dump_values(name):
        return json.loads(run_lateconf("dump", "-f", "json", "--show-secrets", "-c", name).stdout.replace(name, "FILE"))

    before = dump_values("runner.toml")
    assert "lists its files by name" in run_lateconf("migrate", "--to", "ini", status=1).stderr
    run_lateconf("migrate", "--to", "ini", "-c", "runner.toml")
    (shell.project / "runner.toml").unlink()
    assert dump_values("runner.cfg") == before
    run_lateconf("migrate", "--to", "toml", "-c", "runner.cfg")
    assert dump_values("runner.toml") == before


def test_validate_reports_the_diagnostics_of_check_and_accepts_a_partial_layer(shell, run_lateconf):
    shell.write("runner.toml", CONFIG.replace("token_file", 'token = "a"\ntoken_file'))
    shell.write(".env", "RUNNER_CONFIG=other.toml\n")
    text = run_lateconf("validate", status=1, env={"RUNNER_LABELS": '{"password": "hunter2"}'}).stdout
    assert ("token_file is ignored" in text, "cannot choose" in text, "hunter2" in text) == (True, True, False)
    shell.write("conf.d/a.toml", "[runners.b]\nlimit = 0\n")
    assert run_lateconf("validate", "conf.d", status=1).stdout.endswith("\n1 problem\n")


def test_a_quoted_part_of_a_key_may_contain_dots(shell):
    table = 'plugins."io.cri"'
    text = f"[catalog]\nenv_prefix = 'A_'\n[settings.IMAGE]\ndefault = 'a'\nini = '{table}.\"the.image\"'\n"
    command = (
        shell.program,
        "--definitions",
        shell.write("s.toml", f"{text}[groups.g]\nsection = '{table}.\"run.times\"'\nsettings.T.ini = 't'"),
    )
    assert tomllib.loads(shell.run(*command, "init").stdout) == {"plugins": {"io.cri": {"the.image": "a"}}}
    shell.write("a.toml", f'[{table}]\n"the.image" = "b"\n[{table}."run.times"."*"]\nt = "c"\n')
    assert [shell.run(*command, "-c", "a.toml", "get", name).stdout for name in ("IMAGE", "g.*.t")] == ["b\n", "c\n"]
    shell.run(*command, "-c", "a.toml", "validate")


def test_run_exports_the_variables_of_an_env_file(shell, run_lateconf):
    shell.write("a.env", "A=1\nB=2\n")
    assert run_lateconf("run", "--env-file", "a.env", "--", "sh", "-c", "echo $A$B", env={"B": "3"}).stdout == "13\n"


def test_watch_prints_each_change(shell, run_lateconf):
    with shell.start(shell.program, "watch", "--definitions", shell.root / "examples/runner/settings.toml") as process:
        try:
            read_until(process.stderr, "Watching")
            shell.write("token", "hunter3\n")
            assert process.stdout.readline().endswith("runner.toml:7) = ********\n")
            shell.write("runner.toml", "concurrent = 0\n")
            read_until(process.stderr, "the last valid config stays")
            shell.write("runner.toml", CONFIG.replace("alpha", "beta"))
            assert [process.stdout.readline() for _ in range(2)] == ["runners.beta is new\n", "runners.alpha is gone\n"]
        finally:
            process.send_signal(signal.SIGTERM)
