#include "kernel/survival/pair_sizes.hpp"

#include <cmath>

namespace rankroc {
namespace {

// Each row once in each role, weighing `sizes` in all.
Subjects in_both_roles(const Worker& worker, const Timeline& timeline, const Roles<double>& shares,
                       Weights sizes) {
  const std::size_t n = timeline.size();
  Subjects both{Buffer<Class>(2 * n), Buffer<double>(2 * n)};
  both.total_weights = sizes;
  worker.in_order(n, [&](std::size_t place) {
    for (Class c : {kNegative, kPositive}) {
      const double share = (c == kPositive ? shares.leading : shares.trailing)[place];
      both.classes[2 * place + c] = share > 0 ? c : kOmitted;
      both.weights[2 * place + c] = share * sizes.of[c];
      both.counts.of[c] += share > 0;
    }
  });
  return both;
}

Weights unweighted_sizes(const Worker& worker, const Timeline& timeline,
                         const Roles<double>& shares, const Subjects& subjects) {
  const double heaviest = std::ranges::max(subjects.total_weights.of);
  Weights sums{}, squares{};
  worker.in_order(timeline.size(), [&](std::size_t place) {
    for (Class c : {kNegative, kPositive}) {
      const double share = (c == kPositive ? shares.leading : shares.trailing)[place];
      const double own =
          share > 0 ? share / (subjects.weights[timeline.order[place]] / heaviest) : 0;
      sums.of[c] += own;
      squares.of[c] += own * own;
    }
  });
  return {{sums.of[0] * sums.of[0] / squares.of[0], sums.of[1] * sums.of[1] / squares.of[1]}};
}

}  // namespace

Weights role_sizes(const Worker& worker, const Timeline& timeline, const Roles<double>& shares,
                   const double* frequencies) {
  const auto size_of = [&](const Buffer<double>& role) {
    const double* own = role.data();
    if (!frequencies) {
      return 1 / sum_terms(worker, role.size(), [=](std::size_t k) { return own[k] * own[k]; });
    }
    return 1 / sum_terms(worker, role.size(), [&](std::size_t k) {
             return own[k] > 0 ? own[k] * own[k] / frequencies[timeline.order[k]] : 0;
           });
  };
  return {{size_of(shares.trailing), size_of(shares.leading)}};
}

std::optional<CautiousRoles> cautious_roles(const Worker& worker, const PairPlan& plan,
                                            const PairWeights& weights, const Cohort& cohort,
                                            std::size_t n_units) {
  const Timeline& line = plan.timeline;
  const Subjects& subjects = *cohort.subjects;
  const PlacedRanks all_tied{Buffer<Row>(line.size()), 1};
  worker.in_order(line.size(), [&](std::size_t place) { all_tied.at[place] = 0; });
  const PairInfluences pairs = pair_influences(worker, plan, weights, all_tied);
  if (std::isnan(pairs.concordance.estimate)) return {};

  const double* frequencies = subjects.frequencies ? subjects.weights.data() : nullptr;
  const bool sampled = subjects.weights.data() && !frequencies;
  const Weights sizes = role_sizes(worker, line, pairs.shares, frequencies);
  Subjects both = in_both_roles(worker, line, pairs.shares, sizes);
  both.frequencies = !sampled;  // The sizes then stay as they are, unless clusters are few.
  const Buffer<Row> units(n_units ? both.size() : 0);
  worker.in_order(units.size(),
                  [&](std::size_t k) { units[k] = cohort.unit_of_row[line.order[k / 2]]; });
  return CautiousRoles{sampled ? unweighted_sizes(worker, line, pairs.shares, subjects) : sizes,
                       cautious_sizes(worker, {&both, units.data()}, n_units)};
}

}  // namespace rankroc
