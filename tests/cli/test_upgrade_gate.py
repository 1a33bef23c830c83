"""If `validate` says valid, Ansible runs; and if Ansible runs without a warning, `validate` has no error."""

import json
import textwrap

import pytest

CALLBACK = """
from ansible.plugins.callback.default import CallbackModule as Default
DOCUMENTATION = '''
name: x
extends_documentation_fragment: [default_callback%s]
options:
  sort_order: {default: up, ini: [{section: callback_profile_tasks, key: sort_order}]}
'''
class CallbackModule(Default):
    pass
"""
RUNTIME = """
plugin_routing:
  callback:
    yaml: {tombstone: {removal_version: 12.0.0, warning_text: It is an option now.}}
    gone: {tombstone: {removal_version: 3.0.0}}
    old: {redirect: acme.tools.deep.new, deprecation: {removal_version: 20.0.0, warning_text: It moved.}}
    away: {redirect: absent.things.x}
    ping: {redirect: community.general.pong}
    pong: {redirect: community.general.ping}
"""


def make_plugin_source(ansible=None):
    return CALLBACK % ("" if ansible is None or ansible.version < (2, 14) else ", result_format_callback")


def install_collections(shell, ansible=None, root="collections"):
    base = f"{root}/ansible_collections"
    shell.write(f"{base}/community/general/meta/runtime.yml", RUNTIME)
    shell.write(f"{base}/acme/tools/plugins/callback/deep/new.py", make_plugin_source(ansible))


def run_validate(run, *arguments, **options):
    result = run("validate", "--format", "json", *arguments, status=None, **options)
    findings = json.loads(result.stdout)
    assert result.returncode == any(finding["severity"] != "notice" for finding in findings)
    return findings


def run_playbook(ansible, **options):
    ansible.shell.write("play.yml", "- hosts: all\n  gather_facts: false\n  tasks:\n    - debug: {msg: {a: [hi]}}\n")
    return ansible.shell.run("ansible-playbook", "-i", "localhost,", "play.yml", status=None, **options)


@pytest.mark.parametrize(
    ("lines", "since", "cause", "expected_text"),
    [
        ("stdout_callback = minimal", 7, None, ""),
        ("stdout_callback = mine", 7, None, ""),
        ("stdout_callback = far\ncallback_plugins = lib", 7, None, ""),
        ("stdout_callback = ansible.builtin.default\nstrategy = ansible.legacy.free", 14, None, ""),
        ("stdout_callback = acme.tools.deep.new", 14, None, ""),
        ("roles_path = nowhere\nfilter_plugins = nowhere\ninventory = nowhere", 7, None, ""),
        ("stdout_callback = yaml", 14, "removed", "removed in community.general 12.0.0: It is an option now"),
        ("callbacks_enabled = junit, community.general.gone", 14, "removed", "community.general 3.0.0"),
        ("stdout_callback = minmal", 7, "typo", "did you mean minimal?"),
        ("stdout_callback = new", 14, "typo", "did you mean acme.tools.deep.new?"),
        ("stdout_callback = far", 7, "unknown", "no callback plugin is called 'far'"),
        ("stdout_callback = ansible.builtin.mine", 14, "typo", "did you mean mine?"),
        (
            "stdout_callback = debug\ncollections_scan_sys_path = no",
            14,
            "not-installed",
            "collection install ansible.posix",
        ),
        ("stdout_callback = community.general.away", 14, "not-installed", "collection install absent.things"),
        ("stdout_callback = community.general.ping", 14, "bad-value", "cycle"),
        ("strategy = mitogen_linear\nstrategy_plugins = gone", 7, "not-installed", "/gone does not exist"),
        ("transport = shh", 7, "typo", "did you mean ssh?"),
        ("vault_password_file = .pass", 7, "file-system", ".pass does not exist"),
        ("vault_identity_list = a@.one, b@.two", 7, "file-system", ".one does not exist"),
        ("become_password_file = .pass", 14, "file-system", ".pass does not exist"),
        ("vault_password_file = empty", 7, "file-system", "is empty"),
        ("vault_password_file = executable", 7, "file-system", "no #! line"),
        ("stdout_callback =", 7, "bad-value", "empty name"),
        ("callbacks_enabled = junit,", 19, "bad-value", "extra comma"),
        ("internal_poll_interval = -1", 7, "bad-value", "negative"),
        ("local_tmp = /dev/null/tmp", 7, "file-system", "cannot make a directory"),
        ("forks = 0", 7, "bad-value", "1 or more"),
        ("[inventory]\nenable_plugins = nothing", 7, "unknown", "no inventory plugin"),
    ],
)
def test_validate_reports_an_error_exactly_when_stock_ansible_fails(ansible, shell, lines, since, cause, expected_text):
    if ansible.version < (2, since):
        pytest.skip(f"it holds only since Ansible 2.{since}")
    install_collections(shell, ansible)
    shell.write("callback_plugins/mine.py", make_plugin_source(ansible))
    shell.write("lib/sub/far.py", make_plugin_source(ansible))
    shell.write("empty", "")
    shell.write("executable", "a password").chmod(0o700)
    shell.write("ansible.cfg", f"[defaults]\n{lines}\n")
    findings = run_validate(ansible.lateconf)
    assert (run_playbook(ansible).returncode == 0) == (cause is None)
    assert [(finding["severity"], finding["cause"]) for finding in findings[:1]] == (
        [("error", cause)] if cause else []
    )
    assert not findings or expected_text in f"{findings[0]['message']} {findings[0]['fix']} {findings[0]['expected']}"


def test_each_name_in_a_list_is_validated_separately(shell):
    for names in ("junti, mine", "mine, junti"):
        shell.write("ansible.cfg", f"[defaults]\ncallbacks_enabled = {names}\ncallback_plugins = gone\n")
        findings = run_validate(shell.lateconf, "--ansible", "none")
        assert {finding["cause"]: finding["fix"] for finding in findings} == {
            "typo": "did you mean junit?",
            "not-installed": "install the plugin, or correct [defaults] callback_plugins",
        }


@pytest.mark.since("2.14")
@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("callbacks_enabled = junti", "typo"),
        ("fact_caching = nothing", "unknown"),
        ("fact_caching = jsonfile", "missing-value"),
        ("stdout_callback = community.general.old", "deprecated"),
        ("log_path = logs/ansible.log", "file-system"),
    ],
)
def test_validate_fails_if_stock_ansible_warns(ansible, shell, lines, cause):
    install_collections(shell, ansible)
    shell.write("ansible.cfg", f"[defaults]\n{lines}\n")
    assert [(finding["cause"], finding["line"]) for finding in run_validate(ansible.lateconf)] == [(cause, 2)]
    assert run_playbook(ansible).stderr


def test_the_reason_for_a_deprecation_is_shown_without_markup(ansible, shell):
    why = "P(a.b.mine#callback) is slow (see L(the news,https://example.org)), unlike C(x), XML(1) or B(y"
    shell.write("lib/mine.py", make_plugin_source(ansible).replace("name: x", f"name: x\ndeprecated: {{why: '{why}'}}"))
    shell.write("ansible.cfg", "[defaults]\nstdout_callback = mine\ncallback_plugins = lib\n")
    [finding] = run_validate(ansible.lateconf)
    assert "a.b.mine is slow (see the news, https://example.org), unlike x, XML(1) or B(y" in finding["message"]


@pytest.mark.since("2.14")
@pytest.mark.parametrize("name", ["ansible.cfg", "ansible.toml"])
def test_the_yaml_callback_becomes_the_default_one_with_yaml_results(ansible, shell, name):
    install_collections(shell, ansible)
    quote = '"' * name.endswith("toml")
    shell.write(name, f"[defaults]\nstdout_callback = {quote}yaml{quote}\nforks = 3\n")
    ansible.lateconf("migrate", "--write")
    expected = '[defaults]\nstdout_callback = "default"\ncallback_result_format = "yaml"\nforks = 3\n'
    assert (shell.project / name).read_text() == expected.replace('"', quote)
    assert run_validate(ansible.lateconf) == []
    run_playbook(ansible)
    assert "- hi" in ansible.lateconf("run", "--", "ansible-playbook", "-i", "localhost,", "play.yml").stdout


def test_a_superseded_callback_is_known_without_its_collection(shell):
    shell.write("ansible.cfg", "[defaults]\nstdout_callback = actionable\ndisplay_ok_hosts = yes\n")
    assert "removed in community.general 2.0.0" in shell.lateconf("validate", status=1).stdout
    shell.lateconf("migrate", "--write")
    assert (shell.project / "ansible.cfg").read_text() == textwrap.dedent("""\
        [defaults]
        stdout_callback = default
        display_skipped_hosts = False
        display_ok_hosts = yes
        """)
    script = shell.lateconf("migrate", "--env", env={"ANSIBLE_STDOUT_CALLBACK": "yaml"}).stdout
    assert script.endswith("export ANSIBLE_STDOUT_CALLBACK=default\nexport ANSIBLE_CALLBACK_RESULT_FORMAT=yaml\n")


def test_each_name_in_a_list_is_corrected_with_its_own_certainty(shell):
    install_collections(shell)
    path = shell.write("ansible.cfg", "[defaults]\ncallback_whitelist = junti, yaml, community.general.old, junit,\n")
    shell.lateconf("migrate", "--write")
    assert path.read_text() == "[defaults]\ncallbacks_enabled = junti, acme.tools.deep.new, junit\n"
    shell.lateconf("migrate", "--write", "--guess")
    assert path.read_text() == "[defaults]\ncallbacks_enabled = junit, acme.tools.deep.new, junit\n"


def test_a_removed_key_is_reported_although_a_plugin_that_is_not_in_use_reads_it(shell):
    options = "{old: {ini: [{section: ssh_connection, key: scp_if_ssh}]}}"
    shell.write("connection_plugins/mine.py", f"DOCUMENTATION = 'options: {options}'")
    shell.write("ansible.cfg", "[ssh_connection]\nscp_if_ssh = yes\n")
    assert [(finding["cause"], finding["migration"]) for finding in run_validate(shell.lateconf)] == [
        ("renamed", "guess")
    ]
    assert run_validate(shell.lateconf, env={"ANSIBLE_TRANSPORT": "mine"}) == []


@pytest.mark.parametrize("name", ["mine", "yaml"])
def test_a_plugin_beside_playbooks_in_a_subdirectory_is_only_a_notice(shell, name):
    shell.write(f"plays/callback_plugins/{name}.py", make_plugin_source())
    shell.write("ansible.cfg", f"[defaults]\nstdout_callback = {name}\n")
    (notice,) = run_validate(shell.lateconf)
    assert (notice["severity"], "/plays finds" in notice["message"]) == ("notice", True)


@pytest.mark.traced
def test_subdirectories_are_listed_once_however_many_plugins_are_missing(shell):
    shell.write("plays/site.yml", "")
    shell.write("ansible.cfg", "[defaults]\ncallbacks_enabled = one, two\ncallbacks_enabeld = three\n")
    calls = shell.run("strace", "-e", "trace=openat", shell.program, "validate", status=1).stderr
    assert calls.count('/plays", O_RDONLY') == 1


@pytest.mark.parametrize(
    ("line", "expected_text"),
    [
        (f"control_path_dir = /{'d' * 79}", "at least 91 bytes"),
        (f"control_path = /{'d' * 50}/%%C", "at least 92 bytes"),
        ("control_path = /tmp/%h-%r", "single %"),
        (f"control_path_dir = /{'d' * 78}", None),
        ("control_path = %(directory)s/%%h-%%r", None),
        (f"control_path = /{'d' * 99}\nssh_args = -C", None),
        (f"control_path_dir = /{'d' * 96}\nssh_args = -C\nssh_common_args = -o CONTROLPERSIST=9", "at least 108 bytes"),
        ("control_path = /tmp/%h\nssh_extra_args = -o ControlPath=/tmp/%C", None),
        ("ssh_common_args = -o ControlPath=/tmp/%%h-%%r", "all hosts share one connection"),
    ],
)
def test_a_control_path_must_fit_a_socket(shell, line, expected_text):
    shell.write("ansible.cfg", f"[ssh_connection]\n{line}\n")
    findings = run_validate(shell.lateconf, env={"HOME": "/home/me"})
    assert [expected_text in finding["message"] for finding in findings] == ([True] if expected_text else [])


@pytest.mark.since("2.14")
@pytest.mark.parametrize("directory", ["collections", "on_path"])
def test_a_collection_is_read_wherever_ansible_finds_it(ansible, shell, directory):
    install_collections(shell, ansible, directory)
    shell.env["PYTHONPATH"] += f":{shell.project}/on_path"
    text = "[defaults]\nstdout_callback = acme.tools.deep.new\n[callback_profile_tasks]\nsort_order = none\n"
    shell.write("ansible.cfg", text)
    assert (run_validate(ansible.lateconf), run_playbook(ansible).returncode) == ([], 0)
    shell.write("ansible.cfg", text.replace("order", "ordr"))
    assert [(finding["cause"], finding["migration"]) for finding in run_validate(ansible.lateconf)] == [
        ("typo", "guess")
    ]


def test_collections_on_pythons_path_are_found_by_its_layout(shell):
    site = shell.project / "venv/lib/python3.12/site-packages"
    definitions = "COLLECTIONS_PATHS: {type: pathspec}\nDEFAULT_STDOUT_CALLBACK: {ini: [{section: defaults, key: out}]}"
    for name, text in (("config/base.yml", definitions), ("release.py", "__version__ = '2.20'"), ("constants.py", "")):
        shell.write(site / "ansible" / name, text)
    shell.write("ansible.cfg", "[defaults]\nout = acme.tools.deep.new\n")

    def is_found():
        return not run_validate(
            lambda *arguments, **options: shell.run(shell.program, "--ansible", site, *arguments, **options)
        )

    install_collections(shell, root=shell.home / ".local/lib/python3.12/site-packages")
    shell.write("venv/pyvenv.cfg", "home = /nowhere/bin\ninclude-system-site-packages = true\n")
    assert is_found()
    shell.write("venv/pyvenv.cfg", "home = /nowhere/bin\ninclude-system-site-packages = false\n")
    assert not is_found()
    install_collections(shell, root="editable")
    shell.write(site / "editable.pth", f"# A comment\nimport os\n{shell.project}/editable\n")
    assert is_found()


@pytest.mark.since("2.14")
def test_dump_follows_redirects(ansible, shell):
    install_collections(shell, ansible, shell.home / ".ansible/collections")
    assert "sort_order(default) = up" in ansible.lateconf("dump", "-t", "callback", "community.general.old").stdout


@pytest.mark.since("2.14")
def test_each_name_that_ansible_routes_to_a_collection_is_known(ansible, shell):
    code = """
        import os, yaml, ansible
        text = open(os.path.dirname(ansible.__file__) + "/config/ansible_builtin_runtime.yml").read()
        print(",".join(yaml.load(text, yaml.CSafeLoader)["plugin_routing"]["inventory"]))
    """
    names = ansible.run(code, hooked=False).stdout.strip()
    shell.write("ansible.cfg", f"[defaults]\ncollections_scan_sys_path = no\n[inventory]\nenable_plugins = {names}\n")
    assert [finding["cause"] for finding in run_validate(ansible.lateconf)] == ["not-installed"] * len(names.split(","))


@pytest.mark.since("2.20")
def test_diff_lists_what_an_upgrade_changes(ansible, shell):
    if ansible.system_version != (2, 14):
        pytest.skip("it upgrades from Debian 12's release")
    shell.write("ansible.cfg", "[defaults]\ncallback_whitelist = junit\nforks = 9\ngather_timeout = 3\n")
    changes = {
        change["name"]: change for change in json.loads(ansible.lateconf("diff", "--from", "/usr", "-f", "json").stdout)
    }

    def get_values(name):
        return [side and side["value"] for side in (changes[name]["before"], changes[name]["after"])]

    assert get_values("CALLBACKS_ENABLED") == [["junit"], []]
    assert get_values("DEFAULT_GATHER_TIMEOUT") == [3, None]
    assert get_values("DEFAULT_TRANSPORT") == ["smart", "ssh"]
    assert "DEFAULT_FORKS" not in changes
    assert (
        "DEFAULT_TRANSPORT\n  - 'smart' (default)\n  + 'ssh' (default)\n"
        in ansible.lateconf("diff", "--from", "/usr").stdout
    )
    assert ansible.lateconf("diff", "--from", ansible.bin).stdout.endswith("No value in effect changes.\n")


def test_explain_has_the_installed_description(ansible):
    assert "  about        " in ansible.lateconf("explain", "forks").stdout
