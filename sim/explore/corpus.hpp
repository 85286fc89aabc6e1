#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/run/coverage.hpp"

// A corpus on disk: a folder of scenario files, whose comments say what each one reached. A file is named by
// its content and depends on no other, so folders merge by copying.
namespace tarry::sim {

struct CorpusEntry {
  Scenario scenario;
  Coverage coverage;        ///< It has only the situations that were new when the scenario ran.
  std::string search_name;  ///< See `SearchSpace::name`.
};

/// Throws HarnessError.
void save_corpus_entry(const CorpusEntry& entry, const std::filesystem::path& folder);

/// The scenario files in the folder and its subfolders, in an order that depends only on their names.
std::vector<std::filesystem::path> corpus_files(const std::filesystem::path& folder);

/// Throws ConfigError.
CorpusEntry load_corpus_entry(const std::filesystem::path& file);

}  // namespace tarry::sim
