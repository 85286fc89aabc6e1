// Replaces name resolution, so that a run never asks DNS. Every host name resolves to 127.0.0.1, the one
// address of the simulated network. The real functions still build the results: given numeric arguments, they
// look nothing up.

#include <netdb.h>

#include "sim/runtime/libc/interpose.hpp"

namespace tarry::sim::libc {
extern "C" {

int getaddrinfo(const char* host, const char* service, const addrinfo* hints, addrinfo** result) {
  if (!on_fiber()) return TARRY_REAL(getaddrinfo)(host, service, hints, result);
  addrinfo numeric{};
  numeric.ai_family = AF_INET;
  numeric.ai_socktype = SOCK_STREAM;
  numeric.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  return TARRY_REAL(getaddrinfo)("127.0.0.1", service, &numeric, result);
}

int getnameinfo(const sockaddr* address, socklen_t size, char* host, socklen_t host_size, char* service,
                socklen_t service_size, int flags) {
  if (on_fiber()) flags |= NI_NUMERICHOST | NI_NUMERICSERV;
  return TARRY_REAL(getnameinfo)(address, size, host, host_size, service, service_size, flags);
}

}  // extern "C"
}  // namespace tarry::sim::libc
