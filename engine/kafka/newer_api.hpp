#pragma once

#include <dlfcn.h>

namespace tarry::kafka {

/// Tarry is compiled against an older librdkafka than it may run with, so it looks newer functions up by
/// name. Null if the loaded version does not have the function.
template <typename Function>
Function* find_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));  // NOLINT(*-reinterpret-cast)
}

}  // namespace tarry::kafka
