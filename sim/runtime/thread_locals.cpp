#include "sim/runtime/thread_locals.hpp"

#include <cxxabi.h>
#include <link.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace tarry::sim {
namespace {

struct Module {
  std::size_t id = 0;
  std::vector<std::byte> initial;
  std::byte* live = nullptr;
};

struct Modules {
  Module program;
  Module librdkafka;
  std::byte* exceptions = reinterpret_cast<std::byte*>(abi::__cxa_get_globals());
};

Module describe(const dl_phdr_info& object) {
  Module module{
      .id = object.dlpi_tls_modid, .initial = {}, .live = static_cast<std::byte*>(object.dlpi_tls_data)};
  for (const auto& segment : std::span{object.dlpi_phdr, object.dlpi_phnum}) {
    if (segment.p_type != PT_TLS) continue;
    module.initial.resize(segment.p_memsz);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const auto* image = reinterpret_cast<const std::byte*>(object.dlpi_addr + segment.p_vaddr);
    std::copy_n(image, segment.p_filesz, module.initial.begin());
  }
  return module;
}

const Modules& modules() {
  static const Modules found = [] {
    Modules result;
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* data) {
          const std::string_view name = object->dlpi_name;
          if (name.empty()) static_cast<Modules*>(data)->program = describe(*object);
          if (name.substr(name.rfind('/') + 1).starts_with("librdkafka.so")) {
            static_cast<Modules*>(data)->librdkafka = describe(*object);
          }
          return 0;
        },
        &result);
    return result;
  }();
  return found;
}

}  // namespace

ThreadLocals::ThreadLocals()
    : program_{modules().program.initial}, librdkafka_{modules().librdkafka.initial} {}

void ThreadLocals::exchange() {
  const Modules& real = modules();
  std::swap(errno_, errno);
  const auto exceptions = exceptions_;
  std::memcpy(exceptions_.data(), real.exceptions, exceptions.size());
  std::memcpy(real.exceptions, exceptions.data(), exceptions.size());
  std::swap_ranges(program_.begin(), program_.end(), real.program.live);
}

bool ThreadLocals::is_librdkafka(std::size_t module) { return module == modules().librdkafka.id; }

}  // namespace tarry::sim
