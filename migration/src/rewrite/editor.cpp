#include "rewrite/editor.hpp"

namespace lateconf::detail {
namespace {

/// Finds the edits that can be made together, by bisecting those that fail.
class EditSearch {
 public:
  EditSearch(Editor editor, LineEdits& lines) : editor_{std::move(editor)}, original_{lines}, result_{lines} {}

  std::vector<const Edit*> run(std::span<const Edit* const> edits) && {
    add(edits);
    return std::move(accepted_);
  }

 private:
  /// Each attempt parses the whole file, so without a limit many failing edits would take quadratic time.
  static constexpr int max_failure_count = 128;

  void add(std::span<const Edit* const> edits) {
    if (edits.empty() || failure_count_ == max_failure_count) return;
    accepted_.append_range(edits);
    if (LineEdits lines = original_; editor_(accepted_, lines)) {
      result_ = std::move(lines);
      return;
    }
    ++failure_count_;
    accepted_.resize(accepted_.size() - edits.size());
    if (edits.size() == 1) return;
    add(edits.first(edits.size() / 2));
    add(edits.subspan(edits.size() / 2));
  }

  Editor editor_;
  const LineEdits original_;
  LineEdits& result_;
  std::vector<const Edit*> accepted_;
  int failure_count_ = 0;
};

}  // namespace

std::vector<const Edit*> apply_edits(const ConfigFile& file, const SettingIndex& settings,
                                     std::span<const Edit* const> edits, LineEdits& lines) {
  if (edits.empty()) return {};
  const auto make_editor = file.format() == Format::toml  ? make_toml_editor
                           : file.format() == Format::ini ? make_ini_editor
                                                          : make_dotenv_editor;
  return EditSearch{make_editor(file, settings), lines}.run(edits);
}

}  // namespace lateconf::detail
