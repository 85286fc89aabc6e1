#pragma once

#include <netinet/in.h>

#include <string>
#include <string_view>
#include <vector>

// The DNS server that programs ask. It gives each host name an address of its own, at which nothing can be
// reached. A connection to "db:5432" is then refused, and the report can name it.
namespace tarry::sim::traced {

inline constexpr in_port_t name_server_port = 53;

/// `names` holds the names so far, and gets any new one. Returns nothing for a malformed query.
std::string answer_query(std::string_view query, std::vector<std::string>& names);

/// As "host:port", with the name that was looked up if there was one.
std::string describe_address(const sockaddr_in& address, const std::vector<std::string>& names);

}  // namespace tarry::sim::traced
