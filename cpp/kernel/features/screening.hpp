// Ranks features by how well each separates a class from the rest (Pepe and others, 2003).
#pragma once

#include "kernel/curve/statistics.hpp"
#include "kernel/features/max_t.hpp"

namespace rankroc {

struct Screen {
  Statistic statistic;
  Side side;
  std::size_t first_class;         // Earlier classes are only ever among the rest.
  bool against_reference = false;  // Only class 0 is negative, and not all the rest.

  // What a feature is ranked by, from its doubled pair count and point(0) to point(size - 1).
  template <class Point>
  double score(const Worker& worker, std::uint64_t twice, std::size_t size, Point point) const {
    const Counts all = point(size - 1);
    const std::uint64_t pairs = std::uint64_t{all.of[kNegative]} * all.of[kPositive];
    if (pairs == 0) return NAN;
    const bool turned = side == Side::kEither ? twice < pairs : side == Side::kLower;
    if (statistic.is<Auc>()) return share_of_pairs(turned ? 2 * pairs - twice : twice, all);
    const Buffer<Counts> points(size);
    worker.in_order(size, [&](std::size_t g) {
      const Counts at = point(turned ? size - 1 - g : g);
      points[g] = turned ? Counts{{all.of[0] - at.of[0], all.of[1] - at.of[1]}} : at;
    });
    return evaluate(worker, statistic, Curve<std::uint32_t>(points.data(), size), {});
  }
};

struct Screened {
  double positives, negatives, auc, variance, null_variance, score;
};

// Writes a row of features for each class from the first on. If `ranks` is given, it also keeps
// each feature's there, for MaxT.
void screen_features(const Worker& worker, const Features& features, const Screen& screen,
                     Screened* results, CentredRanks* ranks = nullptr);

// In the same layout, the share of replicates in which a feature scores among the `top` best.
// Whole samples are drawn within each class, and features that tie share the places left. It takes
// fewer than 2^31 samples, and no reference.
void top_shares(const Worker& worker, const Features& features, const Screen& screen,
                std::size_t top, std::size_t replicates, std::uint64_t seed, double* shares);

// How many times top_shares() goes through the features.
std::size_t top_share_rounds(const Features& features, const Screen& screen,
                             std::size_t replicates);

}  // namespace rankroc
