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

/// The thread-local variables of the program or of one shared library.
struct TlsModule {
  std::size_t id = 0;
  std::vector<std::byte> initial;  ///< The contents with which a new thread starts.
  std::byte* live = nullptr;       ///< The real thread's block.
};

struct TlsModules {
  TlsModule program;
  TlsModule librdkafka;
  std::byte* exceptions = reinterpret_cast<std::byte*>(abi::__cxa_get_globals());
};

TlsModule read_tls_module(const dl_phdr_info& object) {
  TlsModule module{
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

const TlsModules& modules() {
  static const TlsModules found = [] {
    TlsModules result;
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* data) {
          const std::string_view name = object->dlpi_name;
          // The dynamic linker lists the program itself without a name.
          if (name.empty()) static_cast<TlsModules*>(data)->program = read_tls_module(*object);
          if (name.substr(name.rfind('/') + 1).starts_with("librdkafka.so")) {
            static_cast<TlsModules*>(data)->librdkafka = read_tls_module(*object);
          }
          return 0;
        },
        &result);
    return result;
  }();
  return found;
}

}  // namespace

ThreadLocals::ThreadLocals() : program_{modules().program.initial} {}

std::byte* ThreadLocals::librdkafka_block() {
  if (librdkafka_.empty()) librdkafka_ = modules().librdkafka.initial;
  return librdkafka_.data();
}

void ThreadLocals::exchange() {
  const TlsModules& real = modules();
  std::swap(errno_, errno);
  const auto exceptions = exceptions_;
  std::memcpy(exceptions_.data(), real.exceptions, exceptions.size());
  std::memcpy(real.exceptions, exceptions.data(), exceptions.size());
  // Two copies are many times as fast as swapping byte by byte, and this runs at every switch.
  static std::vector<std::byte> outgoing(program_.size());
  std::memcpy(outgoing.data(), real.program.live, outgoing.size());
  std::memcpy(real.program.live, program_.data(), program_.size());
  program_.swap(outgoing);
}

bool ThreadLocals::is_librdkafka(std::size_t module) { return module == modules().librdkafka.id; }

}  // namespace tarry::sim
