"""In a job and under `use`, Ansible's state equals that of a fresh interpreter with the same config."""

import json
import os
import random
import subprocess
import sys
from unittest import mock

import ansible_state
import lateconf
from ansible_state import describe_ansible, describe_job, find_differences, list_definitions
from job_support import BASE, get_server_pid, make_config, read_field_default, read_file, write_file
from subprocess_tests import in_caller, in_hooked_process, mark

CONFIG_COUNT = 6
# Settings that need a value that Ansible can act on while it is imported. Paths are relative to the config's directory.
FIXED_VALUES = {
    "ANSIBLE_COW_ACCEPTLIST": "moose",
    "ANSIBLE_COW_WHITELIST": "moose",
    "COLLECTIONS_PATHS": "collections",
    "DEFAULT_JINJA2_EXTENSIONS": "jinja2.ext.do",
    "DEFAULT_LOCAL_TMP": BASE,
    "PLUGIN_FILTERS_CFG": "filters.yml",
}


def choose_value(generator, name, definition):
    """Return the text of a valid value that is not the default."""
    type_name, default = str(definition.get("type")).lower(), definition.get("default")
    choices = [choice for choice in definition.get("choices") or () if choice != default]
    if name in FIXED_VALUES:
        return FIXED_VALUES[name]
    if name == "ANSIBLE_COW_PATH":
        return os.path.abspath("cowsay")
    if choices:
        return str(generator.choice(choices))
    if type_name.startswith("bool"):
        return str(str(default).lower() not in ("true", "yes"))
    if type_name in ("int", "integer", "float"):
        return str(generator.randrange(11, 99))
    return generator.choice(["magenta", "normal"]) if name.startswith("COLOR_") else f"word{generator.randrange(99)}"


def write_config(generator, directory, definitions):
    """Return a config that sets each of `definitions`, in its file or in its environment."""
    sections, variables = {}, {"HOME": os.path.abspath(directory)}
    for name, definition in definitions:
        value = choose_value(generator, name, definition)
        if definition.get("ini") and (generator.random() < 0.6 or not definition.get("env")):
            sections.setdefault(definition["ini"][-1]["section"], {})[definition["ini"][-1]["key"]] = value
        else:
            variables[definition["env"][-1]["name"]] = value
    lines = [line for section, keys in sections.items() for line in (f"[{section}]", *map(" = ".join, keys.items()))]
    write_file(f"{directory}/ansible.cfg", "\n".join(lines))
    write_file(
        f"{directory}/filters.yml", "{filter_version: '1.0', module_blacklist: [cron], module_rejectlist: [cron]}"
    )
    os.makedirs(f"{directory}/collections/ansible_collections")
    return lateconf.load(cwd=directory, environment={**os.environ, **variables})


def defines_class_by_jinja2_native():
    """Such a copy has no rebinder, which `test_a_copy_without_a_rebinder_selects_another_server` covers."""
    from ansible.release import __version__

    return __version__.startswith(("2.11.", "2.12."))


def generate_configs(generator):
    """Return configs that together set every setting, and then the default config."""
    write_file("cowsay", "#!/bin/sh\necho default moose", 0o755)
    definitions = [
        (name, definition)
        for name, definition in lateconf.call(lateconf.load(), list_definitions)
        if (definition.get("ini") or definition.get("env")) and str(definition.get("type"))[:4] not in ("dict", "none")
    ]
    assert len(definitions) > 170
    if lateconf.call(lateconf.load(), defines_class_by_jinja2_native):
        definitions = [(name, definition) for name, definition in definitions if name != "DEFAULT_JINJA2_NATIVE"]
    generator.shuffle(definitions)
    groups = [definitions[index::CONFIG_COUNT] for index in range(CONFIG_COUNT)]
    # Ansible reads some of these only if others are set.
    dependent_names = "ANSIBLE_COW_", "DEFAULT_LOG_"
    groups.append([(name, definition) for name, definition in definitions if name.startswith(dependent_names)])
    return [*(write_config(generator, str(index), group) for index, group in enumerate(groups)), lateconf.load()]


def describe_fresh_interpreter(config):
    output_file = os.path.abspath("fresh.json")
    command = [sys.executable, "-m", "lateconf", ansible_state.__file__, output_file]
    subprocess.run(command, cwd=config.cwd, env=config.environment, check=True, stdout=subprocess.DEVNULL)
    return json.loads(read_file(output_file))


def describe_job_and_server():
    return describe_job(), get_server_pid()


@mark.slow
@in_caller
def test_jobs_from_one_server_equal_fresh_interpreters_for_every_setting_in_any_order():
    generator = random.Random(1)
    cases = [(config, describe_fresh_interpreter(config)) for config in generate_configs(generator)] * 2
    generator.shuffle(cases)
    server_pid = lateconf.call(lateconf.load(), get_server_pid)
    for config, expected in cases:
        actual, job_server_pid = lateconf.call(config, describe_job_and_server)
        assert find_differences(actual, expected) == {}
        # A job has the options of a cached plugin without importing their documentation.
        assert [name for name in expected.keys() - actual.keys() if not name.startswith("ansible.plugins.")] == []
        assert job_server_pid == server_pid


def remove_rebinders():
    """Yield the name of each rebinder that this release needs, while that rebinder is removed."""
    from lateconf._hook import get_runtime
    from lateconf._hook.rebind import collections, display, rebinder, statements

    package = get_runtime().release.package
    sites = filter(rebinder.get_rebinder(get_runtime()).can_rebind, get_runtime().tracer.reads)
    for file in {os.path.relpath(site.file, package) for site in sites} & rebinder.REPLAYED_FILES:
        with mock.patch.object(rebinder, "REPLAYED_FILES", rebinder.REPLAYED_FILES - {file}):
            yield file
    functions = [(display, "reinitialize_display"), (rebinder, "reload_plugin_filters")]
    functions += [(collections.CollectionFinder, "rebind_paths")] if "COLLECTIONS_PATHS" in lateconf.load() else []
    for owner, name in functions:
        with mock.patch.object(owner, name):
            yield name
    for module_name in statements._IN_PLACE_UPDATES:
        with mock.patch.dict(statements._IN_PLACE_UPDATES, {module_name: lambda old, new: None}):
            yield module_name


def is_stale_or_rejected(config, expected):
    try:
        with lateconf.use(config):
            return bool(find_differences(describe_ansible(), expected))
    except lateconf.Error as error:
        return "copied" in str(error)


@mark.slow
@in_hooked_process
def test_use_equals_fresh_interpreters_for_every_setting_in_any_order_and_needs_each_rebinder():
    generator = random.Random(2)
    cases = [(config, describe_fresh_interpreter(config)) for config in generate_configs(generator)]
    _, default_state = cases[-1]
    for _ in range(2):
        generator.shuffle(cases)
        for (outer, outer_state), (inner, inner_state) in zip(cases[::2], cases[1::2]):
            with lateconf.use(outer):
                assert find_differences(describe_ansible(), outer_state) == {}
                with lateconf.use(inner):
                    assert find_differences(describe_ansible(), inner_state) == {}
                assert find_differences(describe_ansible(), outer_state) == {}
            assert find_differences(describe_ansible(), default_state) == {}
    for rebinder_name in remove_rebinders():
        assert any(is_stale_or_rejected(config, expected) for config, expected in cases), rebinder_name


@mark.slow
@in_caller
def test_a_copy_without_a_rebinder_selects_another_server():
    startup_code = (
        "from lateconf._hook.rebind import rebinder\nrebinder.REPLAYED_FILES.remove('playbook/play_context.py')"
    )
    write_file("lib/sitecustomize.py", startup_code)
    config = make_config("a", PYTHONPATH=f"{os.path.abspath('lib')}:{os.environ['PYTHONPATH']}")
    configs = [
        config.with_overrides(overrides)
        for overrides in ({"timeout": 1}, {"timeout": 1, "strategy": "free"}, {"timeout": 2})
    ]
    assert [lateconf.call(config, read_field_default, "timeout") for config in configs] == [1, 1, 2]
    first, second, third = (lateconf.call(config, get_server_pid) for config in configs)
    assert first == second != third
