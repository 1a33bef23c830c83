"""An override of a plugin's option takes effect, whichever names the override and Ansible use for the plugin."""

import json

import pytest

COLLECTIONS = "collections/ansible_collections"
CALLBACK = """
from ansible.plugins.callback import CallbackBase
DOCUMENTATION = '''
name: log_plays
options:
  log_folder:
    default: shared
    env: [{name: ANSIBLE_LOG_FOLDER}]
    ini: [{section: callback_log_plays, key: log_folder}]
'''
class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NEEDS_ENABLED = True

    def v2_playbook_on_stats(self, stats):
        print("logging to", self.get_option("log_folder"))
"""
# Ansible itself redirects the short name `log_plays` to community.general.
ROUTING = "plugin_routing: {callback: {log_plays: {redirect: acme.tools.logs.plays}}}"
NAMES = [
    "log_plays",
    "ansible.builtin.log_plays",
    "ansible.legacy.log_plays",
    "community.general.log_plays",
    "acme.tools.logs.plays",
]
CALLER = """
import json, sys
import lateconf, plugin_options

kind, option, override_names, load_names = json.loads(sys.argv[1])
for name in override_names:
    config = lateconf.load().with_overrides({name + "." + option: name})
    print(json.dumps(lateconf.call(config, plugin_options.read_option, kind, load_names, option)))
"""


@pytest.fixture
def collections(shell):
    shell.write("ansible.cfg", "[defaults]\ncollections_path = collections\n")
    shell.write(f"{COLLECTIONS}/community/general/meta/runtime.yml", ROUTING)
    shell.write(f"{COLLECTIONS}/community/general/plugins/callback/__init__.py", "")
    return shell.write(f"{COLLECTIONS}/acme/tools/plugins/callback/logs/plays.py", CALLBACK)


def assert_overrides_apply(ansible, kind, option, override_names, load_names):
    """Check that an override by each of `override_names` reaches the plugin that each of `load_names` loads."""
    request = json.dumps([kind, option, override_names, load_names])
    output = ansible.shell.run(*ansible.script(CALLER, hooked=False), request).stdout
    assert list(map(json.loads, output.splitlines())) == [[name] * len(load_names) for name in override_names]


@pytest.mark.since("2.10")
def test_each_name_of_a_redirected_plugin_reaches_it(ansible, collections):
    assert_overrides_apply(ansible, "callback", "log_folder", NAMES, NAMES)


@pytest.mark.since("2.11")
@pytest.mark.parametrize("name", ["log_plays.log_folder", "log_plays.callback_log_plays.log_folder"])
def test_a_playbook_logs_where_the_override_says(ansible, shell, collections, name):
    shell.write("play.yml", "- {hosts: all, gather_facts: false}")
    shell.env["ANSIBLE_CALLBACKS_ENABLED"] = "log_plays"
    code = f"""
        import lateconf
        config = lateconf.load().with_overrides({{"{name}": "private"}})
        lateconf.run(config, ["ansible-playbook", "-i", "web1,", "play.yml"], check=True)
        lateconf.run(config, "ansible-playbook -i web1, play.yml", shell=True, check=True)
    """
    assert ansible.run(code, hooked=False).stdout.count("logging to private") == 2


@pytest.mark.until("2.20")
def test_each_name_of_an_aliased_plugin_reaches_it(ansible):
    names = ["paramiko", "paramiko_ssh"]
    prefixed = ["ansible.builtin.paramiko_ssh", "ansible.legacy.paramiko_ssh"]
    load_names = names + prefixed * (ansible.version >= (2, 10))
    assert_overrides_apply(ansible, "connection", "proxy_command", names + prefixed, load_names)


@pytest.mark.since("2.10")
def test_each_name_of_a_symlinked_plugin_reaches_it(ansible, collections):
    collections.with_name("alias.py").symlink_to(collections.name)
    names = ["acme.tools.logs.alias", "log_plays"]
    assert_overrides_apply(ansible, "callback", "log_folder", names, names)


def test_each_name_of_a_plugin_with_an_underscore_reaches_it(ansible, shell):
    shell.write("ansible.cfg", "[defaults]\ncallback_plugins = plugins\n")
    shell.write("plugins/_old.py", CALLBACK)
    assert_overrides_apply(ansible, "callback", "log_folder", ["old", "_old"], ["old"])
