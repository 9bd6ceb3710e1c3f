// The smooth calibration curve, and the quantiles that it takes.
#include "kernel/risk/quantiles.hpp"
#include "kernel/risk/smooth_calibration.hpp"
#include "kernel/risk/spline_band.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

void check_quantiles(const std::vector<double>& values, bool weighted, int kind) {
  std::vector<double> weights, repeated;
  for (const double value : values) {
    weights.push_back(double(1 + weighted * key_below(weights.size(), 3)));
    repeated.insert(repeated.end(), std::size_t(weights.back()), value);
  }
  std::ranges::sort(repeated);
  const double total = double(repeated.size()), shares[] = {0, 0.05, 0.5, 0.51, 0.9, 1};
  std::vector<double> quantiles(std::begin(shares), std::end(shares));
  find_quantiles({},
                 {values.data(), weighted ? weights.data() : nullptr, values.size(), total, total},
                 quantiles);
  for (std::size_t k = 0; k < quantiles.size(); ++k) {
    const double place = (total - 1) * shares[k], low = repeated[std::size_t(place)];
    const double high = repeated[std::size_t(std::ceil(place))];
    expect(std::abs(quantiles[k] - low - (place - std::floor(place)) * (high - low)) < 1e-9,
           "quantile", values.size(), kind);
  }
}

}  // namespace

// At the maximum the residuals add up to nothing, and every instruction set finds the same bits.
void check_smooth_calibration(std::size_t n, int kind) {
  std::vector<double> labels(n), p(n), band(3 * n), first_band;
  for (std::size_t i = 0; i < n; ++i) {
    p[i] = risk(kind, i);
    labels[i] = double(class_below(i, 100)) < 10 + 70 * p[i];
  }
  for (const bool weighted : {false, true}) check_quantiles(p, weighted, kind);
  std::vector<double> weights(n, 1);
  for (std::size_t i = 0; kind % 2 && i < n; ++i) weights[i] = weight_or(i, 1 + double(i % 3));
  const Subjects subjects = kind % 2 ? subjects_of(labels, weights) : subjects_of(labels);
  if (subjects.used() == 0 || has_too_light_class(subjects)) return;
  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    Team team(first_band.empty() ? 1 : 3);
    const Worker worker = team.leader();
    const SmoothCalibration curve =
        smooth_calibration(worker, {worker, subjects, column_of(p, Dtype::kFloat64)});
    const FittedSpline fit{
        curve.spline, curve.coefficients, curve.range, curve.inverse_information[0], 1, 2};
    band_at_risks(worker, fit, p.data(), n, band.data(), n);
    if (!curve.spline.terms()) continue;
    double residuals = 0, total = 0;
    bool right = true;
    for (std::size_t i = 0; i < n; ++i) {
      if (p[i] == 0 || p[i] == 1 || weights[i] == 0)
        band[i] = band[n + i] = band[2 * n + i] = labels[i];
      residuals += weights[i] * (labels[i] - band[i]), total += weights[i];
      right &= band[n + i] <= band[i] && band[i] <= band[2 * n + i];
    }
    if (first_band.empty()) first_band = band;
    expect(right && band == first_band, "band of a smooth calibration", n, kind);
    expect_near(residuals / total, 0, 1e-6, "residuals of a smooth calibration", n, kind);
  }
}

}  // namespace rankroc::tests
