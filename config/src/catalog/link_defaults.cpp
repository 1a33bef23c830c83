#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "config/catalog_data.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

class Linker {
 public:
  Linker(CatalogData& catalog, std::span<const Catalog> bases, Diagnostics& diagnostics)
      : catalog_{catalog}, bases_{bases}, diagnostics_{diagnostics} {}

  void link() {
    const std::size_t count = catalog_.definitions.size();
    for (std::size_t index = 0; index < count; ++index)
      parse_default(catalog_.definitions[index], catalog_.definition_indexes[index]);
    if (catalog_.cache_size == 0) return;
    stack_indexes_.assign(count, unvisited);
    for (std::size_t index = 0; index < count; ++index) {
      if (stack_indexes_[index] == unvisited) visit_from(index);
    }
  }

 private:
  static constexpr std::size_t unvisited = npos;
  static constexpr std::size_t finished = npos - 1;
  struct Frame {
    std::size_t index;
    std::size_t next_dependency = 0;
  };

  void parse_default(Definition& definition, DefinitionIndex& links) {
    const std::string_view source = get_expression(definition.default_value);
    if (source.empty()) return;
    try {
      links.computed = std::make_unique<ComputedDefault>(ComputedDefault{Expression::parse(source)});
    } catch (const Error& error) {
      diagnostics_.push_back(catalog_.make_error(definition, error));
      if (!catalog_.policy.tolerates_invalid_defaults)
        links.computed =
            std::make_unique<ComputedDefault>(ComputedDefault{.expression = {}, .diagnostic = diagnostics_.back()});
      return;
    }
    for (const std::string& name : links.computed->expression.names()) {
      if (const auto dependency = catalog_.find_index(name)) {
        links.computed->dependencies.push_back(*dependency);
        if (auto& cache_index = catalog_.definition_indexes[*dependency].cache_index; cache_index == npos)
          cache_index = catalog_.cache_size++;
      } else if (const Definition* inherited = find_inherited(name)) {
        if (inherited->secret == true) definition.secret = true;
      } else if (!is_constant(name) && catalog_.policy.rejects_invalid_definitions) {
        diagnostics_.push_back(catalog_.make_error(
            definition, fmt::format("the default names {}, which is not defined", name), suggest_name(name)));
      }
    }
  }

  [[nodiscard]] const Definition* find_inherited(std::string_view name) const {
    for (const Catalog& base : bases_ | std::views::reverse) {
      if (const Definition* definition = base.find(name)) return definition;
    }
    return nullptr;
  }

  [[nodiscard]] bool is_constant(std::string_view name) const {
    const auto has_constant = [&](const Catalog& base) {
      return CatalogData::from(base).find_constant(name) != nullptr;
    };
    return catalog_.find_constant(name) != nullptr || std::ranges::any_of(bases_, has_constant);
  }

  std::string suggest_name(std::string_view name) {
    if (!matcher_) {
      matcher_.emplace();
      for (const Definition& definition : catalog_.definitions) matcher_->add(definition.name);
    }
    const std::string_view nearest = matcher_->find_nearest(name);
    return nearest.empty() ? "" : fmt::format("did you mean {}?", nearest);
  }

  /// Depth first and without recursion, since a chain can be as long as the catalog.
  void visit_from(std::size_t start) {
    push_frame(start);
    while (!stack_.empty()) {
      Frame& frame = stack_.back();
      const ComputedDefault* computed = catalog_.definition_indexes[frame.index].computed.get();
      if (computed == nullptr || frame.next_dependency >= computed->dependencies.size()) {
        pop_frame(frame.index, computed);
      } else if (const std::size_t dependency = computed->dependencies[frame.next_dependency++];
                 stack_indexes_[dependency] == unvisited) {
        push_frame(dependency);
      } else if (stack_indexes_[dependency] != finished) {
        break_cycle(std::span{stack_}.subspan(stack_indexes_[dependency]));
      }
    }
  }

  void push_frame(std::size_t index) {
    stack_indexes_[index] = stack_.size();
    stack_.push_back({index});
  }

  void pop_frame(std::size_t index, const ComputedDefault* computed) {
    const auto is_secret = [&](std::size_t dependency) { return catalog_.definitions[dependency].secret == true; };
    if (computed != nullptr && std::ranges::any_of(computed->dependencies, is_secret))
      catalog_.definitions[index].secret = true;
    stack_indexes_[index] = finished;
    catalog_.dependency_order.push_back(index);
    stack_.pop_back();
  }

  void break_cycle(std::span<const Frame> cycle) {
    constexpr std::size_t max_listed_names = 20;
    const Definition& last = catalog_.definitions[cycle.back().index];
    std::vector<std::string_view> names{last.name};
    for (const Frame& frame : cycle.first(std::min(cycle.size() - 1, max_listed_names)))
      names.push_back(catalog_.definitions[frame.index].name);
    if (cycle.size() - 1 > max_listed_names) names.emplace_back("...");
    names.push_back(last.name);
    diagnostics_.push_back(catalog_.make_error(last,
                                               fmt::format("the defaults form a cycle: {}", fmt::join(names, " -> ")),
                                               "give one of them a plain default"));
    ComputedDefault& computed = *catalog_.definition_indexes[cycle.back().index].computed;
    computed.diagnostic = diagnostics_.back();
    computed.dependencies.clear();
  }

  CatalogData& catalog_;
  std::span<const Catalog> bases_;
  Diagnostics& diagnostics_;
  std::optional<FuzzyMatcher> matcher_;
  std::vector<std::size_t> stack_indexes_;
  std::vector<Frame> stack_;
};

}  // namespace

void link_defaults(CatalogData& catalog, std::span<const Catalog> bases, Diagnostics& diagnostics) {
  Linker{catalog, bases, diagnostics}.link();
}

}  // namespace lateconf::detail
