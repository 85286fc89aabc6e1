#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/explore/corpus.hpp"
#include "sim/explore/novelty.hpp"
#include "sim/explore/search_space.hpp"

namespace tarry::sim {

/// Chooses each scenario by what the earlier runs reached.
///
/// A scenario that reaches a new situation joins the corpus. A later run is either a fresh draw, or a
/// mutation of a corpus entry whose situations are still rare. The choices depend only on the calls and their
/// order.
class GuidedSearch {
 public:
  /// The space must outlive it. With an empty `folder`, the corpus is only in memory.
  GuidedSearch(const SearchSpace& space, std::filesystem::path folder)
      : space_{&space}, folder_{std::move(folder)} {}

  /// Reads the folder. Returns a warning for each kind of file that it could not use.
  std::vector<std::string> load_corpus();

  /// The next scenario to run. A mutation keeps its parent's seed, so that the events it aims at recur.
  Scenario choose(Seed seed);
  void learn(const Scenario& scenario, const Coverage& coverage);

  [[nodiscard]] std::size_t corpus_size() const { return corpus_.size(); }
  [[nodiscard]] std::size_t situations() const { return runs_by_situation_.size(); }

 private:
  struct Member {
    CorpusEntry entry;
    std::vector<const std::uint64_t*>
        runs{};  ///< For each of the entry's situations, the runs that reached it.
    std::uint64_t mutations = 0;
    double cost = 1;
  };

  [[nodiscard]] double share_of_mutations() const;
  void add_to_corpus(CorpusEntry entry);
  [[nodiscard]] Scenario draw_novel(Seed seed, Random& random) const;
  std::optional<Scenario> mutate(Random& random);
  Member& choose_parent(Random& random);

  const SearchSpace* space_;
  std::filesystem::path folder_;
  std::vector<Member> corpus_;
  std::map<std::string, std::uint64_t> runs_by_situation_;
  Novelty novelty_;
  std::uint64_t runs_ = 0;  ///< Those that this search has learned from.
  std::uint64_t runs_without_news_ = 0;
};

}  // namespace tarry::sim
