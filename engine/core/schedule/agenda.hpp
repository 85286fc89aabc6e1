#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/core/schedule/entry.hpp"

namespace tarry::core {

/// The index of one partition's schedules, by rank and by name, in about 65 bytes each.
///
/// A pointer to an entry lasts until the next change.
class Agenda {
 public:
  Agenda();
  Agenda(Agenda&& other) noexcept;
  Agenda& operator=(Agenda&& other) noexcept;
  ~Agenda();

  /// Replaces one of the same rank.
  void put(const Entry& entry);
  /// Both do nothing if it has no such entry.
  void erase(const Rank& rank);
  void set_place(const Rank& rank, Offset place);

  [[nodiscard]] std::size_t size() const;
  /// These three give null if there is none.
  [[nodiscard]] const Entry* find(const Rank& rank) const;
  [[nodiscard]] const Entry* first() const;
  [[nodiscard]] const Entry* after(const Rank& rank) const;
  [[nodiscard]] std::vector<Rank> named(const Name& name) const;

  /// From now on, `elders` counts the entries below this offset that have a name.
  void mark_elders(Offset below);
  [[nodiscard]] std::size_t elders() const;

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace tarry::core
