#include "kernel/risk/calibration.hpp"

#include <array>

#include "kernel/risk/logistic.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// The lowest and highest risk of each class.
struct RiskRanges {
  double low[2] = {1, 1}, high[2] = {0, 0};

  double least() const { return std::ranges::min(low); }
  double most() const { return std::ranges::max(high); }
};

RiskRanges ranges_of(const Worker& worker, const Risks& risks) {
  RiskRanges ranges;
  worker.in_order(risks.size(), [&](std::size_t i) {
    const double risk = risks.values[i];
    const Class c = risks.classes[i];
    if (risk < ranges.low[c]) ranges.low[c] = risk;
    if (risk > ranges.high[c]) ranges.high[c] = risk;
  });
  return ranges;
}

Calibration::Obstacle obstacle_to_slope(const RiskRanges& ranges) {
  const double least = ranges.least(), most = ranges.most();
  // Closer than this, the log odds differ by little but their rounding errors.
  if (most - least <= 1e-10 * std::min(most, 1 - least)) return Calibration::kConstant;
  const bool separated = ranges.high[0] <= ranges.low[1] || ranges.high[1] <= ranges.low[0];
  return separated ? Calibration::kSeparated : Calibration::kNone;
}

// The rows whose risk is neither 0 nor 1. The others are counted in `result`.
Risks without_certain(const Worker& worker, const Risks& risks, Calibration& result) {
  const auto is_certain = [&](std::size_t i) {
    return risks.values[i] == 0 || risks.values[i] == 1;
  };
  Counts kept{};
  worker.in_order(risks.size(), [&](std::size_t i) {
    const Class c = risks.classes[i];
    ++(is_certain(i) ? result.certain : kept).of[c];
    result.certain_failed += risks.values[i] == 1 - c;
  });
  Risks rest(kept);
  std::size_t next = 0;
  worker.in_order(risks.size(), [&](std::size_t i) {
    if (is_certain(i)) return;
    rest.values[next] = risks.values[i];
    rest.classes[next++] = risks.classes[i];
  });
  return rest;
}

// `logits` are logit(risk) - centre, which keeps the information well conditioned.
void fit_both(const Worker& worker, const Risks& risks, const double* logits, double centre,
              Calibration& result) {
  const double share = risks.prevalence(), n = double(risks.size());
  const double null_deviance =
      -2 * n * (share * std::log(share) + (1 - share) * std::log1p(-share));
  LogisticFitter fit(worker, {risks.classes.data(), risks.size(), 2, &logits, nullptr});
  const auto converges_from = [&](double intercept, double slope) {
    fit.start_at(std::array{intercept, slope});
    return fit.climb();
  };
  // Slope 1 is the nearer start for a fair model, and slope 0 the surer one.
  const bool fair = result.deviances[1] < null_deviance;
  if (!(fair && converges_from(result.shift + centre, 1)) && !converges_from(0, 0))
    return void(result.obstacle = Calibration::kNotConverged);
  const double a = fit.covariance(0, 0), b = fit.covariance(0, 1), c = fit.covariance(1, 1);
  result.slope = fit.coefficients()[1];
  result.intercept = fit.coefficients()[0] - result.slope * centre;
  result.slope_variance = c;
  result.intercept_variance = a + centre * (centre * c - 2 * b);
  const double u = fit.coefficients()[0] - centre, v = result.slope - 1;
  result.wald = (c * u * u - 2 * b * u * v + a * v * v) / (a * c - b * b);
  result.deviances[2] = fit.deviance();
}

// Fits the intercept at slope 1, and then both.
void fit_models(const Worker& worker, const Risks& risks, const RiskRanges& ranges,
                Calibration& result) {
  const std::size_t n = risks.size();
  if (risks.positives == 0 || risks.positives == n)
    return void(result.obstacle = Calibration::kOneClass);
  const Buffer<double> logits(n);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    routines().logits(risks.values.data() + first, count, logits.data() + first);
  });
  LogisticFitter shifted(worker, {risks.classes.data(), n, 1, nullptr, logits.data()});
  shifted.start_at();
  result.deviances[0] = shifted.deviance();
  if (!shifted.climb()) return void(result.obstacle = Calibration::kNotConverged);
  result.shift = shifted.coefficients()[0];
  result.shift_variance = shifted.covariance(0, 0);
  result.deviances[1] = shifted.deviance();
  result.obstacle = obstacle_to_slope(ranges);
  if (result.obstacle != Calibration::kNone) return;
  // The rows that weigh in the fit lie where the classes overlap.
  const Buffer<double> overlap(2);
  overlap[0] = std::ranges::max(ranges.low), overlap[1] = std::ranges::min(ranges.high);
  routines().logits(overlap.data(), 2, overlap.data());
  const double mean =
      sum_rows(worker, n, [&](std::size_t i) { return Sums<1>{{logits[i]}}; }).of[0] / double(n);
  const double centre = std::min(std::max(mean, overlap[0]), overlap[1]);
  worker.in_order(n, [&](std::size_t i) { logits[i] -= centre; });
  fit_both(worker, risks, logits.data(), centre, result);
}

}  // namespace

Calibration calibrate(const Worker& worker, const Risks& risks) {
  const std::size_t n = risks.size();
  const auto sums = sum_rows(worker, n, [&](std::size_t i) {
    const double p = risks.values[i], error = risks.classes[i] - p, weight = 1 - 2 * p;
    return Sums<4>{{p, error * error, error * weight, weight * weight * p * (1 - p)}};
  });
  Calibration result{Calibration::kNone, sums.of[0], sums.of[1] / double(n), sums.of[2],
                     sums.of[3]};
  if (const RiskRanges ranges = ranges_of(worker, risks); ranges.least() > 0 && ranges.most() < 1) {
    fit_models(worker, risks, ranges, result);
  } else {
    const Risks rest = without_certain(worker, risks, result);
    fit_models(worker, rest, ranges_of(worker, rest), result);
  }
  return result;
}

}  // namespace rankroc
