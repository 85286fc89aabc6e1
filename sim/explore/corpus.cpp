#include "sim/explore/corpus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "sim/run/files.hpp"
#include "sim/run/known_names.hpp"
#include "sim/scenario/print.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view search_prefix = "# Search: ";
constexpr std::string_view situation_prefix = "# Reached: ";
constexpr std::string_view times_prefix = "# Events at:";

}  // namespace

void save_corpus_entry(const CorpusEntry& entry, const fs::path& folder) {
  constexpr std::size_t times_per_line = 6;
  std::string text = fmt::format("{}{}\n", search_prefix, entry.search_name);
  for (const std::string& situation : entry.coverage.situations)
    text += fmt::format("{}{}\n", situation_prefix, situation);
  text += '\n' + to_toml(entry.scenario, fs::absolute(folder));
  for (std::size_t count = 0; const Instant time : entry.coverage.event_times) {
    if (count++ % times_per_line == 0) text += fmt::format("\n{}", times_prefix);
    text += ' ' + duration_to_text(time);
  }
  text += '\n';
  write_file(folder / fmt::format("{:016x}.toml", Digest{}.add(text).value()), text);
}

std::vector<fs::path> corpus_files(const fs::path& folder) {
  std::vector<fs::path> files = scenario_files_in(folder);
  std::ranges::stable_sort(files, {}, &fs::path::filename);
  files.erase(std::ranges::unique(files, {}, &fs::path::filename).begin(), files.end());
  return files;
}

CorpusEntry load_corpus_entry(const fs::path& file) {
  const std::string text = read_text_file(file);
  CorpusEntry entry{.scenario = parse_scenario(text, file, known_names()), .coverage = {}, .search_name = {}};
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(search_prefix)) entry.search_name = line.substr(search_prefix.size());
    if (line.starts_with(situation_prefix))
      entry.coverage.situations.push_back(line.substr(situation_prefix.size()));
    if (!line.starts_with(times_prefix)) continue;
    std::istringstream times{line.substr(times_prefix.size())};
    for (std::string time; times >> time;) entry.coverage.event_times.push_back(duration_from_text(time));
  }
  return entry;
}

}  // namespace tarry::sim
