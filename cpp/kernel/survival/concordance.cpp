#include "kernel/survival/concordance.hpp"

#include <cmath>
#include <cstring>

#include "kernel/order/tie_table.hpp"

namespace rankroc {
namespace {

// What a sweep tells each place of its partners: the amount that outscores it, with half of the
// amount that ties, and the whole amount.
struct Answers {
  explicit Answers(std::size_t n) : outscoring(n), all(n) {}

  Buffer<double> outscoring, all;
};

// Returns the sums over the asking rows, for which a partner that outscores them is discordant.
template <class Amount>
auto sweep(const Worker& worker, const Route& route, const PlacedRanks& ranks,
           const Buffer<Amount>& asking, const Buffer<Amount>& entering, const Answers* answers) {
  using State = Sweep<Amount>;
  State state{};
  state.ranks = ranks.at.data(), state.n_ranks = ranks.count, state.step = route.step;
  state.entering = entering.data(), state.asking = asking.data();
  if (answers) state.lower_at = answers->outscoring.data(), state.all_at = answers->all.data();

  std::size_t starts[State::kMostDepth], size = State::kFanOut;
  for (std::size_t nodes = std::max<std::size_t>(ranks.count, 1); nodes > 1 || state.depth < 2;) {
    nodes = (nodes + State::kFanOut - 1) / State::kFanOut;
    starts[state.depth++] = std::exchange(size, size + nodes * State::kFanOut);
  }
  const Buffer<Amount> tree(size);
  worker.each_range(size, kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
    std::memset(tree.data() + first, 0, n * sizeof(Amount));
  });
  for (int level = 0; level < state.depth; ++level) state.levels[level] = &tree[starts[level]];

  const std::vector<Leg>& legs = route.legs;
  for (std::size_t first = 0, stop = 0; first < legs.size(); first = stop) {
    if (first) worker.check();
    for (std::size_t rows = 0; stop < legs.size() && rows < kPassRows; ++stop) {
      rows += legs[stop].count;
    }
    if constexpr (std::is_integral_v<Amount>) {
      sweep_routines().of_counts(state, &legs[first], stop - first);
    } else {
      sweep_routines().of_weights(state, &legs[first], stop - first);
    }
  }
  const auto others = state.lower + state.tied;
  return PairSums<typename State::Sum>{std::max(state.all, others) - others, state.lower,
                                       state.tied};
}

template <class Sum>
double total(const PairSums<Sum>& sums) {
  return double(sums.concordant + sums.discordant + sums.tied);
}

// Counts from the leading rows, which get `near` and, in Wolbers' pairs, `far`.
Concordance count(const Worker& worker, const PairPlan& plan, const PairWeights& weights,
                  const PlacedRanks& ranks, const Answers* near, const Answers* far) {
  if (weights.are_counts()) {
    const auto& [leading, trailing] = weights.counts;
    const auto exact = sweep(worker, plan.to_trailing, ranks, leading, trailing, near);
    return {double(2 * exact.concordant + exact.tied) / (2 * total(exact)),
            {double(exact.concordant), double(exact.discordant), double(exact.tied)},
            exact};
  }
  const auto& [leading, trailing] = weights.amounts;
  PairSums<double> sums = sweep(worker, plan.to_trailing, ranks, leading, trailing, near);
  if (plan.has_rivals()) {
    const Roles<double>& rivals = weights.rivals;
    const auto more = sweep(worker, plan.to_rivals, ranks, rivals.leading, rivals.trailing, far);
    sums = {sums.concordant + more.concordant, sums.discordant + more.discordant,
            sums.tied + more.tied};
  }
  return {(sums.concordant + sums.tied / 2) / total(sums), sums, {}};
}

Concordance unscaled(Concordance result, const PairWeights& weights) {
  auto& [concordant, discordant, tied] = result.weights;
  for (double* sum : {&concordant, &discordant, &tied}) *sum = *sum / weights.scale / weights.scale;
  return result;
}

// Turns a role's answers into its influences, and its shares of the pairs.
template <class Amount>
void weigh(const Worker& worker, const Answers& answers, const Buffer<Amount>& amounts,
           bool leading, const Concordance& whole) {
  // A partner that outscores a leading row is discordant, and concordant for a trailing one.
  const double mean = leading ? 1 - whole.estimate : whole.estimate, sign = leading ? -1 : 1;
  const double per_pair = 1 / total(whole.weights);
  worker.each_range(
      amounts.size(), kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
        double* __restrict outscoring = answers.outscoring.data(), * __restrict all =
                                                                       answers.all.data();
        const Amount* __restrict own = amounts.data();
        using Signed = std::conditional_t<std::is_integral_v<Amount>, std::int32_t, double>;
        for (std::size_t place = first; place < first + n; ++place) {
          const double share = Signed(own[place]) * per_pair;
          outscoring[place] = sign * share * (outscoring[place] - mean * all[place]);
          all[place] *= share;
        }
      });
}

}  // namespace

PlacedRanks rank_places(const Worker& worker, const Timeline& timeline, const Subjects& subjects,
                        const Scores& scores) {
  const std::size_t size = timeline.size();
  PlacedRanks ranks{Buffer<Row>(size), 0};
  const TieTable table = make_tie_table(worker, subjects, scores, true);
  ranks.count = table.tie_groups;
  Row* of_row = table.tie_group_of_row.data();
  worker.in_order(subjects.used() < size ? size : 0, [&](std::size_t row) {
    if (subjects.classes[row] == kOmitted) of_row[row] = 0;
  });
  worker.each_range(size, kPassRows / 4, [&](std::size_t first, std::size_t n, const Worker&) {
    const Row* __restrict order = timeline.order.data();
    Row* __restrict at = ranks.at.data();
#pragma GCC unroll 4
    for (std::size_t place = first; place < first + n; ++place) at[place] = of_row[order[place]];
  });
  return ranks;
}

Concordance concordance(const Worker& worker, const PairPlan& plan, const PairWeights& weights,
                        const PlacedRanks& ranks) {
  return unscaled(count(worker, plan, weights, ranks, nullptr, nullptr), weights);
}

PairInfluences pair_influences(const Worker& worker, const PairPlan& plan,
                               const PairWeights& weights, const PlacedRanks& ranks) {
  const Timeline& line = plan.timeline;
  const std::size_t size = line.size(), rivals = plan.has_rivals() ? size : 0;
  Answers leading(size), trailing(size), leading_rivals(rivals), trailing_rivals(rivals);
  const auto with_roles = [&](auto body) {
    weights.are_counts() ? body(weights.counts) : body(weights.amounts);
  };
  Concordance whole;
  worker.each(2, [&](std::size_t task, const Worker& alone) {
    if (task == 0) {
      whole = count(alone, plan, weights, ranks, &leading, &leading_rivals);
      return;
    }
    with_roles([&](const auto& roles) {
      sweep(alone, plan.to_leading, ranks, roles.trailing, roles.leading, &trailing);
    });
    if (!rivals) return;
    const Roles<double>& roles = weights.rivals;
    sweep(alone, plan.from_rivals, ranks, roles.trailing, roles.leading, &trailing_rivals);
  });
  if (std::isnan(whole.estimate)) return {whole, {}, {}};

  with_roles([&](const auto& roles) {
    weigh(worker, leading, roles.leading, true, whole);
    weigh(worker, trailing, roles.trailing, false, whole);
  });
  if (rivals) {
    weigh(worker, leading_rivals, weights.rivals.leading, true, whole);
    weigh(worker, trailing_rivals, weights.rivals.trailing, false, whole);
  }
  // Each of the two roles' answers becomes what the term for G takes.
  double *slopes = leading.outscoring.data(), *influences = trailing.outscoring.data();
  if (weights.censoring) {
    worker.each_range(size, kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
      for (std::size_t place = first; place < first + n; ++place) {
        influences[place] += slopes[place];
        slopes[place] *= 2;
      }
      for (std::size_t place = first; rivals && place < first + n; ++place) {
        const double own = leading_rivals.outscoring[place] + trailing_rivals.outscoring[place];
        influences[place] += own;
        slopes[place] += own;
        leading.all[place] += leading_rivals.all[place];
        trailing.all[place] += trailing_rivals.all[place];
      }
    });
    weights.censoring->add_term_by_place(worker, slopes, influences);
  }
  Buffer<double> of_row(size);
  worker.each_range(size, kPassRows / 4, [&](std::size_t first, std::size_t n, const Worker&) {
    const Row* __restrict order = line.order.data();
    double* __restrict out = of_row.data();
    const bool summed = bool(weights.censoring);
    for (std::size_t place = first; place < first + n; ++place) {
      out[order[place]] = summed ? influences[place] : slopes[place] + influences[place];
    }
  });
  return {unscaled(whole, weights),
          std::move(of_row),
          {std::move(leading.all), std::move(trailing.all)}};
}

}  // namespace rankroc
