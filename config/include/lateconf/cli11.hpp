// An optional header that no other header includes. A program that includes it links its own CLI11.
#pragma once

#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <lateconf/config_manager.hpp>
#include <lateconf/flags.hpp>

namespace lateconf {

/// A catalog's `cli` names as options of the caller's own `CLI::App`, which must outlive this object.
///
///     CLI::App app;
///     const lateconf::Flags flags{app, app::catalog()};
///     CLI11_PARSE(app, argc, argv);
///     const auto config = lateconf::load(app::catalog()).with(flags.overrides());
class Flags {
 public:
  Flags(CLI::App& app, const Catalog& catalog) {
    for (Flag& flag : flags_of(catalog)) {
      const std::string& help = flag.help;
      std::string names = flag.opposite.empty() ? "" : ",!" + flag.opposite;
      for (const auto& option_string : flag.option_strings | std::views::reverse) names.insert(0, "," + option_string);
      CLI::Option* option = flag.value_name.empty() ? app.add_flag(names.substr(1), help)
                                                    : app.add_option(names.substr(1), help)->type_name(flag.value_name);
      options_.emplace_back(std::move(flag), option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll));
    }
  }

  /// Returns the flags that were parsed, as `Overrides::command_line`. The config validates their values.
  [[nodiscard]] Overrides overrides() const {
    Overrides overrides;
    for (const auto& [flag, option] : options_) {
      if (option->count() > 0) overrides.command_line[flag.name] = flag.combine_values(option->results());
    }
    return overrides;
  }

 private:
  std::vector<std::pair<Flag, const CLI::Option*>> options_;
};

}  // namespace lateconf
