#include <unistd.h>

#include <array>
#include <climits>
#include <cstring>
#include <unordered_map>

#include <lateconf/environment.hpp>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace {

std::string get_process_cwd() {
  std::array<char, PATH_MAX> buffer;  // NOLINT(*-member-init): getcwd fills it.
  return ::getcwd(buffer.data(), buffer.size()) != nullptr ? buffer.data() : "";
}

}  // namespace

struct Environment::Data {
  /// `NAME=value`, each followed by NUL.
  std::string block;
  std::string cwd;
  std::optional<std::string> home;
  std::vector<Variable> variables;
  std::unordered_map<std::string_view, std::string_view> values_by_name;

  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const {
    const auto found = values_by_name.find(name);
    return found != values_by_name.end() ? std::optional{found->second} : std::nullopt;
  }

  void parse_block() {
    for (const std::string_view assignment : detail::split(block, '\0')) {
      if (const std::size_t equals = assignment.find('='); equals != detail::npos)
        variables.emplace_back(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
    values_by_name.insert_range(variables);
    if (!home) home = find("HOME");
  }
};

Environment::Environment(std::shared_ptr<Data> data) : data_{std::move(data)} {}

Environment::Environment(const std::vector<std::pair<std::string, std::string>>& variables,
                         const std::filesystem::path& cwd, const std::filesystem::path& home) {
  auto data = std::make_shared<Data>();
  for (const auto& [name, value] : variables) data->block.append(name).append("=").append(value) += '\0';
  data->cwd = detail::make_absolute(cwd, cwd.is_absolute() ? "" : get_process_cwd());
  if (!home.empty()) data->home = home;
  data->parse_block();
  data_ = std::move(data);
}

Environment Environment::capture() {
  auto data = std::make_shared<Data>();
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) data->block.append(*entry) += '\0';
  data->cwd = get_process_cwd();
  data->parse_block();
  if (!data->home) data->home = detail::find_home({});
  return Environment{std::move(data)};
}

bool Environment::is_current() const {
  std::string_view rest = data_->block;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view assignment{*entry, std::strlen(*entry) + 1};
    if (!rest.starts_with(assignment)) return false;
    rest.remove_prefix(assignment.size());
  }
  return rest.empty() && data_->cwd == get_process_cwd();
}

std::optional<std::string_view> Environment::get(std::string_view name) const { return data_->find(name); }

std::span<const Environment::Variable> Environment::variables() const { return data_->variables; }
const std::string& Environment::cwd() const { return data_->cwd; }
const std::optional<std::string>& Environment::home() const { return data_->home; }

}  // namespace lateconf
