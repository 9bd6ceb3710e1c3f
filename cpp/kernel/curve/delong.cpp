#include "kernel/curve/delong.hpp"

#include <cmath>

#include "kernel/curve/statistics.hpp"
#include "kernel/order/ranking.hpp"
#include "kernel/simd/dispatch.hpp"

// A row's placement is twice the amount of the other class that is ranked ahead of it, ties
// counting half. It is the structural component up to scale and sign, and an exact integer.

namespace rankroc {
namespace {

// Calls use(row, class, placement) for each row in use.
template <class Amount, class Use>
void each_placement(const Worker& worker, const Subjects& subjects, const Row* group_of_row,
                    Curve<Amount> curve, Use use) {
  using Wide = std::conditional_t<std::is_integral_v<Amount>, std::int64_t, double>;
  worker.each_range(subjects.size(), kPassRows / 4,
                    [&](std::size_t first, std::size_t n, const Worker&) {
                      const Class* classes = subjects.classes.data();
                      const ByClass<Amount>* points = curve.data();
                      const Row* groups = group_of_row;
#pragma GCC unroll 4
                      for (std::size_t row = first; row < first + n; ++row) {
                        const std::size_t own = classes[row];
                        if (own == kOmitted) continue;
                        const ByClass<Amount>* point = points + groups[row];
                        use(row, own, Wide(point[0].of[own ^ 1]) + point[1].of[own ^ 1]);
                      }
                    });
}

// A walk along a ranking, which stops only between groups.
struct Walk {
  std::size_t place = 0;
  std::int64_t positives = 0;
  std::uint64_t twice_concordant = 0;

  void advance(const Ranking& ranking, std::size_t stop, std::int64_t* __restrict placements) {
    const Row* __restrict order = ranking.order.data();
    const std::uint8_t* __restrict marks = ranking.marks.data();
    std::size_t i = place;
    std::int64_t ahead[2] = {2 * positives, 2 * (std::int64_t(i) - positives)};
    std::uint64_t twice = twice_concordant;
    while (i < stop) {
      constexpr std::uint64_t kEightEnds = 0x0101010101010101 * kGroupEnd;
      std::uint64_t eight;
      std::memcpy(&eight, marks + i, sizeof eight);
      if (i + 8 <= stop && (eight & kEightEnds) == kEightEnds) {
#pragma GCC unroll 8
        for (int k = 0; k < 8; ++k, ++i) {
          const std::int64_t step = (marks[i] & kPositive) * 2, own = -(step >> 1);
          placements[order[i]] = (ahead[kPositive] & own) | (ahead[kNegative] & ~own);
          twice += ahead[kNegative] & ~own;
          ahead[kNegative] += step;
          ahead[kPositive] += 2 - step;
        }
        continue;
      }
      std::size_t end = i;
      std::int64_t found = 0;
      for (constexpr std::uint64_t kOnes = 0x0101010101010101;
           end + 8 <= stop && !(eight & kEightEnds); end += 8) {
        found += std::int64_t(eight * kOnes >> 56);
        std::memcpy(&eight, marks + end + 8, sizeof eight);
      }
      do found += marks[end] & kPositive;
      while (marks[end++] < kGroupEnd);
      const std::int64_t others = std::int64_t(end - i) - found;
      const std::int64_t shared[2] = {ahead[kNegative] + found, ahead[kPositive] + others};
      for (; i < end; ++i) placements[order[i]] = shared[marks[i] & kPositive];
      twice += others * shared[kNegative];
      ahead[kNegative] += 2 * found;
      ahead[kPositive] += 2 * others;
    }
    *this = {i, ahead[kNegative] / 2, twice};
  }
};

// Writes each row's placement, and returns twice the number of concordant pairs. After a sort they
// come straight from the ranking, which halves the random accesses that a table would take.
std::uint64_t place_rows(const Worker& worker, const Subjects& subjects, const Scores& scores,
                         std::int64_t* placements) {
  if (const auto table = table_without_sorting(worker, subjects, scores, true)) {
    each_placement(
        worker, subjects, table->group_of_row.data(), table->counts(),
        [=](std::size_t row, std::size_t, std::int64_t found) { placements[row] = found; });
    return twice_concordant(worker, table->counts());
  }
  const Ranking ranking = rank(worker, marker_of(subjects, scores));
  Walk walk;
  while (walk.place < subjects.used()) {
    if (walk.place) worker.check();
    walk.advance(ranking, std::min(subjects.used(), walk.place + kPassRows), placements);
  }
  return walk.twice_concordant;
}

// Exact when the quotient is whole, so that equal placements have a variance of exactly zero.
double mean(std::int64_t sum, std::uint32_t count) {
  return double(sum / count) + double(sum % count) / count;
}

Variance variance_from(Weights squares, Counts counts) {
  Variance variance;
  for (Class c : {kNegative, kPositive}) {
    const double own = counts.of[c], scale = 2.0 * counts.of[1 - c];
    variance.of[c] = own > 1 ? squares.of[c] / (own * (own - 1)) / (scale * scale) : NAN;
  }
  return variance;
}

}  // namespace

AucVariance delong(const Worker& worker, const Subjects& subjects, const TieTable& table) {
  if (subjects.weights.data()) return weighted_delong(worker, subjects, table);
  return delong(worker, table.counts(), twice_concordant(worker, table.counts()));
}

AucVariance delong(const Worker& worker, Curve<std::uint32_t> curve, std::uint64_t concordant) {
  const Counts counts = curve.back();
  const auto twice = std::int64_t(concordant);
  const std::int64_t twice_all = 2 * std::int64_t{counts.of[kNegative]} * counts.of[kPositive];
  const Weights centre{
      {mean(twice, counts.of[kNegative]), mean(twice_all - twice, counts.of[kPositive])}};
  const CurveSums sums =
      sum_pieces(worker, curve.size() - 1, [&](std::size_t first, std::size_t n) {
        return routines().curve_sums(&curve[first], n, centre);
      });
  return {share_of_pairs(twice, counts), variance_from({{sums.of[0], sums.of[1]}}, counts),
          null_variance(sums.of[CurveSums::kRankSpread], counts)};
}

PairedAucs paired_delong(const Worker& worker, const Subjects& subjects,
                         const Scores (&scores)[2]) {
  if (subjects.weights.data()) return weighted_paired_delong(worker, subjects, scores);
  const std::size_t n = subjects.size();
  const Buffer<std::int64_t> placements[2] = {Buffer<std::int64_t>(n), Buffer<std::int64_t>(n)};
  std::int64_t twice[2];
  const auto place = [&](std::size_t k, const Worker& task) {
    twice[k] = std::int64_t(place_rows(task, subjects, scores[k], placements[k].data()));
  };
  // A marker each spares two threads from writing to the same cache lines.
  if (worker.width() == 2) {
    worker.each(2, place);
  } else {
    for (std::size_t k : {0, 1}) place(k, worker);
  }
  const Counts counts = subjects.counts;
  const std::int64_t lead = twice[0] - twice[1];
  const Weights centre{{mean(lead, counts.of[kNegative]), mean(-lead, counts.of[kPositive])}};
  const Weights squares = sum_pieces(worker, n, [&](std::size_t first, std::size_t count) {
    return routines().squared_gaps(placements[0].data() + first, placements[1].data() + first,
                                   subjects.classes.data() + first, count, centre);
  });
  return {{share_of_pairs(twice[0], counts), share_of_pairs(twice[1], counts)},
          share_of_pairs(lead, counts),
          variance_from(squares, counts)};
}

std::array<double, 3> tie_sums(const Worker& worker, const TieTable& table) {
  double pairs = 0, by_positives = 0, by_negatives = 0;
  table.visit([&](auto curve) {
    worker.in_order(table.groups, [&](std::size_t g) {
      const double a = curve[g + 1].of[kPositive] - curve[g].of[kPositive],
                   b = curve[g + 1].of[kNegative] - curve[g].of[kNegative];
      pairs += a * b, by_positives += a * a * b, by_negatives += a * b * b;
    });
  });
  return {pairs, by_positives, by_negatives};
}

void structural_components(const Worker& worker, const Subjects& subjects, const TieTable& table,
                           double* components) {
  if (subjects.used() < subjects.size()) {
    worker.in_order(subjects.size(), [&](std::size_t row) { components[row] = NAN; });
  }
  table.visit([&](auto curve) {
    const double twice_other[2] = {2.0 * curve.back().of[kPositive],
                                   2.0 * curve.back().of[kNegative]};
    const double start[2] = {0, twice_other[kPositive]};
    each_placement(worker, subjects, table.group_of_row.data(), curve,
                   [&](std::size_t row, std::size_t own, double placement) {
                     components[row] = std::abs(start[own] - placement) / twice_other[own];
                   });
  });
}

void influences(const Worker& worker, const Subjects& subjects, const TieTable& table, double auc,
                bool independent, double* values) {
  if (subjects.used() < subjects.size()) {
    worker.in_order(subjects.size(), [&](std::size_t row) { values[row] = 0; });
  }
  table.visit([&](auto curve) {
    // A component is start + slope * placement.
    const double slope[2] = {0.5 / curve.back().of[kPositive], -0.5 / curve.back().of[kNegative]};
    const double start[2] = {-auc, 1 - auc};
    double scale[2];
    for (Class c : {kNegative, kPositive}) {
      const double size = subjects.sizes().of[c];
      scale[c] = (!independent ? 1
                  : size > 1   ? std::sqrt(size / (size - 1))
                               : NAN) /
                 curve.back().of[c];
    }
    const double* weights = subjects.weights.data();
    if (!weights) {
      const double at_zero[2] = {start[0] * scale[0], start[1] * scale[1]};
      const double per_step[2] = {slope[0] * scale[0], slope[1] * scale[1]};
      return each_placement(worker, subjects, table.group_of_row.data(), curve,
                            [=](std::size_t row, std::size_t own, auto placement) {
                              values[row] = at_zero[own] + per_step[own] * double(placement);
                            });
    }
    const bool by_root = independent && subjects.frequencies;
    each_placement(worker, subjects, table.group_of_row.data(), curve,
                   [=](std::size_t row, std::size_t own, auto placement) {
                     const double weight = by_root ? std::sqrt(weights[row]) : weights[row];
                     values[row] =
                         (start[own] + slope[own] * double(placement)) * (weight * scale[own]);
                   });
  });
}

}  // namespace rankroc
