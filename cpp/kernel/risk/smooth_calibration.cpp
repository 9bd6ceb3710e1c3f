#include "kernel/risk/smooth_calibration.hpp"

#include <array>

#include "kernel/risk/logistic.hpp"
#include "kernel/risk/quantiles.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Knots nearer than this in log odds coincide.
constexpr double kLeastKnotGap = 0.01;
constexpr std::size_t kBlock = 1024;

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
  std::size_t positives = 0;
  worker.in_order(rows.size, [&, rows](std::size_t i) {
    summary.lowest = std::min(summary.lowest, rows.risks[i]);
    summary.highest = std::max(summary.highest, rows.risks[i]);
    positives += rows.classes[i];
  });
  summary.weights = summary.subjects = {{double(rows.size - positives), double(positives)}};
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
    alignas(64) double ends[8] = {summary.lowest, summary.highest};
    routines().logits(ends, 2, ends);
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

// The terms of a spline after the constant, at some risks.
class Terms {
 public:
  explicit Terms(std::size_t rows) : pitch_(rows / 8 * 8 + 24), memory_(kColumns * pitch_) {
    for (std::size_t k = 0; k < kColumns; ++k) columns_[k] = &memory_[k * pitch_];
  }

  void fill(const Worker& worker, const Spline& spline, const double* risks, std::size_t n) const {
    worker.each_range(n, 32 * kBlock, [&](std::size_t start, std::size_t count, const Worker&) {
      for (std::size_t first = start; first < start + count; first += kBlock) {
        const std::size_t size = std::min(kBlock, start + count - first);
        alignas(64) double logits[kBlock];
        routines().logits(risks + first, size, logits);
        spline.write_terms(logits, size, from(first).data());
      }
    });
  }

  const double* const* columns() const { return columns_; }
  std::array<double*, kMostKnots - 1> from(std::size_t row) const {
    return {columns_[0] + row, columns_[1] + row, columns_[2] + row, columns_[3] + row};
  }

 private:
  static constexpr std::size_t kColumns = kMostKnots - 1;

  std::size_t pitch_;
  Buffer<double> memory_;
  double* columns_[kColumns];
};

LogisticModel model_of(const Rows& rows, const Spline& spline, const Terms& terms) {
  LogisticModel model{rows.classes, rows.size, spline.terms(), terms.columns(), nullptr};
  model.weights = rows.weights;
  return model;
}

bool climbs(LogisticFitter& fitter) { return fitter.climb({40, 1e-3, 0}); }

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

// Starts from the fit to each class's mean log odds in narrow bins, which saves most passes.
bool climbs_from_bins(const Worker& worker, LogisticFitter& fitter, const Rows& rows,
                      const Summary& summary, const Spline& spline, const Terms& terms) {
  const std::size_t bins = std::min(std::size_t(1.5 * std::sqrt(double(rows.size))), kBlock);
  const Buffer<double> weights(2 * bins), means(2 * bins);
  const Buffer<Class> classes(2 * bins);
  std::fill_n(weights.data(), 2 * bins, 0);
  std::fill_n(means.data(), 2 * bins, 0);
  // The first term is 0 and 1 at the outer knots. The bins reach as far again on each side.
  worker.in_order(rows.size, [rows, line = terms.columns()[0], last = double(bins - 1),
                              weights = weights.data(), sums = means.data()](std::size_t i) {
    const int bin = int(std::min(std::max(0.0, (line[i] + 1) * (last / 3)), last));
    weights[2 * bin + rows.classes[i]] += rows.weight(i);
    sums[2 * bin + rows.classes[i]] += rows.weight(i) * line[i];
  });
  Rows binned{nullptr, classes.data(), weights.data(), 0, false};
  const double span = spline.span();
  for (std::size_t cell = 0; cell < 2 * bins; ++cell) {
    if (weights[cell] == 0) continue;
    means[binned.size] = spline.knots[0] + means[cell] / weights[cell] * span;
    weights[binned.size] = weights[cell];
    classes[binned.size++] = Class(cell % 2);
  }
  const Terms binned_terms(binned.size);
  spline.write_terms(means.data(), binned.size, binned_terms.from(0).data());
  LogisticFitter rough(worker, model_of(binned, spline, binned_terms));
  if (!climbs_from_afar(rough, summary, spline)) return false;
  fitter.start_at(rough.coefficients());
  return climbs(fitter);
}

// Returns false if the coefficients have no finite, unique best value.
bool fit_spline(const Worker& worker, const Rows& rows, const Summary& summary,
                const Spline& spline, const Terms& terms, SmoothCalibration& curve) {
  const std::size_t count = spline.terms();
  LogisticFitter fitter(worker, model_of(rows, spline, terms));
  const bool is_long = rows.size > 400 && count > 2;
  if (!(is_long && climbs_from_bins(worker, fitter, rows, summary, spline, terms)) &&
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

// Fits the curve to risks within (0, 1) and writes each row's distance from it. A spline that does
// not fit gives way to one with fewer knots. Returns false if not even a line fits.
bool fit_curve(const Worker& worker, const Rows& rows, const Summary& summary,
               SmoothCalibration& curve, double* distances) {
  const double rarer = std::ranges::min(summary.subjects.of);
  if (rarer == 0) return false;
  const Terms terms(rows.size);
  for (std::size_t count = rarer < 30 ? 3 : rarer < 100 ? 4 : 5;; --count) {
    const Spline spline = place_knots(worker, rows, summary, count);
    if (count >= 3 && spline.terms() < 3) continue;
    terms.fill(worker, spline, rows.risks, rows.size);
    if (fit_spline(worker, rows, summary, spline, terms, curve)) break;
    if (count < 3) return false;
  }
  curve.range[0] = summary.lowest, curve.range[1] = summary.highest;
  worker.each_range(rows.size, 8 * kBlock, [&](std::size_t first, std::size_t n, const Worker&) {
    routines().logistic_risks({nullptr, n, curve.spline.terms(), terms.from(first).data(), nullptr},
                              curve.coefficients, distances + first);
    for (std::size_t i = first; i < first + n; ++i)
      distances[i] = std::abs(distances[i] - rows.risks[i]);
  });
  return true;
}

// As fit_curve, where some risks are 0 or 1.
bool fit_around_certain(const Worker& worker, const Rows& rows, SmoothCalibration& curve,
                        double* distances) {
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
  const Summary summary = summarise(worker, rest);
  if (rest.size && !fit_curve(worker, rest, summary, curve, distances)) return false;
  // From the end, so that no distance is overwritten before it has moved.
  worker.in_order(rows.size, [&](std::size_t done) {
    const std::size_t i = rows.size - 1 - done, risk = rows.risks[i] == 1;
    distances[i] = is_certain(i) ? certain[risk][1 - risk] / (certain[risk][0] + certain[risk][1])
                                 : distances[--rest.size];
  });
  return true;
}

void fill_histogram(const Worker& worker, const Rows& rows, SmoothCalibration& curve) {
  const double scale = kHistogramBars / std::max(curve.largest, 1e-300);
  worker.in_order(rows.size, [&curve, rows, scale](std::size_t i) {
    const int bar = std::min(int(rows.risks[i] * scale), int(kHistogramBars) - 1);
    curve.histogram[rows.classes[i]][bar] += rows.weight(i);
  });
}

}  // namespace

SmoothCalibration smooth_calibration(const Worker& worker, const Risks& risks) {
  const Rows rows{risks.values.data(), risks.classes.data(), risks.weights.data(), risks.size(),
                  risks.frequencies};
  const Summary summary = summarise(worker, rows);
  SmoothCalibration curve;
  curve.largest = summary.highest;
  fill_histogram(worker, rows, curve);
  const Buffer<double> distances(rows.size);
  const bool fitted = summary.lowest > 0 && summary.highest < 1
                          ? fit_curve(worker, rows, summary, curve, distances.data())
                          : fit_around_certain(worker, rows, curve, distances.data());
  if (!fitted) return curve;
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
