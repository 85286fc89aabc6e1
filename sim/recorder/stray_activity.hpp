#pragma once

#include <set>
#include <string>
#include <string_view>

namespace tarry::sim {

/// What the instances did that fits none of the routes. It helps to explain a run in which a subject and its
/// scenario do not match.
struct StrayActivity {
  /// A few names, however many are added.
  class Names {
   public:
    void add(std::string_view name) {
      if (names_.size() < 10) names_.emplace(name);
    }
    [[nodiscard]] const std::set<std::string>& all() const { return names_; }

   private:
    std::set<std::string> names_;
  };

  Names missing_topics;
  Names groups;
  Names topics_read;
  Names topics_written;
  Names targets_without_token;  ///< The routes' targets that got an output with no record's id in it.
};

}  // namespace tarry::sim
