"""The commands and the Python package on a config in the shape of GitLab Runner's."""

import json
import pickle

import jsonschema
import pytest
import tomllib

DEFINITIONS = """
[catalog]
name = "gitlab"
env_prefix = "GITLAB_"
format = "toml"
interpolate = true
strict = true
files = ["runner.conf"]

[settings]
CONCURRENT = {type = "integer", default = 1, min = 1, ini = "concurrent"}
CHECK_INTERVAL = {type = "duration", unit = "s", default = "3s", ini = "check_interval"}
SESSION_TIMEOUT = {type = "duration", unit = "s", default = "30m", ini = "session_server.session_timeout"}

[groups.runners.settings]
URL = {type = "string", required = true, ini = "url"}
TOKEN = {type = "string", required = true, ini = "token"}
TOKEN_OBTAINED_AT = {type = "string", ini = "token_obtained_at"}
EXECUTOR = {type = "string", required = true, choices = ["shell", "docker", "kubernetes"], ini = "executor"}
ENVIRONMENT = {type = "list", elements = "string", default = [], ini = "environment"}
FEATURE_FLAGS = {type = "dict", elements = "boolean", default = {}, ini = "feature_flags"}
CACHE_TYPE = {type = "string", choices = ["s3", "gcs"], ini = "cache.Type"}
BUCKET = {type = "string", required_with = "S3_SECRET_KEY", ini = "cache.s3.BucketName"}
S3_SECRET_KEY = {type = "string", secret = true, ini = "cache.s3.SecretKey"}
IMAGE = {type = "string", default = "debian", ini = "docker.image"}
SYSCTLS = {type = "dict", elements = "string", ini = "docker.sysctls"}

[groups.runners.groups.services]
section = "docker.services"
named = false
settings.NAME = {type = "string", default = "{{ IMAGE }}", ini = "name"}
settings.ALIAS = {type = "string", ini = "alias"}
settings.COMMAND = {type = "list", elements = "string", default = [], ini = "command"}

[groups.runners.groups.volumes]
section = "kubernetes.volumes.empty_dir"
settings.MOUNT_PATH = {type = "path", required = true, ini = "mount_path"}
"""

CONFIG = """concurrent = "${JOBS:-4}"
check_interval = 0

[session_server]
  session_timeout = 1800

[[runners]]
  name = "docker-1.example.org"
  url = "https://${GITLAB_HOST}/"
  token = "${RUNNER_TOKEN}"
  token_obtained_at = 2026-05-01T09:30:00Z
  executor = "docker"
  environment = ["GIT_DEPTH=1", "REF=$${BRANCH}"]
  [runners.feature_flags]
    FF_NETWORK_PER_BUILD = true
  [runners.cache]
    Type = "s3"
    [runners.cache.s3]
      BucketName = "runner-cache"
      SecretKey = "s3-hunter2"
  [runners.docker]
    image = "ruby:3.4"
    [runners.docker.sysctls]
      "net.ipv4.ip_forward" = "1"
    [[runners.docker.services]]
      name = "mysql:8"
      alias = "db"
      command = ["mysqld", "--init=${DB_PASSWORD}"]
    [[runners.docker.services]]
      alias = "app"

[[runners]]
  name = "k8s"
  url = "https://${GITLAB_HOST}/"
  token = "glrt-hunter2"
  executor = "kubernetes"
  [[runners.kubernetes.volumes.empty_dir]]
    name = "certs"
    mount_path = "/certs/client"
"""
VARIABLES = {"GITLAB_HOST": "git.invalid", "RUNNER_TOKEN": "glrt-hunter2", "DB_PASSWORD": "db-hunter2"}
SERVICES = "runners.docker-1.example.org.services"


@pytest.fixture
def run_lateconf(shell):
    definitions = shell.write("definitions.toml", DEFINITIONS)
    shell.write("runner.conf", CONFIG)

    def run(*arguments, **options):
        return shell.run(shell.program, "--definitions", definitions, *arguments, env=VARIABLES, **options).stdout

    return run


def test_get_list_and_explain_reach_nested_members(shell, run_lateconf):
    assert run_lateconf("get", SERVICES) == "['0', '1']\n"
    assert run_lateconf("get", f"{SERVICES}.0.name") == "mysql:8\n"
    assert run_lateconf("get", "runners.k8s.kubernetes.volumes.empty_dir.certs.mount_path") == "/certs/client\n"
    assert f"{SERVICES}.1.ALIAS\n" in run_lateconf("list", "-f", "names")
    assert "runners.*.services.*" in json.loads(run_lateconf("list", "-f", "json"))["runners"]
    assert f"IMAGE = ruby:3.4 ({shell.project}/runner.conf:22)" in run_lateconf("explain", f"{SERVICES}.1.name")
    assert "  expands      ${GITLAB_HOST}\n" in run_lateconf("explain", "runners.k8s.url")


def test_no_command_prints_an_interpolated_secret(run_lateconf):
    dump = run_lateconf("dump")
    assert f"\n{SERVICES}.0\n" in dump
    assert "REF=${BRANCH}" in dump
    assert "hunter2" not in dump + run_lateconf("explain", f"{SERVICES}.0.command")
    assert run_lateconf("get", f"{SERVICES}.0.command") == "********\n"
    assert "--init=db-hunter2" in run_lateconf("get", f"{SERVICES}.0.command", "--show-secrets")


def test_validate_reports_each_error_with_its_line_and_path(shell, run_lateconf):
    run_lateconf("validate")
    shell.write("runner.conf", CONFIG.replace('alias = "db"', "alais = 7").replace("BUILD = true", "BUILD = 2"))
    report = run_lateconf("validate", status=1)
    assert "runner.conf:27: error: [runners.docker-1.example.org.docker.services.0] alais" in report
    assert "runner.conf:15: error: runners.docker-1.example.org.FEATURE_FLAGS: key 'FF_NETWORK_PER_BUILD'" in report


def test_migrate_corrects_a_key_of_an_unnamed_item(shell, run_lateconf):
    file = shell.write("runner.conf", CONFIG.replace('alias = "app"', 'alais = "app"'))
    run_lateconf("migrate", "--write", "--guess")
    assert file.read_text() == CONFIG


def test_the_schema_validates_nested_items(run_lateconf):
    validator = jsonschema.Draft7Validator(json.loads(run_lateconf("schema")))
    text = CONFIG.replace("2026-05-01T09:30:00Z", '""')
    validator.validate(tomllib.loads(text))
    assert not validator.is_valid(tomllib.loads(text.replace('alias = "db"', "alias = 7")))


@pytest.mark.traced
def test_python_settings_nest_and_survive_pickling(shell, run_lateconf):
    import lateconf  # The sanitizers' build of it loads only with their runtime.

    assert run_lateconf("get", "concurrent") == "4\n"
    config = lateconf.load(shell.project / "definitions.toml", environment=VARIABLES, cwd=shell.project)
    config = config.with_overrides({f"{SERVICES}.1.alias": "web"})
    settings = config.settings()
    docker, kubernetes = settings.runners.values()
    assert [(service.name, service.alias) for service in docker.services] == [("mysql:8", "db"), ("ruby:3.4", "web")]
    assert docker.sysctls == {"net.ipv4.ip_forward": "1"}
    assert kubernetes.volumes["certs"].mount_path == "/certs/client"
    assert config.explain("runners.k8s.url").variables == ["GITLAB_HOST"]
    assert "hunter2" not in repr(config.explain(f"{SERVICES}.0.command"))
    assert pickle.loads(pickle.dumps(config)).settings() == settings
