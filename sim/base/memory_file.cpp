#include "sim/base/memory_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "sim/base/harness_error.hpp"

namespace tarry::sim {
namespace {

auto checked(auto result) {
  if (result < 0) throw HarnessError{std::string{"cannot use a file in memory: "} + std::strerror(errno)};
  return result;
}

}  // namespace

MemoryFile::MemoryFile(std::string_view text) : descriptor_{checked(memfd_create("tarry-sim", MFD_CLOEXEC))} {
  checked(fcntl(descriptor_, F_SETFL, O_APPEND));
  append(text);
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::share_with_programs() const {
  checked(fcntl(descriptor_, F_SETFD, 0));
  return "/proc/self/fd/" + std::to_string(descriptor_);
}

void MemoryFile::append(std::string_view text) const {
  while (!text.empty())
    text.remove_prefix(static_cast<std::size_t>(checked(write(descriptor_, text.data(), text.size()))));
}

std::string MemoryFile::text() const {
  std::string text(static_cast<std::size_t>(checked(lseek(descriptor_, 0, SEEK_END))), '\0');
  for (std::size_t done = 0; done < text.size();) {
    done += static_cast<std::size_t>(
        checked(pread(descriptor_, &text[done], text.size() - done, static_cast<off_t>(done))));
  }
  return text;
}

}  // namespace tarry::sim
