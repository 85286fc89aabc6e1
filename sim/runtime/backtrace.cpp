#include "sim/runtime/backtrace.hpp"

#include <absl/debugging/symbolize.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <span>

namespace tarry::sim {
namespace {

constexpr int max_frames = 32;

void append_frame(FixedText& text, const char* address) {
  std::array<char, 200> name{};
  text << "\n  at " << (absl::Symbolize(address, name.data(), name.size()) ? name.data() : "?");

  Dl_info file{};
  link_map* loaded = nullptr;
  if (dladdr1(address, &file, reinterpret_cast<void**>(&loaded), RTLD_DL_LINKMAP) == 0) return;
  const std::string_view path = file.dli_fname;
  // Unlike the address, the offset is the same in every run.
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - loaded->l_addr;
  std::array<char, 16> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), offset, 16).ptr;
  text << " (" << path.substr(path.rfind('/') + 1) << "+0x" << std::string_view{digits.cbegin(), end} << ")";
}

}  // namespace

void prepare_backtraces() {
  void* frame = nullptr;
  backtrace(&frame, 1);
}

void append_backtrace(FixedText& text, const void* handler_return) {
  std::array<void*, max_frames> buffer{};
  const std::span frames{buffer.data(), static_cast<std::size_t>(backtrace(buffer.data(), max_frames))};
  auto frame = std::ranges::find(frames, handler_return);
  if (frames.end() - frame < 2) return;
  ++frame;
  append_frame(text, static_cast<const char*>(*frame));
  // The others are return addresses, which point just past their calls.
  while (++frame != frames.end()) append_frame(text, static_cast<const char*>(*frame) - 1);
}

}  // namespace tarry::sim
