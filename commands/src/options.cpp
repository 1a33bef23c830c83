#include <utility>

#include <lateconf/diagnostic.hpp>

#include "commands/subcommands.hpp"

namespace lateconf::cli {
namespace {

std::vector<std::string> list_cause_names() {
  std::vector<std::string> names;
  for (int index = 0; index <= std::to_underlying(Cause::not_installed); ++index)
    names.emplace_back(to_string(static_cast<Cause>(index)));
  return names;
}

}  // namespace

std::vector<Option> make_common_options() {
  return {
      {"-c,--config", &Arguments::config_file, "Read this config file instead of searching for one", "FILE"},
      {"--env-file", &Arguments::env_files, "Also read the variables in this .env file", "FILE"},
      {"--show-secrets", &Arguments::show_secrets, "Print passwords and tokens unmasked"},
      {"-v,--verbose", &Arguments::verbosity,
       "Print the config file's path; twice, also the source of the definitions"},
  };
}

Option make_setting_name_option() {
  return {.names = "NAME",
          .field = &Arguments::setting_name,
          .help = "A setting's name, key or environment variable",
          .is_required = true};
}

std::vector<Option> make_validation_options() {
  return {
      {"PATH", &Arguments::paths, "Files, directories, or - for standard input, instead of the config in use", "..."},
      {"--stdin-filename", &Arguments::stdin_filename, "The path that standard input is treated as", "FILE"},
      {"--rules", &Arguments::rule_files, "Also apply the rules in this file", "FILE"},
      {.names = "--ignore",
       .field = &Arguments::ignored_causes,
       .help = "Ignore findings with this cause, such as deprecated",
       .value_name = "CAUSE",
       .choices = list_cause_names(),
       .is_comma_separated = true},
  };
}

}  // namespace lateconf::cli
