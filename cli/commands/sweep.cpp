#include <array>

#include <fmt/format.h>
#include <lateconf/sweep.hpp>
#include <lateconf/tmp_factory.hpp>

#include "commands/commands.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace lateconf::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::array<std::pair<char, std::chrono::seconds>, 5> time_units{
    {{'w', 168h}, {'d', 24h}, {'h', 1h}, {'m', 1min}, {'s', 1s}}};

std::string format_age(std::chrono::seconds age) {
  for (const auto& [suffix, unit] : time_units) {
    if (age >= 2 * unit) return fmt::format("{}{}", age / unit, suffix);
  }
  return fmt::format("{}s", age.count());
}

std::string format_size(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 10240 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", bytes, units.at(unit));
}

/// A progress line on standard error. It appears only if the sweep takes longer than 200 ms.
class ProgressLine {
 public:
  explicit ProgressLine(const Terminal& terminal) : terminal_{terminal} {}

  void update(std::size_t done_count, std::size_t total_count) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_update_) return;
    next_update_ = now + 100ms;
    is_visible_ = true;
    terminal_.print_stderr(fmt::format("\rsweeping: {} of {}", done_count, total_count));
  }
  void clear() const { terminal_.print_stderr(is_visible_ ? "\r\033[K" : ""); }

 private:
  const Terminal& terminal_;
  std::chrono::steady_clock::time_point next_update_ = std::chrono::steady_clock::now() + 200ms;
  bool is_visible_ = false;
};

int run_sweep(const Invocation& invocation) {
  const auto& [program, terminal, arguments] = invocation;
  SweepOptions options{.dry_run = arguments.dry_run};
  if (const auto age = detail::parse_duration(arguments.older_than); age && arguments.older_than != "0")
    options.legacy_older_than = std::chrono::ceil<std::chrono::seconds>(*age);
  if (arguments.legacy && !options.legacy_older_than) {
    terminal.report(
        Diagnostic{.message = "invalid duration " + detail::quote_text(arguments.older_than) + " for --older-than",
                   .fix = "write a number and s, m, h, d or w, such as 12h"});
    return usage_error_status;
  }
  const Context context{invocation};
  const auto base = context.config().get(context.application().get_tmp_setting().name).as<TmpBase>();
  ProgressLine progress{terminal};
  if (terminal.is_tty(Stream::error))
    options.progress = [&](std::size_t done_count, std::size_t total_count) {
      progress.update(done_count, total_count);
    };
  const auto directories = lateconf::sweep(base, options);
  progress.clear();

  const std::string_view removed_label = arguments.dry_run ? "would remove" : "removed";
  Diagnostics diagnostics = TmpFactory{base}.check();
  std::string text;
  std::size_t removed_count = 0;
  std::uint64_t removed_bytes = 0;
  for (const SweptDirectory& directory : directories) {
    const std::string_view kept_label = directory.diagnostics.empty() ? "left" : "failed";
    text +=
        fmt::format("{:<8}  {:>9}  {:>4}  {:<12}  {}\n", to_string(directory.state), format_size(directory.bytes),
                    format_age(directory.age), directory.removed ? removed_label : kept_label, directory.path.native());
    detail::append(diagnostics, directory.diagnostics);
    removed_count += directory.removed ? 1 : 0;
    removed_bytes += directory.removed ? directory.bytes : 0;
  }
  terminal.print(text + fmt::format("{} {} of {} in {}, {}\n", removed_label, removed_count, directories.size(),
                                    base.location().native(), format_size(removed_bytes)));
  return context.report_with_warnings(diagnostics) ? 0 : 1;
}

}  // namespace

Command make_sweep_command() {
  return {.name = "sweep",
          .summary = "List temp directories, and remove those of dead processes",
          .run = run_sweep,
          .options = {{"-n,--dry-run", &Arguments::dry_run, "Remove nothing"},
                      {.names = "--legacy",
                       .field = &Arguments::legacy,
                       .help = "Also remove stock Ansible's directories and those without a lease, which may be in use",
                       .needs = {"--older-than"}},
                      {.names = "--older-than",
                       .field = &Arguments::older_than,
                       .help = "The minimum age for --legacy, such as 90m, 12h or 7d",
                       .value_name = "DURATION",
                       .needs = {"--legacy"}}},
          .examples = {"sweep --dry-run", "sweep --legacy --older-than 7d"}};
}

}  // namespace lateconf::cli
