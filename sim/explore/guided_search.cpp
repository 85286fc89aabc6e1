#include "sim/explore/guided_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/explore/draw.hpp"
#include "sim/explore/mutate.hpp"
#include "sim/explore/run_cost.hpp"
#include "sim/explore/simplify.hpp"

namespace tarry::sim {
namespace {

constexpr int draws_per_run = 64;
constexpr int mutations_per_run = 8;

}  // namespace

std::vector<std::string> GuidedSearch::load_corpus() {
  std::vector<std::string> warnings;
  if (folder_.empty()) return warnings;
  std::size_t foreign = 0;
  for (const std::filesystem::path& file : corpus_files(folder_)) {
    try {
      CorpusEntry entry = load_corpus_entry(file);
      std::optional<Scenario> scenario =
          entry.search_name == space_->name() ? space_->adopt(entry.scenario) : std::nullopt;
      if (!scenario) {
        ++foreign;
        continue;
      }
      entry.scenario = std::move(*scenario);
      novelty_.note_run(entry.scenario);
      for (const std::string& situation : entry.coverage.situations) ++runs_by_situation_[situation];
      add_to_corpus(std::move(entry));
    } catch (const ConfigError& error) {
      warnings.push_back(fmt::format("{} is left out of the corpus: {}", file.string(), error.what()));
    }
  }
  if (foreign > 0)
    warnings.push_back(
        fmt::format("{} of the files in {} are not from a search like this one, and are left out", foreign,
                    folder_.string()));
  return warnings;
}

// Fresh draws do better for as long as nearly every run reaches something new.
double GuidedSearch::share_of_mutations() const {
  if (corpus_.empty()) return 0;
  return std::min(static_cast<double>(runs_without_news_) / static_cast<double>(runs_ + 8), 0.5);
}

Scenario GuidedSearch::choose(Seed seed) {
  Random random{seed, "guided search"};
  std::optional<Scenario> mutated = random.chance(share_of_mutations()) ? mutate(random) : std::nullopt;
  Scenario scenario = mutated ? std::move(*mutated) : draw_novel(seed, random);
  novelty_.note_run(scenario);
  return scenario;
}

void GuidedSearch::learn(const Scenario& scenario, const Coverage& coverage) {
  std::vector<std::string> new_situations;
  for (const std::string& situation : coverage.situations) {
    if (++runs_by_situation_[situation] == 1) new_situations.push_back(situation);
  }
  ++runs_;
  if (new_situations.empty()) {
    ++runs_without_news_;
    return;
  }
  add_to_corpus({scenario, {std::move(new_situations), coverage.event_times}, space_->name()});
  if (!folder_.empty()) save_corpus_entry(corpus_.back().entry, folder_);
}

void GuidedSearch::add_to_corpus(CorpusEntry entry) {
  Member& member = corpus_.emplace_back(std::move(entry));
  member.cost = estimated_run_cost(member.entry.scenario);
  for (const std::string& situation : member.entry.coverage.situations)
    member.runs.push_back(&runs_by_situation_.at(situation));
}

Scenario GuidedSearch::draw_novel(Seed seed, Random& random) const {
  Scenario best = space_->draw(seed);
  double best_novelty = novelty_.of(best);
  for (int count = 1; novelty_.has_runs() && count < draws_per_run; ++count) {
    const draw::LeastChance least_chance{count % 4 * 15};
    Scenario candidate = space_->draw(Seed{random.next()});
    if (const double novelty = novelty_.of(candidate); novelty > best_novelty) {
      best_novelty = novelty;
      best = std::move(candidate);
    }
  }
  best.seed = seed;
  return best;
}

std::optional<Scenario> GuidedSearch::mutate(Random& random) {
  const FaultOptions options = space_->fault_options();
  std::multimap<double, Scenario, std::greater<>> by_novelty;
  for (int count = 0; count < mutations_per_run; ++count) {
    Member& member = choose_parent(random);
    ++member.mutations;
    const CorpusEntry& parent = member.entry;
    const Scenario& other = corpus_[random.below(corpus_.size())].entry.scenario;
    Scenario child = space_->with_faults(parent.scenario, draw::with_seed(Seed{random.next()}, [&] {
                                           return mutate_faults(parent, other, options);
                                         }));
    const double novelty = novelty_.of(child);
    if (child.faults != parent.scenario.faults) by_novelty.emplace(novelty, std::move(child));
  }
  for (auto& [novelty, child] : by_novelty) {
    if (is_valid(child)) return std::move(child);
  }
  return std::nullopt;
}

GuidedSearch::Member& GuidedSearch::choose_parent(Random& random) {
  Member* chosen = &corpus_.front();
  double total = 0;
  for (Member& member : corpus_) {
    double rarity = 0;
    for (const std::uint64_t* runs : member.runs) rarity += 1 / static_cast<double>(*runs);
    const double weight = rarity / static_cast<double>(1 + member.mutations) / member.cost;
    total += weight;
    if (weight > 0 && random.chance(weight / total)) chosen = &member;
  }
  return *chosen;
}

}  // namespace tarry::sim
