#pragma once

#include <vector>

#include <lateconf/application.hpp>
#include <lateconf/setting_index.hpp>

namespace lateconf::detail {

/// The overrides of a config, in the form in which another process can receive them.
struct ExportedOverrides {
  /// Variables are the only layer of another process that takes precedence over its files and that a caller can set.
  VariableChanges variables;
  /// The keys that the config's files set, and that an override without a variable hides.
  std::vector<SourceKey> hidden_keys;
  /// An error for each override whose value is not in `variables`.
  Diagnostics omitted;
};

/// Returns the overrides of the config of `index`. No variable is set if any overridden setting that reads it holds a
/// secret.
///
/// If the catalog stands in for another program, only direct values count, and the first of several definitions that
/// share a variable sets it. Otherwise all layers above the environment count, and no variable is changed that would
/// give another setting a different value.
ExportedOverrides export_overrides(const SettingIndex& index);

}  // namespace lateconf::detail
