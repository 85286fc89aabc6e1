#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "engine/core/types.hpp"

namespace tarry::core {

/// Records waiting to be sent, earliest first. Ties go by offset, so a lane's order is kept.
class Timetable {
 public:
  struct Departure {
    WallTime at;
    Ticket ticket;
  };

  [[nodiscard]] bool empty() const { return heap_.empty(); }
  [[nodiscard]] const Departure& next() const { return heap_.front(); }

  void add(Departure departure) {
    heap_.push_back(departure);
    std::ranges::push_heap(heap_, later);
  }

  Ticket take() {
    std::ranges::pop_heap(heap_, later);
    const Ticket ticket = heap_.back().ticket;
    heap_.pop_back();
    return ticket;
  }

  template <typename Predicate>
  void cancel_if(Predicate cancelled) {
    std::erase_if(heap_, [&](const Departure& departure) { return cancelled(departure.ticket); });
    std::ranges::make_heap(heap_, later);
  }

 private:
  static constexpr auto later = [](const Departure& a, const Departure& b) {
    return std::tie(a.at, a.ticket.offset, a.ticket.partition) >
           std::tie(b.at, b.ticket.offset, b.ticket.partition);
  };

  std::vector<Departure> heap_;
};

}  // namespace tarry::core
