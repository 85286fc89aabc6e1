#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tarry::props {

using Duration = std::chrono::microseconds;

/// Time since the run began.
using Instant = Duration;
inline constexpr Instant never = Instant::max();

enum class RecordId : std::uint64_t {};

/// Hashes of a record's parts, in which null differs from empty. The headers that Tarry adds are left out.
struct Fingerprint {
  std::uint64_t key = 0;
  std::uint64_t value = 0;
  std::uint64_t headers = 0;

  bool operator==(const Fingerprint&) const = default;
};

/// Marks a record from a producer that promises the order of its calls. Its ids ascend in that order.
struct SendOrder {
  RecordId producer{};       ///< The id of its first record.
  std::uint64_t appended{};  ///< Ascending in the order in which the brokers appended records.
};

/// A timestamp that is plainly wrong does not count.
inline Instant delay_start(Instant timestamp, Instant written) {
  return timestamp > written + std::chrono::hours{1} ? written : timestamp;
}

/// A producer got the acknowledgement for a record.
struct Produced {
  Instant t{};
  RecordId id{};
  std::string topic{};
  std::int32_t partition = 0;
  std::int32_t partitions = 1;  ///< As many as its producer knew of.
  std::int64_t offset = 0;
  std::optional<std::string> key{};
  Instant sent{};
  Instant timestamp{};
  Fingerprint fingerprint{};
  std::optional<SendOrder> send_order{};
  std::optional<Instant> due{};  ///< By its own headers. Without one, a schedule route cannot deliver it.
};

/// A producer got the acknowledgement for what cancels or replaces this record.
struct Cancelled {
  Instant t{};
  RecordId id{};
};

/// A route's target, or its dead-letter topic, accepted a record.
struct Delivered {
  Instant t{};
  std::optional<RecordId> id{};  ///< None if it carries no id at all.
  std::string route{};
  std::optional<std::int32_t> partition{};  ///< Only in Kafka.
  int instance = 0;                         ///< 0 if it is not known.
  Fingerprint fingerprint{};
  std::optional<std::string> source{};  ///< Where it says that it came from, as "topic/partition/offset".
  bool dead_letter = false;
  std::optional<Instant> started{};   ///< When the handler was called.
  std::optional<Instant> appended{};  ///< If that is not `t`, as in a transaction. Order goes by it.
  bool misrouted = false;             ///< It named another topic.
};

/// A route that may drop records committed this one, which had reached no sink.
struct Dropped {
  Instant t{};
  RecordId id{};
  std::string route{};
};

/// A broker sent an instance the source's records from `begin` up to, but without, `end`.
struct Fetched {
  Instant t{};
  std::string route{};
  std::int32_t partition = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  int instance = 0;
};

/// The group told an instance all the partitions that it now has.
struct Assigned {
  Instant t{};
  std::string route{};
  int instance = 0;
  std::vector<std::int32_t> partitions{};
};

struct Committed {
  Instant t{};
  std::string route{};
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  int instance = 0;
};

/// A schedule route has committed past this record, and its store does not hold it.
struct Released {
  Instant t{};
  RecordId id{};
  std::string route{};
};

/// A set of a few that takes one pointer, since the largest event decides the size of them all.
template <typename T>
class SmallSet {
 public:
  SmallSet() = default;
  SmallSet(std::initializer_list<T> items) : items_{items} {}

  void insert(const T& item) {
    if (!contains(item)) items_.push_front(item);
  }
  [[nodiscard]] bool contains(const T& item) const { return std::ranges::find(items_, item) != items_.end(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }

 private:
  std::forward_list<T> items_;
};

/// What a fault may fairly cause. The checks go by this, so they need not know the kinds.
struct FaultEffects {
  bool opens_window = true;          ///< It opens a window.
  bool moves_keys = false;           ///< Under key order it opens another, one delay later.
  bool may_lose_commits = false;     ///< What its instance delivered may stay uncommitted.
  bool may_lose_acks = false;        ///< A send may be accepted without its sender knowing.
  bool may_expel = false;            ///< An instance may be expelled, unable to commit.
  bool outlasts_session = false;     ///< So long that one that is asked to stop may give up on its commit.
  Duration max_transit_time{};       ///< A send from its last moment may take this long to arrive.
  Duration clock_step{};             ///< Its instance's wall clock is off by this much.
  bool fails_sends = false;          ///< To the route's target, whatever that is.
  bool refuses_permanently = false;  ///< For good.
  bool cuts_off_kafka = false;       ///< Sends to any topic may fail.
  bool cuts_off_receivers = false;   ///< Sends to any URL may fail.
  bool affects_all_keys = false;     ///< Though it is aimed at one.
  /// Though it is aimed at one key, all that goes to these partitions of the target has had to wait.
  SmallSet<std::int32_t> stalls_partitions{};
  /// Whatever it is aimed at, it has kept a transaction open, and these routes have had to wait for that.
  SmallSet<std::string> stalls_routes{};
  /// As `may_lose_acks`, for these routes alone.
  SmallSet<std::string> routes_with_lost_acks{};
  /// These routes cannot write to their stores, and so cannot commit.
  SmallSet<std::string> routes_without_store{};
};

struct Fault {
  Instant t{};
  std::string kind{};
  Instant until{};
  int instance = 0;     ///< 0 if it is not aimed at one.
  std::string route{};  ///< Empty if it is not aimed at one.
  FaultEffects effects{};
  std::optional<std::string> key{};
};

struct InstanceChanged {
  enum class State : std::uint8_t {
    started,
    stopped,  ///< When asked to.
    killed,
    expelled,  ///< From the group of the route in `detail`.
    failed,    ///< It ended unasked, or did not when asked; `detail` says how.
  };

  Instant t{};
  int instance = 0;
  State state = State::started;
  std::string detail{};
};

/// The most that an instance ever had fetched and not yet delivered. Comes at the end of the run.
struct BufferPeak {
  Instant t{};
  int instance = 0;
  std::size_t bytes = 0;
  Instant reached{};
};

using Event = std::variant<Produced, Cancelled, Delivered, Dropped, Fetched, Assigned, Committed, Released,
                           Fault, InstanceChanged, BufferPeak>;

/// What was observed from outside the subject, in order of time.
using History = std::vector<Event>;

/// One line of history.jsonl, without its line feed.
std::string to_json(const Event& event);

}  // namespace tarry::props
