"""`validate` and `migrate` on files, directorys and standard input."""

import json
import subprocess

import pytest
import yaml

OLD = "[defaults]\nhostfile = hosts\n"
NEW = "[defaults]\ninventory = hosts\n"


def find_problems(shell, *paths, **options):
    result = shell.lateconf("validate", "--format", "json", *paths, status=None, **options)
    assert result.stdout, result.stderr
    return [
        (finding["file"][len(str(shell.project)) + 1 :], finding["line"], finding["cause"])
        for finding in json.loads(result.stdout)
        if finding["severity"] != "notice"
    ]


def get_files(findings):
    return [file for file, _, _ in findings]


def test_a_directory_means_each_config_that_git_does_not_ignore(shell):
    configs = [
        "a/ansible.cfg",
        "ansible.cfg",
        "b/.ansible.cfg",
        "ci/ansible-test.cfg",
        "nested/ansible.cfg",
        "é [x]/ansible.cfg",
    ]
    for name in [*configs, ".tox/ansible.cfg", "nested/skip/ansible.cfg", "deleted/ansible.cfg"]:
        shell.write(name, OLD)
    shell.write("setup.cfg", "[metadata]\nname = x\n")
    shell.write("ansible-ks.cfg", "lang en_US\n")
    shell.write("haproxy.cfg", "[defaults]\ntimeout = 1\nmode = http\nbalance = first\n")
    shell.write("prod.cfg", "[defaults]\nforks = 1\nhostfile = hosts\n")
    (shell.project / "loop").symlink_to(".")
    assert len(find_problems(shell, ".")) == len(configs) + 4

    shell.write(".gitignore", ".tox\n")
    shell.write("nested/.gitignore", "skip\n")
    for directory in (".", "nested"):
        shell.run("git", "init", "-q", directory)
    shell.run("git", "add", "deleted", "a")
    (shell.project / "deleted/ansible.cfg").unlink()
    assert get_files(find_problems(shell, ".", "a", env={"GIT_DIR": ".git"})) == sorted([*configs, "prod.cfg"])
    assert (
        get_files(find_problems(shell, ".tox/ansible.cfg"))
        == get_files(find_problems(shell, ".tox"))
        == [".tox/ansible.cfg"]
    )
    shell.write(".tox/deep/ansible.cfg", OLD)
    shell.run("git", "add", "-f", shell.write(".tox/deep/.gitkeep", ""))
    assert get_files(find_problems(shell, ".tox/deep")) == [".tox/deep/ansible.cfg"]


@pytest.mark.parametrize("rules", ["ansible.cfg\r\n\r\n!keep/ansible.cfg\r\n", "deploy/*\n!deploy/keep\n"])
@pytest.mark.parametrize("path", ["deploy", "deploy/", "../home/link"])
def test_a_named_subdirectory_is_not_treated_as_ignored(shell, rules, path):
    shell.run("git", "init", "-q")
    (shell.project / ".gitignore").write_bytes(rules.encode())
    ignored, tracked = shell.write("deploy/vendor/ansible.cfg", OLD), shell.write("deploy/keep/ansible.cfg", OLD)
    shell.run("git", "add", "-f", tracked)
    (shell.home / "link").symlink_to(shell.project / "deploy")
    shell.lateconf("migrate", "--write", path)
    assert (ignored.read_text(), tracked.read_text()) == (OLD, NEW)


@pytest.mark.parametrize(
    ("variables", "reason"),
    [({}, "not a git repository"), ({"PATH": ""}, "git is not on PATH")],
)
def test_a_git_failure_shows_its_reason_and_skips_only_that_subtree(shell, variables, reason):
    skipped, migrated = shell.write("a/ansible.cfg", OLD), shell.write("b/ansible.cfg", OLD)
    shell.write("a/.git", "gitdir: ../missing\n")
    report = shell.lateconf("validate", ".", "--ignore", "file-system", env=variables, status=1).stdout
    assert reason in report
    assert "b/ansible.cfg:2" in report
    assert reason in shell.lateconf("migrate", "--write", "a", "b", env=variables, status=1).stderr
    assert (skipped.read_text(), migrated.read_text()) == (OLD, NEW)


def test_dubious_ownership_is_reported_for_a_subdirectory_too(shell):
    shell.run("git", "init", "-q")
    file = shell.write("a/ansible.cfg", OLD)
    result = shell.lateconf("migrate", "--write", "a", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, status=1)
    assert "dubious ownership" in result.stderr
    assert file.read_text() == OLD


def test_a_file_that_cannot_be_written_does_not_stop_the_others(shell):
    shell.run("git", "init", "-q")
    shell.write(".gitignore", "a/ansible.cfg\n!*.bak\n")
    secret_text = OLD + "[galaxy_server.hub]\ntoken = hunter2\n"
    skipped, migrated = shell.write("a/ansible.cfg", secret_text), shell.write("b/ansible.cfg", OLD)
    assert "would hold a secret" in shell.lateconf("migrate", "--write", skipped, migrated, status=1).stderr
    assert (skipped.read_text(), migrated.read_text()) == (secret_text, NEW)


@pytest.mark.parametrize("output_format", ["text", "json", "github"])
def test_validate_reports_what_it_checked_and_fails_if_that_is_nothing(shell, output_format):
    shell.write("site.yml", "- hosts: all\n")
    result = shell.lateconf("validate", ".", "--format", output_format, status=1)
    assert "nothing was checked" in result.stderr
    assert "valid" not in result.stdout
    assert shell.lateconf("validate", "site.yml").stderr == "Checked 0 configs and 1 script.\n"
    shell.write("ansible.cfg", NEW)
    for name in ("a.sh", "b.sh"):
        shell.write(name, "export ANSIBLE_FORKS=9\n")
    assert shell.lateconf("validate", ".", "--format", output_format).stderr == "Checked 1 config and 2 scripts.\n"


def test_each_config_is_validated_in_its_own_directory(shell):
    for name in ("a", "b"):
        shell.write(f"{name}/ansible.cfg", "[defaults]\nstdout_callback = mine\nvault_password_file = .pass\n")
    shell.write("a/callback_plugins/mine.py", "")
    shell.write("a/.pass", "x")
    assert find_problems(shell, ".") == [("b/ansible.cfg", 2, "unknown"), ("b/ansible.cfg", 3, "file-system")]
    assert find_problems(shell, ".", "--ignore", "file-system,unknown") == []
    assert "typos is not one of bad-value" in shell.lateconf("validate", "--ignore", "typos", status=2).stderr


def test_a_path_that_does_not_exist_is_an_error_and_with_a_type_it_is_a_plugin(shell):
    assert "No such file" in shell.lateconf("validate", "ssh", status=1).stderr
    assert "seem valid" in shell.lateconf("validate", "-t", "connection", "ssh").stdout


def test_migrate_continues_after_a_broken_file_and_writes_an_included_one_once(shell):
    for name in ("a", "b"):
        shell.write(f"{name}/ansible.toml", 'include = ["../common.toml"]\n')
    common = shell.write("common.toml", '[defaults]\nhostfile = "hosts"\n')
    shell.write("c/ansible.cfg", "forks = 1\n")
    last, template = shell.write("d/ansible.cfg", OLD), shell.write("e/ansible.cfg.j2", OLD)
    assert get_files(find_problems(shell, ".")) == ["c/ansible.cfg", "common.toml", "d/ansible.cfg", "e/ansible.cfg.j2"]
    report = shell.lateconf("migrate", "--write", ".", status=1).stderr
    assert ("before the first section" in report, "ansible.cfg.j2:2" in report) == (True, True)
    assert (common.read_text(), last.read_text(), template.read_text()) == (
        '[defaults]\ninventory = "hosts"\n',
        NEW,
        OLD,
    )


def test_the_diff_of_a_directory_applies_from_the_working_directory(shell):
    files = [shell.write(f"{name}/ansible.cfg", OLD) for name in ("dev", "prod")]
    shell.run("patch", "-p0", "-i", shell.write("fix.diff", shell.lateconf("migrate", ".").stdout))
    assert [file.read_text() for file in files] == [NEW, NEW]
    assert "not scripts" in shell.lateconf("migrate", shell.write("a.sh", ""), status=1).stderr


def test_standard_input_is_checked_and_migrated_without_touching_a_file(shell):
    def run_with_input(text, *arguments):
        command = [shell.program, "--ansible", "none", *arguments]
        return subprocess.run(command, input=text, env=shell.env, cwd=shell.project, capture_output=True, text=True)

    on_disk = shell.write("ansible.cfg", OLD)
    assert run_with_input(NEW, "validate", "-").returncode == 0
    assert (
        "x.toml:2: error"
        in run_with_input("[defaults]\nforks = []\n", "validate", "-", "--stdin-filename", "x.toml").stdout
    )
    assert "+inventory = hosts" in run_with_input(OLD, "migrate", "-").stdout
    assert run_with_input(OLD, "migrate", "--write", "-").stdout == NEW
    assert (on_disk.read_text(), len(list(shell.project.iterdir()))) == (OLD, 1)


def test_a_template_is_checked_where_it_is_not_templated(shell):
    shell.write(
        "roles/a/templates/ansible.cfg.j2",
        """
        {{ ansible_managed | comment }}
        [defaults]
        {% if fast %}
        forks = 50
        {% else %}
        forks = many
        {% endif %}
        timeout = {{ seconds }}
        callback_whitelist = {{ callbacks | join(',') }}
        {# a comment
        froks = 1
        #}
        vault_password_file = /on/that/host
        strategy = mitogen_linear
        stdout_callback = yaml
        [galaxy_server.{{ name }}]
        url = https://hub.invalid/
        [ssh_connection]
        pipelinig = True
        """,
    )
    assert [finding[1:] for finding in find_problems(shell, ".")] == [
        (6, "bad-value"),
        (9, "renamed"),
        (15, "removed"),
        (19, "typo"),
    ]
    assert "| callback_whitelist = {{ ... }}\n" in shell.lateconf("validate", ".", status=1).stdout


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tox.ini", "[testenv]\nsetenv =\n    {} = yaml"),
        ("tox.ini", "setenv =\n    py3{{1,2}}: {}={{env:OUT:yaml}}"),
        ("tox.ini", "setenv = {} = yaml"),
        ("tox.ini", "commands = env {}=yaml ansible-playbook a.yml"),
        ("pyproject.toml", 'set_env = {{ A = "b", {} = "yaml" }}'),
        ("Makefile", "export {} ?= yaml # nicer"),
        ("rules.mk", "all:\n\t@{}=yaml ansible-playbook $(ARGS)"),
        ("run.sh", 'export A="b c" {}="yaml"; ansible-playbook'),
        ("run.sh", 'export {0}="${{{0}:-yaml}}"'),
        ("run.sh", ': "${{{}:=yaml}}"'),
        ("run.sh", "docker run -e {}=yaml image"),
        ("run.sh", "\ufeffexport {}=yaml\r"),
        ("run.sh", 'out="$({}=yaml ansible-playbook a.yml)"'),
        ("run.sh", "sh -c '{}=yaml ansible-playbook a.yml'"),
        ("run.sh", '{0}=yaml\nexport {0}\necho "${0}"'),
        ("run.sh", '{0}=yaml\nexport FOO {0}\necho "${0}"'),
        ("run.sh", '{0}=yaml\nexport A="b; c" \\\n  "{0}"\necho "${0}"'),
        ("run.sh", '{0}=yaml\ntrue && declare -rx FOO {0}\necho "${0}"'),
        ("run.sh", "export FOO {}=yaml"),
        ("run.sh", "typeset -rx {}=yaml"),
        ("Makefile", "{0} = yaml\nexport FOO {0}\nall: ; echo $({0})"),
        ("ansible.rc", "export {}=yaml"),
        (".bashrc", "export {}=yaml"),
        ("admin-openrc", "export {}=yaml"),
        (".profile", "export {}=yaml"),
        ("Makefile", "deploy: export {} = yaml"),
        ("tox.toml", 'set_env.{} = "yaml"'),
        (".gitlab-ci.yml", "variables:\n  {}:\n    value: yaml"),
        ("bin/deploy", "#!/usr/bin/env bash\n{}=yaml ansible-playbook a.yml"),
        ("Dockerfile", "ENV {} yaml"),
        ("Dockerfile.j2", "ENV A=1 \\\n    {}=yaml"),
        (".env", "{} = 'yaml' # nicer"),
        (".github/workflows/ci.yml", 'env:\n  {}: "yaml"'),
        (".github/workflows/ci.yml", 'run: echo "{}=yaml" >> $GITHUB_ENV'),
        (".gitlab-ci.yml", "variables: {{A: b, {}: yaml}}"),
        (".travis.yml", "env:\n  - A=b {}=yaml"),
        ("pod.yaml", "- name: {}\n  value: yaml"),
    ],
)
def test_an_assignment_is_found_in_each_kind_of_script(shell, name, text):
    line = text[: text.index("{}" if "{}" in text else "{0}")].count("\n") + 1
    shell.write(name, text.format("ANSIBLE_STDOUT_CALLBACK") + "\n")
    assert find_problems(shell, ".") == find_problems(shell, name) == [(name, line, "removed")]


def test_valid_assignments_and_other_occurrences_are_not_reported(shell):
    shell.write(
        "run.sh",
        """
        ANSIBLE_VERSION=2.16 ANSIBLE_HOSTS=web ANSIBLE_FORK=x MY_ANSIBLE_FORKS=0
        ansible "$ANSIBLE_HOSTS"
        # ANSIBLE_FORKS=0
        true # ANSIBLE_FORKS=0
        echo "Set ANSIBLE_FORKS=N first" "ANSIBLE_FORKS=N is the default"
        [[ $ANSIBLE_FORKS == x ]]
        export ANSIBLE_FORKS=$(nproc) ANSIBLE_TIMEOUT="${SECONDS}0" ANSIBLE_VAULT_PASSWORD_FILE=later
        ANSIBLE_STRATEGY_PLUGINS=$DIR ANSIBLE_STRATEGY=mitogen_linear ansible-playbook
        # lateconf: ignore removed
        A=1 \\
          ANSIBLE_STDOUT_CALLBACK=yaml old-ansible
        ANSIBLE_VERBOSITY="-v -v"
        ansible $ANSIBLE_VERBOSITY $ANSIBLE_BECOME
        export ANSIBLE_VERBOSITY_LEVEL USAGE="export ANSIBLE_DIR or ANSIBLE_FORKS=N"
        echo please export FOO ANSIBLE_FORKS=N
        cat <<'END' >&2
        ANSIBLE_TIMEOUT=seconds ./run.sh
        END
        """,
    )
    shell.write(
        "ci.yml",
        "- name: ANSIBLE_FORKS=0 fails\n  env:\n    ANSIBLE_FORKS: ${{ matrix.forks }}\n    A: '{{ ANSIBLE_FORK }}'\n",
    )
    shell.write("Makefile", "ANSIBLE_BECOME ?= --become\n")
    shell.write("README.md", "ANSIBLE_FORKS=0\n")
    assert find_problems(shell, ".") == []
    shell.write("more.sh", "ANSIBLE_COLLECTIONS_PATHS=$DIR ANSIBLE_TIMOUT=3 ansible\n")
    assert sorted(cause for _, _, cause in find_problems(shell, ".")) == ["renamed", "typo"]


def test_the_name_of_an_exported_variable_is_checked_without_an_assignment(shell):
    shell.write("run.sh", "read -r ANSIBLE_TIMOUT\nexport FOO ANSIBLE_TIMOUT\n")
    assert find_problems(shell, ".") == [("run.sh", 2, "typo")]


def test_a_named_rc_file_that_holds_a_config_is_validated_as_one(shell):
    assert find_problems(shell, shell.write(".ansiblerc", OLD)) == [(".ansiblerc", 2, "renamed")]


def test_an_excerpt_of_a_script_shows_no_other_value_and_no_secret(shell):
    shell.write(".env.ci", "ANSIBLE_GALAXY_TOKEN=hunter2\n")
    shell.write("run.sh", "TOKEN=hunter2 ANSIBLE_FORKS=0 ansible\n")
    text = shell.lateconf("validate", ".", status=1).stdout
    assert ("hunter2" in text, text.endswith("2 problems\n")) == (False, True)


def test_annotations_name_files_from_the_workspace_and_stay_on_one_line(shell):
    shell.write("a,b/ansible.cfg", "[defaults]\nforks = 5%\nhostfile = x\n")
    options = {"cwd": shell.project / "a,b", "env": {"GITHUB_WORKSPACE": str(shell.project)}, "status": 1}
    first, second, _ = shell.lateconf("validate", "--format", "github", **options).stdout.splitlines()
    assert first.startswith("::error file=a%2Cb/ansible.cfg,line=2,title=lateconf (bad-value)::DEFAULT_FORKS: ")
    assert "'5%25'" in first
    assert second.endswith("since 2.8%0A  fix: write [defaults] inventory")


def test_a_pre_commit_hook_checks_only_tracked_files(shell):
    shell.run("git", "init", "-q")
    shell.write("scratch/ansible.cfg", OLD)
    shell.lateconf("validate", ".", env={"PRE_COMMIT": "1"})
    shell.run("git", "add", shell.write("ansible.cfg", OLD))
    assert get_files(find_problems(shell, ".", env={"PRE_COMMIT": "1"})) == ["ansible.cfg"]


@pytest.mark.slow
def test_the_pre_commit_hook_ignores_untracked_files_and_fails_the_deletion_of_a_plugin(shell):
    hooks = shell.home / "hooks"
    shell.write(hooks / ".pre-commit-hooks.yaml", (shell.root / ".pre-commit-hooks.yaml").read_text())
    shell.write("ansible.cfg", "[defaults]\nstdout_callback = mine\n")
    shell.write("callback_plugins/mine.py", "")
    for directory in (hooks, shell.project):
        for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.invalid commit -qm test"):
            shell.run("git", *command.split(), cwd=directory)
    path = {"PATH": f"{shell.program.parent}:/usr/bin:/bin"}
    shell.write("scratch/ansible.cfg", OLD)
    assert "Passed" in shell.run("pre-commit", "try-repo", hooks, "lateconf-system", "--all-files", env=path).stdout
    shell.run("git", "rm", "-q", "callback_plugins/mine.py")
    assert "mine" in shell.run("pre-commit", "try-repo", hooks, "lateconf-system", env=path, status=1).stdout
    definitions = yaml.safe_load((hooks / ".pre-commit-hooks.yaml").read_text())
    assert len({(hook["entry"], hook["always_run"]) for hook in definitions}) == 1
