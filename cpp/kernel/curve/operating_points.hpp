// Single points of a curve: at a given rate, or the best by a criterion.
#pragma once

#include <cfloat>
#include <cmath>

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// The share by which a count may miss a rounded rate, or a long sum of weights its exact value.
template <class Amount>
inline constexpr double kSameAmount = std::is_integral_v<Amount> ? 1e-13 : 1e-9;

// A power of two near one over a positive amount.
inline double binary_unit(double amount) {
  return std::ldexp(1, -std::max(std::ilogb(amount), -1000));
}

struct PointAtRate {
  double other_rate;
  std::size_t attained;  // The best point that is at least as good as the rate asked for.
  bool exact;            // That point has the rate. If not, other_rate is interpolated.
};

// Points with up to this much of class `along` come before the place where its rate is `rate`.
template <class Amount>
double amount_before(double all, Class along, double rate) {
  return rate * all + (along == kNegative ? 1 : -1) * kSameAmount<Amount> * all;
}

// As point_at() below, given the last point before that place and the next. `attained` is 0 or 1.
template <class Amount>
PointAtRate point_between(ByClass<Amount> from, ByClass<Amount> to, ByClass<Amount> last,
                          Class along, double rate) {
  const double all = last.of[along], target = rate * all, other_all = last.of[1 - along];
  const ByClass<Amount> attained = along == kNegative ? from : to;
  if (std::abs(attained.of[along] - target) <= kSameAmount<Amount> * all ||
      from.of[along] == to.of[along]) {
    return {attained.of[1 - along] / other_all, along, true};
  }
  const double share = (target - from.of[along]) / (to.of[along] - from.of[along]);
  return {(from.of[1 - along] + share * (to.of[1 - along] - from.of[1 - along])) / other_all, along,
          false};
}

// Where the share of class `along` that is called positive is `rate`.
template <class Amount>
PointAtRate point_at(Curve<Amount> curve, Class along, double rate) {
  const double limit = amount_before<Amount>(curve.back().of[along], along, rate);
  const auto is_before = [&](const ByClass<Amount>& point) { return point.of[along] <= limit; };
  const std::size_t after = std::ranges::partition_point(curve, is_before) - curve.begin();
  const std::size_t from = after - (after > 0), to = after - (after == curve.size());
  PointAtRate point = point_between(curve[from], curve[to], curve.back(), along, rate);
  point.attained = point.attained ? to : from;
  return point;
}

// An interpolated point calls a share s of one tie group. A class's rate r then has the variance
// r * (1 - r) - relief per subject, where relief = s * (1 - s) * the class's share in that group.
template <class Amount>
Weights tie_relief(Curve<Amount> curve, Class along, double rate, const PointAtRate& point) {
  if (point.exact) return {};
  const std::size_t after = point.attained + (along == kNegative);
  const ByClass<Amount> from = curve[after - 1], to = curve[after], all = curve.back();
  const double share = (rate * all.of[along] - from.of[along]) / (to.of[along] - from.of[along]);
  Weights relief;
  for (Class c : {kNegative, kPositive})
    relief.of[c] = share * (1 - share) * (double(to.of[c] - from.of[c]) / all.of[c]);
  return relief;
}

// A loss to minimise: the sum over the classes of cost * errors, or of cost * errors^2.
struct Criterion {
  Weights cost{{1, 1}};
  bool of_rates = false;  // Errors are shares of their class, not amounts.
  bool squared = false;
  bool per_true_positive = false;  // Divide by the true positives, which maximises an F score.
};

// Finds the points of least loss on a curve that ends at `all`, a stretch at a time. Of points that
// coincide, only the first counts.
template <class Amount>
class BestSearch {
 public:
  using Point = ByClass<Amount>;

  // Rates are compared as cross products, which for counts are whole numbers. Scaling by a power of
  // two keeps them exact, and keeps weights from overflowing.
  BestSearch(const Criterion& criterion, Point all)
      : criterion_(criterion), positives_(all.of[kPositive]) {
    const double negatives = all.of[kNegative], unit = binary_unit(negatives);
    per_hit_ = binary_unit(positives_);
    per_false_positive_ = criterion.of_rates ? positives_ * per_hit_ * unit : unit;
    per_miss_ = criterion.of_rates ? negatives * unit * per_hit_ : unit;
  }

  // Any point of the curve rules out those that do worse, which saves reading them.
  void glance_at(Point point) { limit_ = std::min(limit_, loss(point) * kSlack); }

  // Reads the points from `first` to before `stop`. Stretches must come in order.
  template <class PointAt>
  void read(std::size_t first, std::size_t stop, PointAt point_at) {
    // No point has fewer false positives than the first, or more true positives than the last.
    if (loss({{point_at(first).of[kNegative], point_at(stop - 1).of[kPositive]}}) > limit_) return;
    for (std::size_t g = first; g < stop; ++g) {
      const Point point = point_at(g);
      if (loss(point) > limit_) continue;
      glance_at(point);
      if (g == 0 || !std::ranges::equal(point.of, point_at(g - 1).of)) best_.push_back({g, point});
    }
  }

  // The best points in order, each after its place on the curve.
  const std::vector<std::pair<std::size_t, Point>>& best() {
    std::erase_if(best_, [&](const auto& one) { return loss(one.second) > limit_; });
    return best_;
  }

 private:
  static constexpr double kSlack = 1 + (std::is_integral_v<Amount> ? 4 * DBL_EPSILON : 1e-12);

  double loss(Point point) const {
    const double a = point.of[kNegative] * per_false_positive_,
                 b = (positives_ - point.of[kPositive]) * per_miss_;
    const double sum = criterion_.cost.of[kNegative] * (criterion_.squared ? a * a : a) +
                       criterion_.cost.of[kPositive] * (criterion_.squared ? b * b : b);
    return criterion_.per_true_positive ? sum / (point.of[kPositive] * per_hit_) : sum;
  }

  Criterion criterion_;
  double positives_, per_false_positive_, per_miss_, per_hit_, limit_ = HUGE_VAL;
  std::vector<std::pair<std::size_t, Point>> best_;
};

// The places of the points of least loss, in order.
template <class Amount>
std::vector<std::size_t> best_points(const Worker& worker, Curve<Amount> curve,
                                     const Criterion& criterion) {
  constexpr std::size_t kBlock = 16;
  const std::size_t blocks = (curve.size() + kBlock - 1) / kBlock;
  BestSearch<Amount> search(criterion, curve.back());
  worker.in_order(blocks, [&](std::size_t b) { search.glance_at(curve[b * kBlock]); });
  worker.in_order(blocks, [&](std::size_t b) {
    search.read(b * kBlock, std::min(curve.size(), (b + 1) * kBlock),
                [=](std::size_t g) { return curve[g]; });
  });
  std::vector<std::size_t> places;
  for (const auto& [place, point] : search.best()) places.push_back(place);
  return places;
}

struct AccuratePoint {
  double accuracy, fpr, tpr;
  std::optional<Row> row;  // One whose score is the threshold. The origin has none.
};

// The first point with the fewest errors, and not the origin if another does as well. The table
// must know its rows.
AccuratePoint most_accurate(const Worker& worker, const Subjects& subjects, const TieTable& table);

// Which points of a curve to give. The first two and the last are always kept.
enum class Keep {
  kAll,
  kBends,          // Those whose steps before and after differ.
  kNearPositives,  // Those with a positive in the step before or after.
};

struct KeptPoints {
  std::size_t count = 0;      // Without the origin.
  Buffer<double> amounts[2];  // Of each class, from the origin on.
  Buffer<Row> examples;       // For each point after the origin, a row that has its score.
};

// The table must know its rows.
KeptPoints kept_points(const Worker& worker, const Subjects& subjects, const TieTable& table,
                       Keep keep);

}  // namespace rankroc
