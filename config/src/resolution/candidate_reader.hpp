#pragma once

#include <optional>
#include <span>

#include "config/convert.hpp"
#include "config/policy.hpp"
#include "resolution/layers.hpp"

namespace lateconf::detail {

/// Converts the candidates of `layers` to typed values. Both arguments must outlive it.
class CandidateReader {
 public:
  CandidateReader(const Layers& layers, const CatalogPolicy& policy) : layers_{layers}, policy_{policy} {}

  /// Returns the value of `candidate`; empty if it counts as not set. Throws `Error` if it is invalid.
  [[nodiscard]] std::optional<Value> read(const Definition& definition, const Candidate& candidate) const;
  /// Returns the value in effect among `candidates`, with lower dicts merged in; empty if the default applies. Leaves
  /// `candidates` starting at the one that decided, also if that is invalid and this throws `Error`.
  std::optional<Value> read_winner(const Definition& definition, std::span<const Candidate>& candidates) const;

  /// Returns the path in a `candidate` of `KEY_file` or `VARIABLE_FILE`; empty if it counts as not set.
  [[nodiscard]] std::string read_secret_path(const Candidate& candidate) const;
  /// Returns the context for the paths in `candidate`, which are relative to its file or to the working directory.
  [[nodiscard]] PathContext get_path_context(const Candidate& candidate,
                                             UnsetVariables unset = UnsetVariables::rejected_if_unambiguous) const;
  /// Returns whether `candidate` interpolates one of `Sources::secret_variables`.
  [[nodiscard]] bool refers_to_secret(const Candidate& candidate) const;

 private:
  [[nodiscard]] std::optional<Value> read_interpolated(const Definition& definition, const Candidate& candidate) const;
  [[nodiscard]] std::optional<Value> read_secret_file(const Definition& definition, const Candidate& candidate) const;
  [[nodiscard]] Value merge_lower_dicts(const Definition& definition, Value value,
                                        std::span<const Candidate> lower) const;

  const Layers& layers_;
  const CatalogPolicy& policy_;
};

/// Returns a copy of `definition` in which `secret` is true.
Definition make_secret(Definition definition);

/// Returns whether `candidate` is a TOML number or boolean for a `string`. TOML makes 3.1 of `3.10`, and 16 of `0x10`.
bool is_unquoted_text(const Definition& definition, const Candidate& candidate);

}  // namespace lateconf::detail
