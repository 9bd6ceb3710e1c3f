#include "kernel/curve/delong.hpp"

#include <cmath>

#include "kernel/curve/placements.hpp"
#include "kernel/curve/statistics.hpp"
#include "kernel/simd/dispatch.hpp"
#include "kernel/simd/leaf_probe.hpp"

namespace rankroc {
namespace {

Variance variance_from(Weights squares, Counts counts) {
  Variance variance;
  for (Class c : {kNegative, kPositive}) {
    const double own = counts.of[c], scale = 2.0 * counts.of[1 - c];
    variance.of[c] = own > 1 ? squares.of[c] / (own * (own - 1)) / (scale * scale) : NAN;
  }
  return variance;
}

std::int64_t twice_all_pairs(Counts counts) {
  return 2 * std::int64_t{counts.of[kNegative]} * counts.of[kPositive];
}

ByClass<std::int64_t> as_integers(const double* whole) {
  return {{std::int64_t(whole[kNegative]), std::int64_t(whole[kPositive])}};
}

// From the sums of placements and of their squares. Up to kMaxLeaf rows, nothing overflows.
Variance exact_variance(ByClass<std::int64_t> sums, ByClass<std::int64_t> squares, Counts counts) {
  const std::int64_t scale = twice_all_pairs(counts) * twice_all_pairs(counts);
  Variance variance;
  for (Class c : {kNegative, kPositive}) {
    const std::int64_t own = counts.of[c], spread = own * squares.of[c] - sums.of[c] * sums.of[c];
    variance.of[c] = own > 1 ? double(spread) / double(scale * (own - 1)) : NAN;
  }
  return variance;
}

PairedAucs pair_of(const std::int64_t (&twice)[2], Counts counts, Variance variance) {
  return {{share_of_pairs(twice[0], counts), share_of_pairs(twice[1], counts)},
          share_of_pairs(twice[0] - twice[1], counts),
          variance};
}

// For each class of n subjects and total weight W, n / (n - 1) * sum of s_i * (value(i) - mean)^2.
// s_i is w_i / W^2 for frequencies, and (w_i / W)^2 for sampling weights.
template <class Value>
Variance weighted_variance(const Worker& worker, const Subjects& subjects, Value value,
                           double mean) {
  const Weights totals = subjects.total_weights, sizes = subjects.sizes();
  Weights squares{}, low{{HUGE_VAL, HUGE_VAL}}, high{{-HUGE_VAL, -HUGE_VAL}};
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class c = subjects.classes[row];
    if (c == kOmitted) return;
    const double share = subjects.weights[row] / totals.of[c], gap = value(row) - mean;
    squares.of[c] += share * (subjects.frequencies ? 1 / totals.of[c] : share) * (gap * gap);
    low.of[c] = std::min(low.of[c], gap);
    high.of[c] = std::max(high.of[c], gap);
  });
  Variance variance;
  for (Class c : {kNegative, kPositive}) {
    const bool constant = high.of[c] - low.of[c] < kRoundingError;
    variance.of[c] = sizes.of[c] < 2 ? NAN
                     : constant      ? 0
                                     : squares.of[c] * sizes.of[c] / (sizes.of[c] - 1);
  }
  return variance;
}

double mann_whitney_variance(const Worker& worker, Curve<double> curve) {
  const auto rows = [&](std::size_t g) { return curve[g].of[kNegative] + curve[g].of[kPositive]; };
  double rank_spread = 0;
  worker.in_order(curve.size() - 1, [&](std::size_t g) {
    rank_spread += (rows(g + 1) - rows(g)) * rows(g) * rows(g + 1);
  });
  return null_variance(rank_spread, curve.back());
}

AucVariance weighted_delong(const Worker& worker, const Subjects& subjects, const TieTable& table) {
  const Buffer<double> components(subjects.size());
  structural_components(worker, subjects, table, components.data());
  const double auc = area_under(worker, table.weights());
  return {auc,
          weighted_variance(
              worker, subjects, [&](std::size_t row) { return components[row]; }, auc),
          subjects.frequencies ? mann_whitney_variance(worker, table.weights()) : NAN};
}

PairedAucs weighted_paired_delong(const Worker& worker, const Subjects& subjects,
                                  const Scores (&scores)[2]) {
  PairedAucs pair;
  const Buffer<double> components[2] = {Buffer<double>(subjects.size()),
                                        Buffer<double>(subjects.size())};
  for (int k : {0, 1}) {
    const TieTable table = make_tie_table(worker, subjects, scores[k], true);
    structural_components(worker, subjects, table, components[k].data());
    pair.auc[k] = area_under(worker, table.weights());
  }
  pair.difference = difference_of(pair.auc[0], pair.auc[1]);
  const auto gap = [&](std::size_t row) { return components[0][row] - components[1][row]; };
  pair.variance = weighted_variance(worker, subjects, gap, pair.difference);
  return pair;
}

}  // namespace

AucVariance delong(const Worker& worker, const Subjects& subjects, const TieTable& table) {
  if (subjects.weights.data()) return weighted_delong(worker, subjects, table);
  return delong(worker, table.counts(), twice_concordant(worker, table.counts()));
}

AucVariance delong(const Worker& worker, const Subjects& subjects, const Scores& scores) {
  const bool weighted = subjects.weights.data();
  if (!weighted && !scores.tie_groups && subjects.size() <= kMaxLeaf) {
    LeafReader reader(subjects.size());
    const Leaf leaf = reader.read(marker_of(subjects, scores), 0, subjects.size());
    if (!is_long_and_repetitive(leaf)) return delong(subjects.counts, routines().sum_leaf(leaf));
  }
  return delong(worker, subjects, make_tie_table(worker, subjects, scores, weighted));
}

AucVariance delong(Counts counts, const PlacementSums& sums) {
  const std::int64_t twice = sums.twice_concordant[0], rows = total(counts);
  return {share_of_pairs(twice, counts),
          exact_variance({{twice, twice_all_pairs(counts) - twice}}, sums.squares, counts),
          null_variance(double((rows * rows * rows - sums.tie_cubes) / 3), counts)};
}

AucVariance delong(const Worker& worker, Curve<std::uint32_t> curve, std::uint64_t concordant) {
  const Counts counts = curve.back();
  const auto twice = std::int64_t(concordant);
  if (const std::int64_t rows = total(counts); rows <= std::int64_t(kMaxLeaf)) {
    // These sums are whole numbers below 2^53, so they equal those that need no table.
    const CurveSums sums = routines().curve_sums(curve.data(), curve.size() - 1, {});
    const auto rank_spread = std::int64_t(sums.of[CurveSums::kRankSpread]);
    return delong(counts, {{twice}, as_integers(sums.of), rows * rows * rows - 3 * rank_spread});
  }
  const Weights centre = mean_placements(twice, twice_all_pairs(counts) - twice, counts);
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
  const Placements placed = place_rows(worker, subjects, scores);
  const bool exact = subjects.used() <= kMaxLeaf;  // Then squares about 0 stay below 2^53.
  const Weights centre = exact ? Weights{} : placed.mean;
  const Weights squares =
      sum_pieces(worker, subjects.size(), [&](std::size_t first, std::size_t count) {
        return routines().squared_gaps(&placed.of_row[0][first], &placed.of_row[1][first],
                                       &subjects.classes[first], count, centre);
      });
  const Counts counts = subjects.counts;
  const auto& twice = placed.twice_concordant;
  return exact ? paired_delong(counts, {{twice[0], twice[1]}, as_integers(squares.of), 0})
               : pair_of(twice, counts, variance_from(squares, counts));
}

PairedAucs paired_delong(Counts counts, const PlacementSums& sums) {
  const std::int64_t gap = sums.twice_concordant[0] - sums.twice_concordant[1];
  return pair_of(sums.twice_concordant, counts,
                 exact_variance({{gap, -gap}}, sums.squares, counts));
}

std::array<double, 3> tie_sums(const Worker& worker, const TieTable& table) {
  double pairs = 0, by_positives = 0, by_negatives = 0;
  table.visit([&](auto curve) {
    worker.in_order(table.tie_groups, [&](std::size_t g) {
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
    each_placement(worker, subjects, table.tie_group_of_row.data(), curve,
                   [&](std::size_t row, std::size_t own, double placement) {
                     components[row] = std::abs(start[own] - placement) / twice_other[own];
                   });
  });
}

}  // namespace rankroc
