#include "config/policy.hpp"

#include "config/catalog_data.hpp"
#include "config/reference_parser.hpp"

namespace lateconf::detail {

CatalogPolicy make_policy(const CatalogInfo& info, const ReferenceParser* reference_parser) {
  struct LiteralParser final : ReferenceParser {};
  static constexpr LiteralParser literal_parser;
  CatalogPolicy policy{.rejects_invalid_definitions = !info.lenient,
                       .tolerates_invalid_defaults = info.unchecked,
                       .keeps_unset_variables = info.unchecked,
                       .rejects_unknown_flags = !info.lenient,
                       .is_strict = info.strict,
                       // The named file replaces all of `files`, so there is no other to fall back on.
                       .rejects_unusable_files = info.strict || !info.files.empty(),
                       .prints_python_booleans = info.unchecked};
  if (info.stands_in_for.empty()) return policy;

  policy.reference_program = info.stands_in_for;
  policy.reference_parser = reference_parser != nullptr ? reference_parser : &literal_parser;
  // The other program's plugins may have names of their own.
  policy.reports_unknown_names = policy.rejects_unknown_flags = false;
  policy.applies_rules = false;  // The other program ignores the old names.
  // A catalog with any of these already reads more than the other program does.
  if (!info.env_prefix.empty() || !info.files.empty() || !info.groups.empty()) return policy;

  policy.reads_top_of_file = policy.reads_secret_files = policy.merges_dicts = false;
  policy.skips_empty_variables = policy.prefers_toml = policy.has_extended_checks = false;
  return policy;
}

const CatalogPolicy& get_policy(const Catalog& catalog) { return CatalogData::from(catalog).policy; }

}  // namespace lateconf::detail
