#pragma once

#include "sim/protocol/messages/refused.hpp"

// The answers to requests that the simulated cluster offers but does not carry out. It offers them so that it
// sees them, and can name them in the summary. Those about security get what a Kafka with no SASL listener
// and no authorizer answers.
namespace tarry::sim {

inline const protocol::Refusal no_authorizer{protocol::Error::security_disabled,
                                             "the cluster has no authorizer"};
inline const protocol::Refusal not_simulated{protocol::Error::unsupported_version,
                                             "tarry-sim does not simulate this"};

inline protocol::SaslHandshake::Response refusal_of(const protocol::SaslHandshake& /*request*/) {
  return {protocol::Error::illegal_sasl_state};
}

inline protocol::DescribeAcls::Response refusal_of(const protocol::DescribeAcls& /*request*/) {
  return {{no_authorizer}};
}

inline protocol::CreateAcls::Response refusal_of(const protocol::CreateAcls& request) {
  return {std::vector(request.acls.size(), no_authorizer)};
}

inline protocol::DeleteAcls::Response refusal_of(const protocol::DeleteAcls& request) {
  return {std::vector(request.filters.size(), protocol::RefusedSearch{no_authorizer})};
}

template <typename Change>
auto refusal_of(const protocol::ConfigChanges<Change>& request) {
  typename protocol::ConfigChanges<Change>::Response response;
  for (const auto& resource : request.resources)
    response.results.push_back({not_simulated, resource.type, resource.name});
  return response;
}

inline protocol::OffsetDelete::Response refusal_of(const protocol::OffsetDelete& /*request*/) {
  return {not_simulated.error};
}

}  // namespace tarry::sim
