"""Job functions that read the options of plugins as Ansible does."""


def read_option(kind, plugin_names, option):
    """Return the value of `option` for the plugin that each of `plugin_names` loads."""
    from ansible import constants
    from ansible.plugins import loader

    def read(name):
        plugin = getattr(loader, f"{kind}_loader").get(name, class_only=True)
        return constants.config.get_config_value(option, plugin_type=kind, plugin_name=plugin._load_name)

    return [read(name) for name in plugin_names]
