"""The programs that were written for an earlier release, and the files that it wrote, work with this tree."""

import re
import subprocess

import pytest

RELEASE_COMMITS = {"0.1.0": "583e04f", "0.2.0": "4552388"}
EXAMPLES_PROJECT = """
cmake_minimum_required(VERSION 4.4)
project(examples CXX)
find_package(lateconf REQUIRED)
find_package(Catch2 REQUIRED)
foreach(name executor unit_test)
  add_executable(${{name}} {examples}/${{name}}.cpp)
  target_link_libraries(${{name}} PRIVATE lateconf::lateconf Catch2::Catch2WithMain)
endforeach()
add_subdirectory({examples}/tutorial tutorial)
"""
RUNNER_PROJECT = """
cmake_minimum_required(VERSION 4.4)
project(runner CXX)
find_package(lateconf REQUIRED core)
find_package(CLI11 REQUIRED)
add_executable(runner {examples}/runner/main.cpp)
target_link_libraries(runner PRIVATE lateconf::core CLI11::CLI11)
lateconf_add_settings(runner DEFINITIONS {examples}/runner/settings.toml NAMESPACE runner)
"""
ANSIBLE_CONFIG = """
[defaults]
hostfile = hosts
forks = 20 # many
roles_path = roles:~/roles
[ssh_connection]
scp_if_ssh = True
[galaxy]
server_list = hub
[galaxy_server.hub]
url = https://hub.invalid/
"""
RUNNER_CONFIG = """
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
# Its decorator returns the function itself, so that a task runs without a broker.
FAKE_CELERY = """
class Celery:
    def __init__(self, name, **options): pass
    def task(self, **options): return lambda function: function
"""
since_0_2_0 = pytest.mark.parametrize("release_tree", list(RELEASE_COMMITS)[1:], indirect=True)


@pytest.fixture(params=RELEASE_COMMITS)
def release_tree(request, shell):
    """Return the source tree of a release. Its path is fixed, so that a second run has nothing to build."""
    if shell.run("git", "-C", shell.root, "rev-parse", "--is-shallow-repository").stdout == "true\n":
        pytest.skip(f"a shallow clone lacks release {request.param}")
    tree = shell.build / request.param
    if not (tree / "CMakeLists.txt").exists():
        tree.mkdir(exist_ok=True)
        shell.run("git", "-C", shell.root, "archive", "-o", shell.home / "release.tar", RELEASE_COMMITS[request.param])
        shell.run("tar", "-xf", shell.home / "release.tar", "-C", tree)
    return tree


@pytest.fixture
def old_program(shell, release_tree):
    """Return the path of the release's own `lateconf` program."""
    shell.run("cmake", "-S", release_tree, "-B", release_tree / "build", "-DCMAKE_BUILD_TYPE=None")
    shell.run("cmake", "--build", release_tree / "build", "--target", "lateconf_program", timeout=900)
    return release_tree / "build/bin/lateconf"


def build_with_this_tree(shell, project, release_tree):
    shell.run("cmake", "--install", shell.build / "release", "--prefix", shell.home / "prefix")
    shell.write("CMakeLists.txt", project.format(examples=release_tree / "examples"))
    shell.run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={shell.home}/prefix")
    shell.run("cmake", "--build", "build", timeout=900)


def assert_same_output(shell, old_program, *arguments, contains):
    expected, actual = (shell.run(program, *arguments).stdout for program in (old_program, shell.program))
    assert actual == expected
    assert contains in actual


def test_the_tutorial_and_the_examples_build_and_run(shell, release_tree):
    build_with_this_tree(shell, EXAMPLES_PROJECT, release_tree)
    assert shell.run("build/executor").stdout.count("ran with") == 6
    assert "All tests passed" in shell.run("build/unit_test").stdout
    shell.write("builder.toml", "[run]\njobs = 3\n[other_tool]\njobs = 1\n")
    tutorial = shell.run("build/tutorial/builder")
    assert (tutorial.stdout.count("works in"), tutorial.stderr.count("\n")) == (3, 2)
    assert re.search(r"warning: .*\[other_tool\] jobs", tutorial.stderr)
    server = shell.run(
        "/usr/bin/python3", release_tree / "examples/job_server.py", 2, env={"PYTHONPATH": str(shell.package)}
    )
    assert "2 of 2 jobs succeeded" in server.stdout


@since_0_2_0
def test_the_runner_example_builds_and_reloads(shell, release_tree):
    build_with_this_tree(shell, RUNNER_PROJECT, release_tree)
    shell.write("runner.toml", RUNNER_CONFIG)
    shell.write("token", "hunter2\n")
    with shell.start("build/runner", "--check-interval", "1h") as daemon:
        try:
            assert daemon.stdout.readline().startswith("alpha runs alpine for https://a.invalid")
            shell.write("new", RUNNER_CONFIG.replace("alpine", "fedora")).rename(shell.project / "runner.toml")
            assert (
                next(line for line in daemon.stdout if line.startswith("changed")) == "changed: runners.alpha.IMAGE\n"
            )
        finally:
            daemon.kill()


@since_0_2_0
def test_the_task_of_the_teams_example_runs(shell, release_tree):
    shell.write("celery.py", FAKE_CELERY)
    environment = {"BROKER_URL": "", "PYTHONPATH": f"{shell.package}:{release_tree}/examples/teams"}
    output = shell.run("/usr/bin/python3", "-c", "import server; print(server.deploy('red'))", env=environment).stdout
    assert re.search("ok=[1-9].*failed=0", output)


def test_stored_ansible_configs_give_the_same_values(shell, old_program):
    embedded = "--ansible", "none"
    shell.write("ansible.cfg", ANSIBLE_CONFIG)
    shell.run(old_program, *embedded, "migrate", "--write")
    assert_same_output(shell, old_program, *embedded, "dump", "-t", "all", contains="/ansible.cfg) = scp")
    shell.run(old_program, *embedded, "migrate", "--to", "toml")
    assert_same_output(shell, old_program, *embedded, "dump", "-t", "all", contains="/ansible.toml) = scp")


def test_stored_definitions_configs_and_rules_give_the_same_results(shell, release_tree, old_program):
    definitions = "--definitions", release_tree / "examples/tutorial/settings.toml"
    shell.write("builder.toml", shell.run(old_program, *definitions, "init", "--format", "toml").stdout)
    assert_same_output(shell, old_program, *definitions, "dump", contains="/builder.toml) = 2")
    toml_blocks = re.findall(r"```toml\n(.*?)```", (release_tree / "docs/migration.md").read_text(), re.S)
    rules = shell.write("rules.toml", toml_blocks[-1])
    shell.write("builder.toml", "[run]\nworkers = 7\nretries = 1\n[metrics]\nport = 1\n")
    assert_same_output(shell, old_program, *definitions, "migrate", "--rules", rules, contains="+jobs = 7")


@since_0_2_0
def test_stored_groups_and_env_files_give_the_same_values(shell, release_tree, old_program):
    definitions = "--definitions", release_tree / "examples/runner/settings.toml"
    dump = *definitions, "dump", "--format", "json", "--show-secrets"
    shell.write("runner.toml", RUNNER_CONFIG)
    shell.write("token", "hunter2\n")
    assert_same_output(shell, old_program, *dump, contains="hunter2")
    shell.run(old_program, *definitions, "migrate", "--to", "ini", "-c", "runner.toml")
    (shell.project / "runner.toml").unlink()
    assert_same_output(shell, old_program, *dump, "-c", "runner.cfg", contains="alpine")
    for output_format, name in (("toml", "runner.toml"), ("env", ".env")):
        shell.write(name, shell.run(old_program, *definitions, "init", "--format", output_format).stdout)
        assert_same_output(shell, old_program, *dump, contains=f"/{name}")


def test_a_sweep_removes_only_the_directory_of_a_dead_process(shell, release_tree, old_program):
    definitions = "--definitions", release_tree / "examples/tutorial/settings.toml"
    run_script = old_program, *definitions, "run", "--", "sh", "-c"
    with shell.start(*run_script, "echo started; read line", stdin=subprocess.PIPE) as live_process:
        assert live_process.stdout.readline() == "started\n"
        shell.run(*run_script, "kill -9 $PPID", status=-9)
        assert "removed 1 of 2" in shell.run(shell.program, *definitions, "sweep").stdout
    assert list((shell.home / ".builder/tmp").iterdir()) == []
