#include "kernel/survival/lane_pairs.hpp"

#include "kernel/survival/epochs.hpp"

namespace rankroc {
namespace {

PlacedRanks merged(const Worker& worker, const PlacedRanks& ranks, const Row* order,
                   const Class* classes) {
  std::vector<Row> table(ranks.count);
  worker.in_order(ranks.at.size(), [&](std::size_t place) {
    table[ranks.at[place]] |= classes[order[place]] == kPositive;
  });
  Row cell = 0, previous = 0;
  worker.in_order(table.size(), [&](std::size_t rank) {
    const Row leads = table[rank];
    table[rank] = cell += leads | std::exchange(previous, leads);
  });
  PlacedRanks result{Buffer<Row>(ranks.at.size()), std::size_t{cell} + 1};
  worker.in_order(ranks.at.size(),
                  [&](std::size_t place) { result.at[place] = table[ranks.at[place]]; });
  return result;
}

DrawnFollowUp follow_up_of(const Worker& worker, const Timeline& line, const Subjects& subjects) {
  const Buffer<bool> used(line.size());
  worker.in_order(line.size(),
                  [&](std::size_t row) { used[row] = subjects.classes[row] != kOmitted; });
  return follow_up_to(worker, line, line.times,
                      {reinterpret_cast<const char*>(used.data()), 1, Dtype::kBool}, false);
}

}  // namespace

bool LanePairCounts::suits(const Worker& worker, const RankedCohort& cohort,
                           const RowDraws& draws) {
  constexpr std::size_t kMostMembers = 1 << 20;
  if (!draws.lanes() ||
      std::max<std::size_t>(draws.lanes()->members(), draws.rows()) > kMostMembers)
    return false;
  bool moderate = true;
  draws.each_member(worker, cohort.subjects, [&](std::size_t, Row, double weight) {
    moderate &= 1e-50 < weight && weight < 1e50;
  });
  return moderate && !(cohort.uno && cohort.plan.timeline.has_groups());
}

LanePairCounts::LanePairCounts(const Worker& worker, const RankedCohort& cohort,
                               const RowDraws& draws)
    : cohort_(cohort) {
  const Timeline& line = cohort.plan.timeline;
  const Class* classes = cohort.subjects.classes.data();
  for (const PlacedRanks& ranks : cohort.ranks) {
    most_ranks_ = std::max(
        most_ranks_, ranks_.emplace_back(merged(worker, ranks, line.order.data(), classes)).count);
  }
  DrawnFollowUp follow_up;
  if (cohort.uno) {
    follow_up = follow_up_of(worker, line, cohort.subjects);
    censoring_.emplace(worker, DrawnCohort{{&cohort.subjects}, &follow_up}, draws);
  }
  // The members that hold a row are neighbours.
  struct Holders {
    Row last, count;
    double weight;
  };
  std::vector<Holders> holders(line.size());
  draws.each_member(worker, cohort.subjects, [&](std::size_t row, Row member, double weight) {
    holders[row] = {member, holders[row].count + 1, weight};
  });
  for (const bool rivals : {false, true}) {
    const Route& route = rivals ? cohort.plan.to_rivals : cohort.plan.to_trailing;
    const auto add = [&](Row place, PairStep::Action action) {
      const Row row = line.order[place];
      const bool asks = action == PairStep::kAsk;
      if (asks ? classes[row] != kPositive : rivals && line.status[place] != kCompeting) return;
      const auto power = std::uint8_t(rivals ? 1 : 2 * (cohort.uno && asks));
      const auto [last, count, weight] = holders[row];
      for (Row k = 0; k < count; ++k) {
        routes_[rivals].push_back(
            {last - k, place, power ? follow_up.epoch_of_row[row] : 0, action, power, weight});
      }
    };
    worker.in_order(route.legs.size(), [&](std::size_t k) {
      const Leg leg = route.legs[k];
      if (leg.count > kMaxLeaf) worker.check();
      for (Row place = leg.first, i = 0; i < leg.count; ++i, place += Row(route.step)) {
        if (leg.action == Leg::kAsk || leg.action == Leg::kAskThenEnter) add(place, PairStep::kAsk);
        if (leg.action != Leg::kAsk)
          add(place, leg.action == Leg::kForget ? PairStep::kForget : PairStep::kEnter);
      }
    });
  }
}

void LanePairCounts::count(const Worker& worker, const DrawCounts* counts, std::size_t first,
                           std::size_t n, Space& space) const {
  if (!space.tree.data()) space.tree = Buffer<Lanes<double>>(most_ranks_ + 1);
  const Lanes<double>* factors =
      censoring_ ? censoring_->reweigh(worker, counts, space.factors).factors : nullptr;
  for (std::size_t k = 0; k < ranks_.size(); ++k) {
    LaneSweep state{counts, factors, ranks_[k].at.data(), space.tree.data(), ranks_[k].count};
    for (const std::vector<PairStep>& steps : routes_) {
      if (steps.empty()) continue;
      worker.in_order(state.n_ranks + 1, [&](std::size_t node) { state.tree[node] = {}; });
      state.entered = {};
      for (std::size_t done = 0; done < steps.size(); done += kMaxLeaf) {
        worker.check();
        censored_routines().sweep(state, &steps[done],
                                  std::min<std::size_t>(kMaxLeaf, steps.size() - done));
      }
    }
    for (std::size_t lane = 0; lane < n; ++lane) {
      const double twice_all = 2 * state.all.of[lane];
      cohort_.replicates[k][first + lane] =
          std::max(twice_all - state.twice_lower.of[lane], 0.0) / twice_all;
    }
  }
}

}  // namespace rankroc
