"""Files and variables as shells, TOML 1.1 and Kubernetes write them, through the program."""

import subprocess

import pytest

DEFINITIONS = """
    [catalog]
    env_prefix = "APP_"
    files = ["$APP_ROOT/app.toml"]
    [settings]
    PORT = {type = "integer", default = 80, ini = "net.port", env = "APP_PORT"}
    HOST = {type = "string", default = "localhost", ini = "net.host"}
    GREETING = {type = "string", default = "it's ${HOME} \\\\'", ini = "greeting"}
    DATA = {type = "path", default = "/$APP_VOLUME/data", ini = "store.data"}
    SCRATCH = {type = "tmppath", default = "~/tmp"}
    [groups.peers.settings]
    HOST = {type = "string", ini = "host"}
    PORT = {type = "integer", ini = "port"}
"""


@pytest.fixture
def run_app(shell):
    definitions = shell.write("settings.toml", DEFINITIONS)
    shell.env.update(APP_ROOT=str(shell.project), APP_VOLUME="mnt")
    return lambda *arguments, **options: shell.run(shell.program, "--definitions", definitions, *arguments, **options)


def test_env_file_reads_the_output_of_init(shell, run_app):
    shell.write("starter.env", run_app("init", "--format", "env").stdout)
    assert run_app("get", "GREETING", "--env-file", "starter.env").stdout == "it's ${HOME} \\'\n"


def test_run_exports_the_values_that_a_shell_reads(shell, run_app):
    shell.write("a.env", "A='it'\\''s'\\ \"${HOME}\"\nB=${A:-no}\\\n${MISSING:-'x y'}\n")
    script = 'printf "%s|%s" "$A" "$B"'
    expected = shell.run("sh", "-c", f". ./a.env; {script}").stdout
    assert run_app("run", "--env-file", "a.env", "--", "sh", "-c", script).stdout == expected


@pytest.mark.parametrize(("option", "text"), [("--env-file", "APP_PORT=7"), ("-c", "[net]\nport = 7")])
def test_a_named_pipe_is_read(run_app, option, text):
    with subprocess.Popen(["echo", text], stdout=subprocess.PIPE) as writer:
        assert run_app("get", "PORT", option, "/dev/stdin", stdin=writer.stdout).stdout == "7\n"


def test_an_endless_pipe_stops_at_the_size_limit(run_app):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as writer:
        result = run_app("get", "PORT", "--env-file", "/dev/stdin", stdin=writer.stdout, status=1)
    assert "limit of 16 MiB" in result.stderr


def test_a_variable_that_a_path_or_an_env_file_refers_to_counts_as_read(shell, run_app):
    shell.write("a.env", "APP_DOMAIN=example.org\nAPP_NET_HOST=www.${APP_DOMAIN}\n")
    assert "APP_" not in run_app("validate", "--env-file", "a.env").stdout
    shell.write("a.env", "APP_PROT=${APP_PROT:-1}\n")
    assert "APP_PROT" in run_app("validate", "--env-file", "a.env", status=1).stdout


def make_service_links(service):
    return {
        f"{service}_PORT": "tcp://10.0.0.1:80",
        f"{service}_PORT_80_TCP": "tcp://10.0.0.1:80",
        f"{service}_PORT_80_TCP_ADDR": "10.0.0.1",
        f"{service}_PORT_80_TCP_PORT": "80",
        f"{service}_PORT_80_TCP_PROTO": "tcp",
        f"{service}_SERVICE_HOST": "10.0.0.1",
        f"{service}_SERVICE_PORT": "80",
        f"{service}_SERVICE_PORT_HTTP": "80",
    }


def test_kubernetes_service_links_are_named_and_cause_no_warning(run_app):
    links = {**make_service_links("APP"), **make_service_links("APP_DB"), **make_service_links("APP_PEERS_A")}
    report = run_app("validate", env=links, status=1).stdout
    assert "service links" in report
    assert "enableServiceLinks: false" in report
    assert report.endswith("\n1 problem\n")
    run_app("validate", env={**links, "APP_PORT": "8080"})
    assert run_app("get", "peers", env=links).stdout == "[]\n"
    assert "APP_SERVICE_HOST" in run_app("validate", env={"APP_SERVICE_HOST": "a"}, status=1).stdout


RULES = """
    [ini]
    "net.address" = {to = "net.host"}
    "net.service" = {to = "net.port", values = {http = 80}}
    "net.directory" = {to = "store.data"}
    "store.server" = {to = "net.host"}
    "old.server" = {to = "net.host"}
    "peers.*.address" = {to = "peers.*.host"}
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'net = {\n  address = "a, #b", # c\n  service = "http",\n}\n',
            'net = {\n  host = "a, #b", # c\n  port = 80,\n}\n',
        ),
        (
            'net = {\n  directory = "\\x41", # c\n  port = 1\n}\n',
            'net = {\n  port = 1\n}\n\n[store]\ndata = "\\x41" # c\n',
        ),
        (
            'net = { # c\n  port = 1\n}\n[store]\nserver = "a" # d\n',
            'net = { # c\n  host = "a", # d\n  port = 1\n}\n[store]\n',
        ),
        ('old = {\n  server = "a",\n}\n', '#old = {\n#}\n\n[net]\nhost = "a"\n'),
        (
            'peers = [\n  {\n    name = "a",\n    address = "b",\n  },\n]\n',
            'peers = [\n  {\n    name = "a",\n    host = "b",\n  },\n]\n',
        ),
    ],
)
def test_migrate_edits_toml_1_1(shell, run_app, before, after):
    file, rules = shell.write("app.toml", before), shell.write("rules.toml", RULES)
    run_app("migrate", "--write", "--rules", rules)
    assert file.read_text() == after
    run_app("validate", "--rules", rules)
