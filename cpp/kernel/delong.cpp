#include "kernel/delong.hpp"

#include <cmath>

#include "kernel/dispatch.hpp"
#include "kernel/statistics.hpp"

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
                        use(row, own, double(Wide(point[0].of[own ^ 1]) + point[1].of[own ^ 1]));
                      }
                    });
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

// Pieces are summed in a fixed order, whichever threads computed them.
template <class Piece>
Weights sum_pieces(const Worker& worker, std::size_t n, Piece piece) {
  if (n <= kPassRows) return piece(0, n);
  std::vector<Weights> parts((n + kPassRows - 1) / kPassRows);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    parts[first / kPassRows] = piece(first, count);
  });
  Weights sum{};
  for (const Weights& part : parts) {
    for (Class c : {kNegative, kPositive}) sum.of[c] += part.of[c];
  }
  return sum;
}

// The variance of the Mann-Whitney statistic over all permutations of the labels.
template <class Amount>
double null_variance(const Worker& worker, Curve<Amount> curve) {
  const auto size = [&](std::size_t g) { return double(curve[g].of[0]) + curve[g].of[1]; };
  const double all = size(curve.size() - 1);
  // Summed as t * before * through, N^3 - sum(t^3) over 3 suffers no cancellation.
  double spread = 0;
  worker.in_order(curve.size() - 1, [&](std::size_t g) {
    spread += (size(g + 1) - size(g)) * size(g) * size(g + 1);
  });
  return spread / (all * (all - 1)) /
         (4.0 * curve.back().of[kNegative] * curve.back().of[kPositive]);
}

}  // namespace

AucVariance delong(const Worker& worker, const Subjects& subjects, const Scores& scores) {
  const TieTable table = make_tie_table(worker, subjects, scores, false);
  const Curve<std::uint32_t> curve = table.counts();
  const Counts counts = subjects.counts;
  const auto twice = std::int64_t(twice_concordant(worker, curve));
  const std::int64_t twice_all = 2 * std::int64_t{counts.of[kNegative]} * counts.of[kPositive];
  const Weights centre{
      {mean(twice, counts.of[kNegative]), mean(twice_all - twice, counts.of[kPositive])}};
  const Weights squares = sum_pieces(worker, table.groups, [&](std::size_t first, std::size_t n) {
    Weights sum{};
    for (const Counts* point = &curve[first]; n--; ++point) {
      for (Class c : {kNegative, kPositive}) {
        const double gap =
            double(std::int64_t{point[0].of[1 - c]} + point[1].of[1 - c]) - centre.of[c];
        sum.of[c] += (point[1].of[c] - point[0].of[c]) * (gap * gap);
      }
    }
    return sum;
  });
  return {share_of_pairs(twice, counts), variance_from(squares, counts),
          null_variance(worker, curve)};
}

PairedAucs paired_delong(const Worker& worker, const Subjects& subjects,
                         const Scores (&scores)[2]) {
  const std::size_t n = subjects.size();
  const Buffer<double> placements[2] = {Buffer<double>(n), Buffer<double>(n)};
  std::int64_t twice[2];
  const auto place = [&](std::size_t k, const Worker& task) {
    const TieTable table = make_tie_table(task, subjects, scores[k], true);
    twice[k] = std::int64_t(twice_concordant(task, table.counts()));
    each_placement(task, subjects, table.group_of_row.data(), table.counts(),
                   [out = placements[k].data()](std::size_t row, std::size_t, double placement) {
                     out[row] = placement;
                   });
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

}  // namespace rankroc
