import json
import re

import jsonschema
import pytest


@pytest.fixture
def run_lateconf(shell):
    def run(*arguments, **options):
        return shell.run(
            shell.program, "--definitions", shell.root / "examples/tutorial/settings.toml", *arguments, **options
        )

    return run


def test_the_commands_work_on_any_definitions(shell, run_lateconf):
    file = shell.write("builder.cfg", "[run]\njobs = 4\n[paths]\nstat = here\n")
    assert (
        run_lateconf("dump", "--only-changed", env={"BUILDER_UPLOAD_TOKEN": "x"}).stdout
        == f"JOBS({file}) = 4\nUPLOAD_TOKEN(env: BUILDER_UPLOAD_TOKEN) = ********\n"
    )
    assert "looks like a typo for BUILDER_JOBS" in run_lateconf("validate", env={"BUILDER_JBOS": "1"}, status=1).stdout
    rules = shell.write("rules.toml", "[ini]\n'paths.stat' = {to = 'paths.state'}")
    run_lateconf("migrate", "--write", "--rules", rules)
    run_lateconf("migrate", "--to", "toml")
    assert run_lateconf("get", "STATE_DIR").stdout == f"{shell.project}/here\n"
    assert run_lateconf("run", "--", "sh", "-c", 'dirname "$BUILDER_SCRATCH"').stdout == f"{shell.project}/here/tmp\n"
    assert "removed 0 of 0" in run_lateconf("sweep").stdout


def test_init_schema_and_markdown_describe_the_definitions(shell, run_lateconf):
    shell.write("builder.toml", run_lateconf("init", "--format", "toml").stdout)
    assert run_lateconf("get", "SCRATCH", env={"BUILDER_STATE_DIR": "/state"}).stdout == "/state/tmp\n"
    run_lateconf("validate")
    validator = jsonschema.Draft7Validator(json.loads(run_lateconf("schema").stdout))
    assert validator.is_valid({"run": {"jobs": 1}})
    assert not validator.is_valid({"run": {"jobs": "1"}})
    assert (
        "## `JOBS`\n\nHow many steps run at once.\n\n- Type: integer\n- Default: `2`\n"
        in run_lateconf("list", "-f", "markdown").stdout
    )


def test_the_tutorial_shows_the_code_that_is_compiled(shell):
    blocks = re.findall(r"```\w+\n(.*?)```", (shell.root / "docs/tutorial.md").read_text(), re.S)
    for file in (*(shell.root / "examples/struct").iterdir(), *(shell.root / "examples/tutorial").iterdir()):
        assert file.read_text() in blocks
    assert (
        shell.run(shell.program.with_name("example_tutorial"), env={"BUILDER_JOBS": "3"}).stdout.count(
            "/.builder/tmp/builder-"
        )
        == 3
    )


def test_no_message_mentions_another_program(shell, run_lateconf):
    shell.write("builder.toml", "[run]\njobs = true\nwhatever = 1\n[other]\na = 1\n[paths]\nstate = false\n")
    output = ""
    for command in (["validate"], ["migrate"], ["dump"], ["dump", "-t", "become"], ["dump", "x"], ["get", "x"]):
        result = run_lateconf(*command, status=None, env={"BUILDER_WHATEVER": "1"})
        output += result.stdout + result.stderr
    assert "JOBS: invalid value true" in output
    assert not re.search("[Aa]nsible|plugin|True|False", output.replace(str(shell.root), ""))


def test_only_values_are_compared_for_an_unknown_reference_program(shell):
    text = (shell.root / "examples/tutorial/settings.toml").read_text()
    settings = shell.write("s.toml", text.replace('name = "builder"', 'name = "builder"\nstands_in_for = "make"'))
    (shell.project / "builder.cfg").write_bytes(b"\xef\xbb\xbf[run]\rjobs = 3 # three\r")
    output = shell.run(shell.program, "--definitions", settings, "validate", status=1).stdout
    assert "read as 3, where make stops with an error" in output
    assert "1 problem" in output


@pytest.fixture
def validate_text(shell):
    """Return a function that validates a TOML text, with a dict of integers and a renamed table."""
    definitions = shell.write(
        "definitions.toml",
        """
        catalog = {name = "app", env_prefix = "APP_", strict = true}
        settings.LIMITS = {type = "dict", elements = "integer", ini = "limits"}
        settings.URL = {type = "string", ini = "api.url"}
        rules.ini.server = {to = "api"}
        """,
    )

    def validate(text, *arguments, **options):
        shell.write("app.toml", text)
        return shell.run(
            shell.program, "--definitions", definitions, "validate", *arguments, status=1, **options
        ).stdout

    return validate


@pytest.mark.parametrize(
    ("text", "expected_line", "expected_excerpt"),
    [
        ("[limits]\na = 1\nb = 'x'", 3, "b = 'x'"),
        ("limits.a = 1\nlimits.b = 'x'", 2, "limits.b = 'x'"),
        ("[limits]\na = 1\n[limits.b]\nc = 1", 3, "[limits.b]"),
        ("[limits]\ntoken = 'hunter2'", 2, "token = ********"),
        ("limits.token = 'hunter2'", 1, "limits.token = ********"),
    ],
)
def test_an_invalid_dict_entry_is_quoted_from_its_own_line(validate_text, text, expected_line, expected_excerpt):
    [finding] = json.loads(validate_text(text, "--format", "json"))
    assert (finding["line"], finding["text"]) == (expected_line, expected_excerpt)


@pytest.mark.parametrize("name", ["api", "server"])
def test_an_array_instead_of_a_table_gets_the_fix_and_severity_of_check(validate_text, name):
    findings = json.loads(validate_text(f"[[{name}]]\nurl = 'u'", "--format", "json"))
    errors = [finding["fix"] for finding in findings if finding["severity"] == "error"]
    assert errors == ["write it as one table, [api]"]


def test_each_unknown_key_on_one_line_is_reported_once(validate_text):
    findings = json.loads(validate_text("api = {colour = 1, flavour = 2}", "--format", "json"))
    assert [finding["message"] for finding in findings] == ["nothing reads [api] colour", "nothing reads [api] flavour"]


def test_the_summary_names_the_command_that_fixes_variables(validate_text):
    output = validate_text("server.url = 'u'", env={"APP_SERVER_URL": "v"})
    assert output.endswith("; `lateconf migrate` fixes 1; `lateconf migrate --env` fixes 1\n")
