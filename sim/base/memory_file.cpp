#include "sim/base/memory_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/base/checked_call.hpp"

namespace tarry::sim {
namespace {

constexpr const char* action = "use a file in memory";

}  // namespace

MemoryFile::MemoryFile(std::string_view text)
    : descriptor_{checked_call(memfd_create("tarry-sim", MFD_CLOEXEC), action)} {
  checked_call(fcntl(descriptor_, F_SETFL, O_APPEND), action);
  append(text);
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::share_with_programs() const {
  checked_call(fcntl(descriptor_, F_SETFD, 0), action);
  return "/proc/self/fd/" + std::to_string(descriptor_);
}

void MemoryFile::append(std::string_view text) const {
  while (!text.empty())
    text.remove_prefix(
        static_cast<std::size_t>(checked_call(write(descriptor_, text.data(), text.size()), action)));
}

std::string MemoryFile::text() const {
  std::string text(static_cast<std::size_t>(checked_call(lseek(descriptor_, 0, SEEK_END), action)), '\0');
  for (std::size_t done = 0; done < text.size();) {
    done += static_cast<std::size_t>(
        checked_call(pread(descriptor_, &text[done], text.size() - done, static_cast<off_t>(done)), action));
  }
  return text;
}

}  // namespace tarry::sim
