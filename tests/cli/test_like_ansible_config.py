"""Compares the output with that of the real ansible-config. docs/command-line.md lists the deliberate differences."""

import configparser
import json
import random
import re
import shlex

import pytest
import yaml

CONFIG = """
[defaults]
forks = 9
roles_path = a:~/b
timeout = 30
[ssh_connection]
pipelining = yes
[galaxy]
server_list = hub, bare
[galaxy_server.hub]
url = https://hub.invalid/
token = hunter2
"""
SELECTIONS = [
    "",
    "--only-changed",
    "-t all",
    "-t all --only-changed",
    "-t connection ssh local",
    "-t cache --only-changed",
]


def strip_tmp_name(text):
    return re.sub(r"/ansible-local-\w+", "", text)


def run_both_programs(ansible, command):
    expected = ansible.config(*command.split()).stdout
    return ansible.lateconf(*command.split(), "--show-secrets").stdout, strip_tmp_name(expected)


@pytest.fixture
def config_files(shell):
    shell.write("ansible.cfg", CONFIG)
    shell.write("other.ini", CONFIG.replace("9", "2"))


@pytest.mark.since("2.20")
@pytest.mark.parametrize(
    "command",
    [f"dump {selection}" for selection in SELECTIONS] + ["dump -v", "view", "view -c other.ini"],
)
@pytest.mark.until("2.20")
def test_text_is_the_same(ansible, config_files, command):
    actual, expected = run_both_programs(ansible, command)
    assert actual == expected


@pytest.mark.parametrize("command", ["dump", "dump --only-changed", "list", "dump -t all --format json"])
def test_as_ansible_config_the_output_matches_the_installed_release(ansible, shell, config_files, command):
    if "-t" in command and ansible.version < (2, 14):
        pytest.skip("this release has no -t")
    link = shell.home / "ansible-config"
    link.symlink_to(shell.program)
    actual, expected = (
        shell.run(link, *command.split(), "--show-secrets").stdout,
        ansible.config(*command.split()).stdout,
    )
    if command == "list":
        actual, expected = (
            yaml.load(re.sub(r"description: .* Galaxy server.*", "", text), yaml.CSafeLoader)
            for text in (actual, expected)
        )
    assert actual == (expected if command == "list" else strip_tmp_name(expected))


@pytest.mark.since("2.20")
def test_a_named_file_gives_the_same_settings(ansible, config_files):
    # With -c, stock prints its Galaxy servers without their options.
    actual, expected = (
        text.partition("GALAXY_SERVERS:")[0] for text in run_both_programs(ansible, "dump -c other.ini")
    )
    assert "other.ini) = 2" in actual
    assert actual == expected


@pytest.mark.since("2.20")
@pytest.mark.parametrize("output_format", ["json", "yaml"])
@pytest.mark.parametrize(
    "command", ["dump", "dump -t all", "dump -t shell --only-changed", "list", "list -t all", "list -t become sudo"]
)
@pytest.mark.until("2.20")
def test_data_is_the_same(ansible, config_files, command, output_format):
    def parse_output(text):
        data = json.loads(text) if output_format == "json" else yaml.load(text, yaml.CSafeLoader)
        for server in data.get("GALAXY_SERVERS", {}).values() if isinstance(data, dict) else ():
            for option in server.values():
                del option["description"]
        return data

    actual, expected = run_both_programs(ansible, f"{command} --format {output_format}")
    assert parse_output(actual) == parse_output(expected)


@pytest.mark.since("2.20")
@pytest.mark.until("2.20")
def test_the_embedded_catalog_matches_the_installed_one(ansible, shell, config_files):
    def get_schema_and_dump(*source):
        def strip_descriptions(node):
            if isinstance(node, dict):
                return {
                    key: strip_descriptions(value) for key, value in node.items() if key not in ("description", "title")
                }
            return node

        return strip_descriptions(json.loads(ansible.lateconf("schema", *source).stdout)), ansible.lateconf(
            "dump", "-t", "all", *source
        ).stdout

    assert get_schema_and_dump("--ansible", "none") == get_schema_and_dump()


@pytest.mark.since("2.20")
@pytest.mark.parametrize(
    ("output_format", "pattern"), [("ini", r"^;(\w+)="), ("env", r"^#(\w+)="), ("vars", r"^#(\w+):")]
)
def test_init_offers_the_same_names(ansible, output_format, pattern):
    actual, expected = (
        set(re.findall(pattern, text, re.M))
        for text in run_both_programs(ansible, f"init --disabled -t all --format {output_format}")
    )
    assert len(expected) > 80
    assert expected ^ actual <= {"NO_COLOR", "ANSIBLE_NOCOLOR", "ansible_interpreter_python_fallback"}


@pytest.mark.since("2.14")
@pytest.mark.parametrize("output_format", ["ini", "toml", "env"])
@pytest.mark.until("2.20")
def test_the_output_of_init_loads_in_stock_and_changes_no_value(ansible, shell, output_format):
    def strip_origins(text):
        return re.sub(r"^CONFIG_FILE.*|^DEFAULT_LOCAL_TMP.*|^(\w+)\(.*?\) =", r"\1", text, flags=re.M).translate(
            str.maketrans("()", "[]")
        )

    before = ansible.config("dump", "-t", "all").stdout
    text = ansible.lateconf("init", "-t", "all", "--format", output_format).stdout
    assert re.search(r"^(ANSIBLE_)?forks ?= ?5$", text, re.M | re.I)
    env = dict(word.split("=", 1) for word in shlex.split(text, comments=True)) if output_format == "env" else {}
    shell.write({"ini": "ansible.cfg", "toml": "ansible.toml", "env": "unused"}[output_format], text)
    after = ansible.lateconf("run", "--", "ansible-config", "dump", "-t", "all", env=env)
    assert after.stderr == ""
    assert strip_origins(after.stdout) == strip_origins(before)
    assert (
        yaml.safe_load(ansible.lateconf("init", "-t", "all", "--format", "vars").stdout)["ansible_ssh_executable"]
        == "ssh"
    )


@pytest.mark.since("2.20")
@pytest.mark.parametrize(
    ("output_format", "text", "env", "status"),
    [
        ("ini", "forks = 1", {"ANSIBLE_ZZZ": "1"}, 0),
        ("ini", "zzz = 1", {}, 1),
        ("env", "zzz = 1", {}, 0),
        ("env", "", {"ANSIBLE_ZZZ": "1"}, 1),
    ],
)
def test_validate_has_the_same_exit_status(ansible, shell, output_format, text, env, status):
    shell.write("ansible.cfg", f"[defaults]\n{text}\n")
    actual, expected = (
        run("validate", "-t", "all", "-f", output_format, env=env, status=status)
        for run in (ansible.lateconf, ansible.config)
    )
    assert status == 1 or actual.stdout == expected.stdout


def generate_value(generator, definition):
    type_name = definition.get("type")
    paths = ["a", "./a/../b/", "~/x", "$HOME/y", "${UNSET}/z", "/abs//p", "{{CWD}}/w", "é f"]
    if definition.get("choices"):
        return generator.choice(list(definition["choices"]))
    if type_name in ("bool", "boolean"):
        return generator.choice(["True", "no", "ON", "0", "y", "f"])
    if type_name in ("int", "integer", "float"):
        return generator.choice(["0", "+7", "1_000", "012"] + ["2.5", "1e-7"] * (type_name == "float"))
    if type_name in ("path", "pathlist", "pathspec"):
        return ("," if type_name == "pathlist" else ":").join(generator.sample(paths, 1 if type_name == "path" else 3))
    return generator.choice(["word", "a, b ,c", "%% %(x)s", "it's", "a=b:c", "a;b#c", "日本"])


@pytest.mark.since("2.14")
@pytest.mark.parametrize("seed", range(6))
def test_generated_files_and_environments_read_the_same(ansible, shell, seed):
    # These settings change the behaviour of ansible-config itself.
    excluded_names = re.compile(
        "DEBUG|VERBOS|LOG_|COLOR|PAGER|LOCAL_TMP|HOME|GALAXY_SERVER_LIST|PLUGIN_FILTERS|COW|JINJA2_EXT|^_|SSH_AGENT"
    )
    generator, sections, env = random.Random(seed), {}, {}
    for name, definition in json.loads(ansible.lateconf("list", "-f", "json").stdout).items():
        if excluded_names.search(name) or definition.get("type") == "dict":
            continue
        for source in definition.get("ini", ()):
            if generator.random() < 0.5:
                key = generator.choice([str.lower, str.upper])(source["key"])
                line = key + generator.choice(["=", " = ", ": ", "\t=\n   "]) + generate_value(generator, definition)
                entry = (
                    re.sub(r"\n +", "", line)
                    if "path" in definition.get("type", "") or definition.get("choices")
                    else line
                )
                sections.setdefault(source["section"], {})[key.lower()] = entry + generator.choice(
                    ["", " ; note", "\n\n# note", "  "]
                )
        env.update(
            {
                source["name"]: generate_value(generator, definition)
                for source in definition.get("env", ())
                if generator.random() < 0.2
            }
        )
    line_ending = generator.choice(["\n", "\r\n"])
    text = "".join(f"[{name}]\n" + "\n".join(lines.values()) + "\n" for name, lines in sections.items())
    (shell.project / "ansible.cfg").write_bytes(text.replace("\n", line_ending).encode())
    assert configparser.ConfigParser(interpolation=None).read(shell.project / "ansible.cfg")

    def dump_settings(run):
        text = (
            strip_tmp_name(run("dump", env=env).stdout)
            .partition("\nGALAXY_SERVERS:")[0]
            .translate(str.maketrans("()", "[]"))
        )
        return [setting for setting in re.split(r"\n(?=\w+\[)", text.rstrip("\n")) if not setting.startswith("_")]

    assert dump_settings(ansible.lateconf) == dump_settings(ansible.config)


@pytest.mark.slow
def test_ansible_lint_and_ansible_compat_work_with_lateconf_as_ansible_config(shell):
    shell.write("ansible.cfg", "[defaults]\nroles_path = my_roles\nforks = 9\n")
    shell.write("my_roles/web/tasks/main.yml", "- shell: echo hi\n")
    shell.write("site.yml", "- hosts: all\n  roles: [web]\n")
    links = shell.home / "bin"
    links.mkdir()
    (links / "ansible-config").symlink_to(shell.program)
    script = "from ansible_compat.config import AnsibleConfig as A; print({k: v for k, v in A().data.items() if k[0] != '_' and 'TMP' not in k})"

    def run_tools(path):
        lint = shell.run(
            "ansible-lint", "--offline", "-p", "--nocolor", "site.yml", status=2, env={"PATH": path}
        ).stdout
        return lint, shell.run("/usr/bin/python3", "-c", script, env={"PATH": path}).stdout.replace("(", "[").replace(
            ")", "]"
        )

    expected = run_tools("/usr/bin:/bin")
    assert "my_roles/web/tasks/main.yml" in expected[0]
    assert "'DEFAULT_FORKS': 9" in expected[1]
    assert run_tools(f"{links}:/usr/bin:/bin") == expected
    assert shell.run("ansible-config", "--version", env={"PATH": f"{links}:/usr/bin"}).stdout.startswith("lateconf")
