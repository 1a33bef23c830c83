// The commands and options that every program has. None of them refers to Ansible.
#pragma once

#include <vector>

#include "commands/command.hpp"

namespace lateconf::cli {

Command make_dump_command();
Command make_explain_command();
Command make_get_command();
Command make_init_command();
Command make_migrate_command();
Command make_schema_command();
Command make_validate_command();

/// Returns the options for `Program::common_options`: `--config`, `--env-file`, `--show-secrets` and `--verbose`.
std::vector<Option> make_common_options();
/// Returns the positional argument `NAME` of `get` and `explain`.
Option make_setting_name_option();
/// Returns the options that select the inputs and the rules of `validate` and `migrate`.
std::vector<Option> make_validation_options();

}  // namespace lateconf::cli
