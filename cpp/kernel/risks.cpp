#include "kernel/risks.hpp"

#include "kernel/dispatch.hpp"

namespace rankroc {
namespace {

template <int Count>
struct Sums {
  double of[Count];
};

// Adds up terms(i) over [0, n).
template <class Terms>
auto sum_rows(const Worker& worker, std::size_t n, Terms terms) {
  return sum_pieces(worker, n, [=](std::size_t first, std::size_t count) {
    decltype(terms(0)) sums{};
    for (std::size_t i = first; i < first + count; ++i) {
      const auto found = terms(i);
      for (std::size_t k = 0; k < std::size(sums.of); ++k) sums.of[k] += found.of[k];
    }
    return sums;
  });
}

// `overlap` receives the range of risks that both classes reach.
Calibration::Obstacle obstacle_to_fitting(const Worker& worker, const Risks& risks,
                                          double* overlap) {
  double low[2] = {1, 1}, high[2] = {0, 0};
  worker.in_order(risks.size(), [&](std::size_t i) {
    const double risk = risks.values[i];
    const Class c = risks.classes[i];
    if (risk < low[c]) low[c] = risk;
    if (risk > high[c]) high[c] = risk;
  });
  const double least = std::ranges::min(low), most = std::ranges::max(high);
  if (least == 0 || most == 1) return Calibration::kCertain;
  // Closer than this, the log odds differ by little but their rounding errors.
  if (most - least <= 1e-10 * std::min(most, 1 - least)) return Calibration::kConstant;
  overlap[0] = std::ranges::max(low), overlap[1] = std::ranges::min(high);
  return high[0] <= low[1] || high[1] <= low[0] ? Calibration::kSeparated : Calibration::kNone;
}

// `logits` are less `centre`, which keeps the information well conditioned.
void fit_both(const Worker& worker, const Risks& risks, const double* logits, double centre,
              Calibration& found) {
  const double share = risks.prevalence(), n = double(risks.size());
  const double null_deviance =
      -2 * n * (share * std::log(share) + (1 - share) * std::log1p(-share));
  const LogisticModel model{risks.classes.data(), risks.size(), 2, {logits}, nullptr};
  LogisticFit fit;
  // Slope 1 is the nearer start for a fair model, and slope 0 the surer one.
  if (found.deviances[1] < null_deviance)
    fit = fit_logistic(worker, model, {found.shift + centre, 1});
  if (!fit.converged) fit = fit_logistic(worker, model);
  if (!fit.converged) return void(found.obstacle = Calibration::kNotConverged);
  const double a = fit.covariance[0][0], b = fit.covariance[0][1], c = fit.covariance[1][1];
  found.slope = fit.coefficients[1];
  found.intercept = fit.coefficients[0] - found.slope * centre;
  found.slope_variance = c;
  found.intercept_variance = a + centre * (centre * c - 2 * b);
  const double u = fit.coefficients[0] - centre, v = found.slope - 1;
  found.wald = (c * u * u - 2 * b * u * v + a * v * v) / (a * c - b * b);
  found.deviances[2] = fit.deviance;
}

}  // namespace

Risks::Risks(const Worker& worker, const Subjects& subjects, const Column& column)
    : values(subjects.used()), classes(subjects.used()), positives(subjects.counts.of[kPositive]) {
  const Marker marker = marker_of(subjects, {column, false});
  LeafReader reader(kBlockRows);
  for (std::size_t first = 0, done = 0; first < marker.size; first += kBlockRows) {
    if (first && first % kPassRows == 0) worker.check();
    const Leaf block = reader.read(marker, first, std::min(kBlockRows, marker.size - first));
    if (block.range.low < key_of_unit(column.type, 0) ||
        block.range.high > key_of_unit(column.type, 1)) {
      throw BadInput(BadInput::kProbabilities);
    }
    keys_to_numbers(column.type, block.keys, block.size, values.data() + done);
    std::copy_n(block.classes, block.size, classes.data() + done);
    done += block.size;
  }
}

Ranking Risks::ranking(const Worker& worker) const {
  const Column column{reinterpret_cast<const char*>(values.data()), sizeof(double)};
  return rank(worker, {column, false, classes.data(), size(), size()});
}

RiskSpread risk_spread(const Worker& worker, const Risks& risks) {
  const Ranking ranking = risks.ranking(worker);
  const double n = double(risks.size()), share = risks.prevalence();
  const double median = risks.values[ranking.order[risks.size() / 2]];
  const auto sums = sum_rows(worker, risks.size(), [&](std::size_t place) {
    const double risk = risks.values[ranking.order[place]], gap = risk - share;
    // About the median no term is negative, so nothing cancels.
    return Sums<3>{{(2 * double(place) + 1 - n) * (risk - median), std::abs(gap), gap * gap}};
  });
  const double scale = n * share * (1 - share);
  return {sums.of[0] / (n * scale), sums.of[1] / (2 * scale), sums.of[2] / scale};
}

void bin_risks(const Worker& worker, const Risks& risks, std::size_t count, RiskBin* bins) {
  const Ranking ranking = risks.ranking(worker);
  const std::size_t n = risks.size();
  const auto starts_group = [&](std::size_t place) {
    return place == 0 || ranking.marks[place - 1] >= kGroupEnd;
  };
  std::size_t start = 0, before = 0, after = 0;
  for (std::size_t bin = 0; bin < count; ++bin) {
    // A border that falls within a tie group moves to its nearer end.
    const std::size_t border = n * (bin + 1) / count;
    if (border > after) {
      for (before = border; !starts_group(before);) --before;
      for (after = border; !starts_group(after);) ++after;
    }
    const std::size_t stop = border - before < after - border ? before : after;
    const auto sums = sum_rows(worker, stop - start, [&](std::size_t i) {
      return Sums<2>{
          {double(ranking.marks[start + i] & kPositive), risks.values[ranking.order[start + i]]}};
    });
    bins[bin] = {double(stop - start), sums.of[0], sums.of[1]};
    start = stop;
  }
}

Calibration calibrate(const Worker& worker, const Risks& risks) {
  const std::size_t n = risks.size();
  const auto sums = sum_rows(worker, n, [&](std::size_t i) {
    const double p = risks.values[i], error = risks.classes[i] - p, lean = 1 - 2 * p;
    return Sums<4>{{p, error * error, error * lean, lean * lean * p * (1 - p)}};
  });
  const Buffer<double> overlap(2);
  Calibration found{obstacle_to_fitting(worker, risks, overlap.data()), sums.of[0],
                    sums.of[1] / double(n), sums.of[2], sums.of[3]};
  if (found.obstacle == Calibration::kCertain) return found;

  const Buffer<double> logits(n);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    routines().logits(risks.values.data() + first, count, logits.data() + first);
  });
  const LogisticFit shifted = fit_logistic(worker, {risks.classes.data(), n, 1, {}, logits.data()});
  found.deviances[0] = shifted.start_deviance;
  if (shifted.converged) {
    found.shift = shifted.coefficients[0];
    found.shift_variance = shifted.covariance[0][0];
    found.deviances[1] = shifted.deviance;
  } else {
    found.obstacle = Calibration::kNotConverged;
  }
  if (found.obstacle != Calibration::kNone) return found;
  // The rows that weigh in the fit lie where the classes overlap.
  routines().logits(overlap.data(), 2, overlap.data());
  const double mean =
      sum_rows(worker, n, [&](std::size_t i) { return Sums<1>{{logits[i]}}; }).of[0] / double(n);
  const double centre = std::min(std::max(mean, overlap[0]), overlap[1]);
  worker.in_order(n, [&](std::size_t i) { logits[i] -= centre; });
  fit_both(worker, risks, logits.data(), centre, found);
  return found;
}

}  // namespace rankroc
