#include "sim/runtime/traced/name_server.hpp"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <fmt/core.h>
#include <resolv.h>

#include <algorithm>
#include <array>

namespace tarry::sim::traced {
namespace {

using namespace std::string_view_literals;

/// 198.18.0.0, which is reserved for tests.
constexpr std::uint32_t first_address = 0xC612'0000;

}  // namespace

std::string answer_query(std::string_view query, std::vector<std::string>& names) {
  if (query.size() < NS_HFIXEDSZ) return {};
  const auto* bytes = reinterpret_cast<const unsigned char*>(query.data());
  std::array<char, NS_MAXDNAME> name{};
  const int name_bytes =
      dn_expand(bytes, bytes + query.size(), bytes + NS_HFIXEDSZ, name.data(), name.size());
  const std::size_t question_end = NS_HFIXEDSZ + static_cast<std::size_t>(name_bytes) + NS_QFIXEDSZ;
  if (name_bytes < 0 || question_end > query.size()) return {};

  const bool asks_for_ipv4 = query.substr(question_end - NS_QFIXEDSZ, 2) == "\0\1"sv;
  // The header has the query's id, says "a response with no error", and counts the questions and answers.
  std::string response{query.substr(0, 2)};
  response += asks_for_ipv4 ? "\x85\x80\0\1\0\1\0\0\0\0"sv : "\x85\x80\0\1\0\0\0\0\0\0"sv;
  response += query.substr(NS_HFIXEDSZ, question_end - NS_HFIXEDSZ);
  if (!asks_for_ipv4) return response;

  const auto index = std::ranges::find(names, name.data()) - names.begin();
  if (index == std::ssize(names)) names.emplace_back(name.data());
  const std::uint32_t address = htonl(first_address + static_cast<std::uint32_t>(index));
  // The question's name, type and class, a lifetime of a minute, and four bytes of data.
  response += "\xC0\x0C\0\1\0\1\0\0\0\x3C\0\4"sv;
  return response.append(reinterpret_cast<const char*>(&address), sizeof address);
}

std::string describe_address(const sockaddr_in& address, const std::vector<std::string>& names) {
  const std::size_t index = ntohl(address.sin_addr.s_addr) - first_address;
  std::array<char, INET_ADDRSTRLEN> numbers{};
  inet_ntop(AF_INET, &address.sin_addr, numbers.data(), numbers.size());
  return fmt::format("{}:{}", index < names.size() ? names[index] : numbers.data(), ntohs(address.sin_port));
}

}  // namespace tarry::sim::traced
