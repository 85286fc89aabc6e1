#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "sim/cluster/fault_hook.hpp"
#include "sim/protocol/messages/logs.hpp"
#include "sim/protocol/messages/transactions.hpp"

namespace tarry::sim {

class Groups;
class Logs;
class Transactions;

/// Decodes each request, passes it through the fault hooks, hands it to its owner, and encodes the response.
/// The constructor has the table of who answers what. ApiVersions is answered from that table.
class Router {
 public:
  Router(Logs& logs, Groups& groups, Transactions& transactions);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  ~Router() = default;

  /// Waits for the connection's next request, and answers it. See `BrokerListener::Handler`.
  void handle(Connection& connection);
  void add_hook(std::unique_ptr<FaultHook> hook) { hooks_.push_back(std::move(hook)); }
  [[nodiscard]] const std::set<std::string>& unsupported_requests() const { return unsupported_; }

 private:
  struct Entry {
    protocol::Api api;
    std::function<void(Connection&, protocol::Decoder&)> handle;
  };

  /// `answer` takes the Connection and the decoded request, and returns the response.
  template <typename Request>
  void add(auto answer);
  template <typename Owner, typename Request>
  void add(Owner& owner, typename Request::Response (*answer)(Owner&, const Caller&, const Request&));
  template <typename Owner, typename Request>
  void add(Owner& owner, typename Request::Response (Owner::*answer)(const Caller&, const Request&));
  template <typename... Requests>
  void add_refused();

  void note_unsupported(const std::string& request);
  /// Calls each hook until one returns an error.
  Error first_error(const std::function<Error(FaultHook&)>& call);
  [[nodiscard]] protocol::ApiVersions::Response api_versions() const;
  protocol::FindCoordinator::Response find_coordinator(const protocol::FindCoordinator& request);
  protocol::Produce::Response produce(Connection& connection, const protocol::Produce& request);
  protocol::EndTxn::Response end_transaction(Connection& connection, const protocol::EndTxn& request);

  Logs* logs_;
  Groups* groups_;
  Transactions* transactions_;
  std::map<protocol::ApiKey, Entry> entries_;
  std::deque<std::unique_ptr<FaultHook>> hooks_;
  std::set<std::string> unsupported_;
};

}  // namespace tarry::sim
