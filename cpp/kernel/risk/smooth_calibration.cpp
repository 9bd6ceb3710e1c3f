#include "kernel/risk/smooth_calibration.hpp"

#include <array>
#include <cfloat>
#include <numeric>

#include "kernel/risk/condensed.hpp"
#include "kernel/risk/logistic.hpp"
#include "kernel/risk/quantiles.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Knots nearer than this in log odds coincide.
constexpr double kLeastKnotGap = 0.01;
// The terms of so many rows are made at a time. Keeping those of all rows would be slower.
constexpr std::size_t kBlock = 512;

// Risks with their outcomes. The weights may be null.
struct Rows {
  const double* risks;
  const Class* classes;
  const double* weights;
  std::size_t size;
  bool frequencies;

  double weight(std::size_t i) const { return weights ? weights[i] : 1; }
};

struct Summary {
  Weights weights{}, subjects{};
  double lowest = 1, highest = 0;

  double total_weight() const { return weights.of[kNegative] + weights.of[kPositive]; }
  double share() const { return weights.of[kPositive] / total_weight(); }
  WeightedValues column(const Rows& rows, const double* values) const {
    return {values, rows.weights, rows.size, total_weight(),
            subjects.of[kNegative] + subjects.of[kPositive]};
  }
};

Summary summarise(const Worker& worker, const Rows& rows) {
  Summary summary;
  const RiskRanges ranges = ranges_of(worker, rows.risks, rows.classes, rows.size);
  summary.lowest = lowest(ranges), summary.highest = highest(ranges);
  const auto count_positives = [&](std::size_t first, std::size_t n) {
    return Sums<1>{{double(std::accumulate(rows.classes + first, rows.classes + first + n, 0))}};
  };
  const double positives = sum_pieces(worker, rows.size, count_positives).of[0];
  summary.weights = summary.subjects = {{double(rows.size) - positives, positives}};
  if (!rows.weights) return summary;
  const auto sums = sum_rows(worker, rows.size, [rows](std::size_t i) {
    const double positive = rows.weights[i] * rows.classes[i];
    return Sums<2>{{rows.weights[i] - positive, positive}};
  });
  summary.weights = {{sums.of[kNegative], sums.of[kPositive]}};
  if (rows.frequencies) summary.subjects = summary.weights;
  return summary;
}

// Harrell's quantiles of the log odds for 3 to 5 knots. If some coincide, the knots lie evenly
// between the outer two, or there are none. A line has the ends for knots, and a constant has one.
Spline place_knots(const Worker& worker, const Rows& rows, const Summary& summary,
                   std::size_t count) {
  Spline spline;
  if (count < 3) {
    const double ends[] = {logit_of(summary.lowest), logit_of(summary.highest)};
    std::copy_n(ends, ends[1] - ends[0] > 1e-10 ? 2 : 1, spline.knots);
    return spline;
  }
  double knots[kMostKnots];
  const double outer = count == 3 ? 0.1 : 0.05;
  for (std::size_t k = 0; k < count; ++k)
    knots[k] = outer + (1 - 2 * outer) * double(k) / double(count - 1);
  find_quantiles(worker, summary.column(rows, rows.risks), {knots, count}, routines().logits);
  const auto coincide = [](double a, double b) { return b - a <= kLeastKnotGap; };
  const bool tied = std::adjacent_find(knots, knots + count, coincide) != knots + count;
  const double step = (knots[count - 1] - knots[0]) / double(count - 1);
  for (std::size_t k = 0; k < count && step > kLeastKnotGap; ++k)
    spline.knots[k] = tied ? knots[0] + step * double(k) : knots[k];
  return spline;
}

// A spline's terms after the constant, for up to a block of rows.
class Terms {
 public:
  Terms(const Spline& spline, const double* logits, std::size_t n) {
    spline.write_terms(logits, n, columns_);
    // Vector loops read on to the end of a group.
    for (double* column : columns_) std::fill_n(column + n, kSpare, 0);
  }

  const double* const* columns() const { return columns_; }

 private:
  static constexpr std::size_t kSpare = 8;

  alignas(64) double values_[kMostKnots - 1][kBlock + kSpare];
  double* const columns_[kMostKnots - 1] = {values_[0], values_[1], values_[2], values_[3]};
};

// A spline's logistic regression on some rows, whose log odds lie within `ends`.
class SplineModel {
 public:
  SplineModel(const Spline& spline, const LogitRows& rows, const double (&ends)[2])
      : spline_(spline), rows_(rows), terms_(spline.terms()) {
    const Terms outer(spline, ends, 2);
    for (std::size_t k = 0; k + 1 < terms_; ++k)
      magnitudes_[k] = std::max(std::abs(outer.columns()[k][0]), std::abs(outer.columns()[k][1]));
  }

  // This model must outlive it.
  LogisticFitter fitter(const Worker& worker) const {
    return {worker,
            {nullptr, rows_.size, terms_, nullptr, nullptr},
            magnitudes_,
            [this](auto... arguments) { sum_rows(arguments...); }};
  }

 private:
  void sum_rows(const double* coefficients, std::size_t first, std::size_t n, bool with_information,
                double* sums) const {
    const std::size_t count = logistic_sums_size(terms_);
    std::fill_n(sums, count, 0);
    for (const std::size_t stop = first + n; first < stop; first += kBlock) {
      const std::size_t size = std::min(kBlock, stop - first);
      const Terms terms(spline_, rows_.logits + first, size);
      LogisticModel block{rows_.classes + first, size, terms_, terms.columns(), nullptr};
      if (rows_.weights) block.weights = rows_.weights + first;
      double own[logistic_sums_size(kMostKnots)];
      routines().logistic_sums(block, coefficients, 0, size, with_information, own);
      for (std::size_t k = 0; k < count; ++k) sums[k] += own[k];
    }
  }

  Spline spline_;
  LogitRows rows_;
  std::size_t terms_;
  double magnitudes_[kMostKnots - 1] = {};
};

// Where the classes barely overlap, the maximum can lie dozens of passes away.
bool climbs(LogisticFitter& fitter) { return fitter.climb({200, 1e-3, 0}); }

// The diagonal is the nearer start for a fair model, and a level line the surer one.
bool climbs_from_afar(LogisticFitter& fitter, const Summary& summary, const Spline& spline) {
  const double share = summary.share();
  const double level_deviance =
      -2 * summary.total_weight() * (share * std::log(share) + (1 - share) * std::log1p(-share));
  fitter.start_at(std::array{spline.knots[0], spline.span()});
  if (fitter.deviance() < 2 * level_deviance && climbs(fitter)) return true;
  fitter.start_at();
  return climbs(fitter);
}

// Returns false if the coefficients have no finite, unique best value.
bool fit_spline(const Worker& worker, const LogitRows& rows, const Summary& summary,
                const Spline& spline, SmoothCalibration& curve) {
  const std::size_t count = spline.terms();
  const double ends[] = {logit_of(summary.lowest), logit_of(summary.highest)};
  const SplineModel model(spline, rows, ends);
  LogisticFitter fitter = model.fitter(worker);
  const auto climbs_from_condensed = [&] {
    // The bins stop as far beyond each outer knot as those lie apart.
    const CondensedRows condensed(worker, rows, std::max(ends[0], spline.knots[0] - spline.span()),
                                  std::min(ends[1], spline.knots[0] + 2 * spline.span()));
    const SplineModel rough_model(spline, condensed.rows(), ends);
    LogisticFitter rough = rough_model.fitter(worker);
    if (!climbs_from_afar(rough, summary, spline)) return false;
    fitter.start_at(rough.coefficients());
    return climbs(fitter);
  };
  if (!(rows.size >= kFewestCondensed && count > 2 && climbs_from_condensed()) &&
      !climbs_from_afar(fitter, summary, spline)) {
    return false;
  }
  if (count > 2 && fitter.is_inflated(1e10)) return false;
  curve.spline = spline;
  for (std::size_t j = 0; j < count; ++j) {
    curve.coefficients[j] = fitter.coefficients()[j];
    for (std::size_t k = 0; k <= j; ++k)
      curve.inverse_information[j][k] = curve.inverse_information[k][j] = fitter.covariance(j, k);
  }
  return true;
}

// Fits the curve to risks within (0, 1). A spline that does not fit gives way to one with fewer
// knots. Returns each row's distance from the curve, or nothing if not even a line fits.
Buffer<double> fit_curve(const Worker& worker, const Rows& rows, const Summary& summary,
                         SmoothCalibration& curve) {
  const double rarer = std::ranges::min(summary.subjects.of);
  if (rarer == 0) return {};
  Buffer<double> logits = logits_of(worker, rows.risks, rows.size);
  const LogitRows by_logit{logits.data(), rows.classes, rows.weights, rows.size};
  for (std::size_t count = rarer < 30 ? 3 : rarer < 100 ? 4 : 5;; --count) {
    const Spline spline = place_knots(worker, rows, summary, count);
    if (count >= 3 && spline.terms() < 3) continue;
    if (fit_spline(worker, by_logit, summary, spline, curve)) break;
    if (count < 3) return {};
  }
  curve.range[0] = summary.lowest, curve.range[1] = summary.highest;
  // The distances take the place of the log odds.
  worker.each_range(rows.size, 64 * kBlock, [&](std::size_t first, std::size_t n, const Worker&) {
    for (const std::size_t stop = first + n; first < stop; first += kBlock) {
      const std::size_t size = std::min(kBlock, stop - first);
      double* own = &logits[first];
      const Terms terms(curve.spline, own, size);
      routines().logistic_risks({nullptr, size, curve.spline.terms(), terms.columns(), nullptr},
                                curve.coefficients, own);
      for (std::size_t i = 0; i < size; ++i) own[i] = std::abs(own[i] - rows.risks[first + i]);
    }
  });
  return logits;
}

// As fit_curve, where some risks are 0 or 1.
Buffer<double> fit_around_certain(const Worker& worker, const Rows& rows,
                                  const std::optional<SubjectCounts>& counted,
                                  SmoothCalibration& curve) {
  const auto is_certain = [&](std::size_t i) { return rows.risks[i] == 0 || rows.risks[i] == 1; };
  const Buffer<double> risks(rows.size), weights(rows.weights ? rows.size : 0);
  const Buffer<Class> classes(rows.size);
  Rows rest{risks.data(), classes.data(), rows.weights ? weights.data() : nullptr, 0,
            rows.frequencies};
  double certain[2][2] = {};  // By risk and class.
  worker.in_order(rows.size, [&](std::size_t i) {
    if (is_certain(i)) return void(certain[rows.risks[i] == 1][rows.classes[i]] += rows.weight(i));
    if (rows.weights) weights[rest.size] = rows.weights[i];
    risks[rest.size] = rows.risks[i];
    classes[rest.size++] = rows.classes[i];
  });
  Summary summary = summarise(worker, rest);
  if (counted) summary.subjects = counted->uncertain;
  const Buffer<double> of_rest = fit_curve(worker, rest, summary, curve);
  if (rest.size && !of_rest.data()) return {};
  // Rows that are far lighter than the others may weigh nothing once scaled.
  const auto share_failed = [&](std::size_t risk) {
    return certain[risk][1 - risk] / std::max(certain[risk][0] + certain[risk][1], DBL_TRUE_MIN);
  };
  const double at_certain[] = {share_failed(0), share_failed(1)};
  Buffer<double> distances(rows.size);
  std::size_t next = 0;
  worker.in_order(rows.size, [&](std::size_t i) {
    distances[i] = is_certain(i) ? at_certain[rows.risks[i] == 1] : of_rest[next++];
  });
  return distances;
}

void fill_histogram(const Worker& worker, const Rows& rows, double per_weight,
                    SmoothCalibration& curve) {
  const double scale = kHistogramBars / std::max(curve.largest, 1e-300);
  const auto bars = sum_pieces(worker, rows.size, [rows, scale](std::size_t first, std::size_t n) {
    Sums<2 * kHistogramBars> own{};
    for (std::size_t i = first; i < first + n; ++i) {
      const int bar = std::min(int(rows.risks[i] * scale), int(kHistogramBars) - 1);
      own.of[rows.classes[i] * kHistogramBars + bar] += rows.weight(i);
    }
    return own;
  });
  for (std::size_t k = 0; k < 2 * kHistogramBars; ++k)
    curve.histogram[k / kHistogramBars][k % kHistogramBars] = bars.of[k] * per_weight;
}

}  // namespace

SmoothCalibration smooth_calibration(const Worker& worker, const Risks& risks,
                                     const std::optional<SubjectCounts>& counted) {
  const Rows rows{risks.values.data(), risks.classes.data(), risks.weights.data(), risks.size(),
                  risks.frequencies};
  Summary summary = summarise(worker, rows);
  if (counted) summary.subjects = counted->all;
  SmoothCalibration curve;
  curve.largest = summary.highest;
  const double subjects = summary.subjects.of[kNegative] + summary.subjects.of[kPositive];
  fill_histogram(worker, rows, counted ? subjects / summary.total_weight() : 1, curve);
  const Buffer<double> distances = summary.lowest > 0 && summary.highest < 1
                                       ? fit_curve(worker, rows, summary, curve)
                                       : fit_around_certain(worker, rows, counted, curve);
  if (!distances.data()) return curve;
  const auto sums = sum_rows(worker, rows.size, [rows, own = distances.data()](std::size_t i) {
    return Sums<1>{{rows.weight(i) * own[i]}};
  });
  double quantiles[] = {0.5, 0.9};
  find_quantiles(worker, summary.column(rows, distances.data()), quantiles);
  curve.ici = sums.of[0] / summary.total_weight();
  curve.e50 = quantiles[0], curve.e90 = quantiles[1];
  return curve;
}

}  // namespace rankroc
