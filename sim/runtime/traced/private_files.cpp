#include "sim/runtime/traced/private_files.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <ranges>
#include <utility>

namespace tarry::sim::traced {
namespace {

namespace fs = std::filesystem;

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::optional<std::string> real_path_in_proc(const std::string& path) {
  constexpr std::array visible{"/proc/self/auxv",    "/proc/self/cmdline", "/proc/self/cwd",
                               "/proc/self/environ", "/proc/self/exe",     "/proc/self/fd",
                               "/proc/self/maps"};
  const auto shows = [&](const char* entry) { return is_within(path, entry); };
  if (path == "/proc" || path == "/proc/self" || std::ranges::any_of(visible, shows)) return path;
  return std::nullopt;
}

}  // namespace

PrivateFiles::PrivateFiles(const ProgramOptions& options, std::string host_name)
    : options_{&options}, host_name_{std::move(host_name)} {
  const fs::path& root = options.private_folder;
  fs::remove_all(root / "tmp");
  for (const char* folder : {"tmp", "data", "etc"}) fs::create_directories(root / folder);
  root_ = fs::canonical(root);
  std::ofstream{root / "etc/hosts"} << "127.0.0.1 localhost " << host_name_ << '\n';
  std::ofstream{root / "etc/resolv.conf"} << "nameserver 127.0.0.1\noptions single-request\n";
  std::ofstream{root / "etc/nsswitch.conf"} << "passwd: files\ngroup: files\nhosts: files dns\n";
}

std::optional<std::string> PrivateFiles::real_path(const std::string& path) const {
  constexpr std::string_view tmp = "/tmp/";
  if (is_within(path, private_root)) return root_ + path.substr(private_root.size());
  if (path == "/etc/hosts" || path == "/etc/resolv.conf" || path == "/etc/nsswitch.conf") return root_ + path;
  if (is_within(path, "/sys")) return std::nullopt;
  if (is_within(path, "/proc")) return real_path_in_proc(path);
  if (path.starts_with(tmp) && is_private_in_tmp(path.substr(0, path.find('/', tmp.size()))))
    return root_ + path;
  return path;
}

std::string PrivateFiles::visible_path(const std::string& real) const {
  return is_within(real, root_) ? std::string{private_root} + real.substr(root_.size()) : real;
}

bool PrivateFiles::is_private_in_tmp(const std::string& name) const {
  // These are often left over from a real run.
  if (name.starts_with("/tmp/hsperfdata_") || name == "/tmp/kafka-streams") return true;
  const auto mentions = [&](const std::string& text) { return text.find(name) != std::string::npos; };
  std::error_code ignored;
  return !fs::exists(name, ignored) && std::ranges::none_of(options_->arguments, mentions) &&
         std::ranges::none_of(options_->environment | std::views::values, mentions);
}

}  // namespace tarry::sim::traced
