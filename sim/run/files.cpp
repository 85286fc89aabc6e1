#include "sim/run/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "sim/base/harness_error.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {

namespace fs = std::filesystem;

std::vector<fs::path> scenario_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
    // Editors and file managers leave hidden files that are not scenarios, such as "._crash.toml".
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.is_regular_file() && entry.path().extension() == ".toml" && !hidden)
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void make_output_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) {
    throw ConfigError{fmt::format("{}: cannot make this folder: {}", folder.string(), error.message())};
  }
}

void write_file(const fs::path& file, std::string_view text) {
  // A device or a link, such as /dev/stdout, must be written to and not replaced.
  const bool in_place = fs::is_symlink(file) || (fs::exists(file) && !fs::is_regular_file(file));
  const fs::path written = in_place ? file : fs::path{file.string() + ".part"};
  std::ofstream stream{written, std::ios::binary};
  if (!(stream << text).flush()) throw HarnessError{fmt::format("cannot write {}", file.string())};
  if (!in_place) fs::rename(written, file);
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path() / "tarry-sim-XXXXXX");
  if (mkdtemp(name.data()) == nullptr)
    throw HarnessError{fmt::format("cannot make the folder {}: {}", name, std::strerror(errno))};
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tarry::sim
