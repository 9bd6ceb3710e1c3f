#include "kernel/risk/risks.hpp"

#include "kernel/simd/dispatch.hpp"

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

// `logits` are less `centre`, which keeps the information well conditioned.
void fit_both(const Worker& worker, const Risks& risks, const double* logits, double centre,
              Calibration& result) {
  const double share = risks.prevalence(), n = double(risks.size());
  const double null_deviance =
      -2 * n * (share * std::log(share) + (1 - share) * std::log1p(-share));
  const LogisticModel model{risks.classes.data(), risks.size(), 2, {logits}, nullptr};
  LogisticFit fit;
  // Slope 1 is the nearer start for a fair model, and slope 0 the surer one.
  if (result.deviances[1] < null_deviance)
    fit = fit_logistic(worker, model, {result.shift + centre, 1});
  if (!fit.converged) fit = fit_logistic(worker, model);
  if (!fit.converged) return void(result.obstacle = Calibration::kNotConverged);
  const double a = fit.covariance[0][0], b = fit.covariance[0][1], c = fit.covariance[1][1];
  result.slope = fit.coefficients[1];
  result.intercept = fit.coefficients[0] - result.slope * centre;
  result.slope_variance = c;
  result.intercept_variance = a + centre * (centre * c - 2 * b);
  const double u = fit.coefficients[0] - centre, v = result.slope - 1;
  result.wald = (c * u * u - 2 * b * u * v + a * v * v) / (a * c - b * b);
  result.deviances[2] = fit.deviance;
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
  const LogisticFit shifted = fit_logistic(worker, {risks.classes.data(), n, 1, {}, logits.data()});
  result.deviances[0] = shifted.start_deviance;
  if (!shifted.converged) return void(result.obstacle = Calibration::kNotConverged);
  result.shift = shifted.coefficients[0];
  result.shift_variance = shifted.covariance[0][0];
  result.deviances[1] = shifted.deviance;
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

// Places [start, stop) among the sorted risks, and the number of bins that they are to fill.
struct Stretch {
  std::size_t start, stop, bins;
  bool divisible;  // It holds more than one distinct risk.

  double rows_per_bin() const { return divisible ? double(stop - start) / double(bins) : 0; }
};

// Appends the stretch's bins. A border that falls within a tie group moves to its nearer end, so
// there may be fewer than it asks for; but a divisible stretch that asks for several gets several.
void divide(const Risks& risks, const Ranking& ranking, const Stretch& stretch,
            std::vector<Stretch>& bins) {
  const Row* order = ranking.order.data();
  const auto risk_of = [&](Row row) { return risks.values[row]; };
  std::size_t start = stretch.start;
  for (std::size_t bin = 1; bin <= stretch.bins; ++bin) {
    std::size_t stop = stretch.start + (stretch.stop - stretch.start) * bin / stretch.bins;
    if (stop <= start) continue;
    if (ranking.marks[stop - 1] < kGroupEnd) {
      const auto ties = std::ranges::equal_range(order + start, order + stretch.stop,
                                                 risk_of(order[stop]), {}, risk_of);
      const std::size_t before = ties.begin() - order, after = ties.end() - order;
      stop = stop - before < after - stop ? before : after;
    }
    if (stop == start) continue;
    bins.push_back({start, stop, 1, risk_of(order[start]) != risk_of(order[stop - 1])});
    start = stop;
  }
}

// Joins neighbours that are both divisible.
std::vector<Stretch> joined(const std::vector<Stretch>& bins) {
  std::vector<Stretch> stretches;
  for (const Stretch& bin : bins) {
    if (bin.divisible && !stretches.empty() && stretches.back().divisible) {
      stretches.back().stop = bin.stop;
      ++stretches.back().bins;
    } else {
      stretches.push_back(bin);
    }
  }
  return stretches;
}

// As many bins as asked for, or one for each distinct risk if those are fewer.
std::vector<Stretch> choose_bins(const Risks& risks, const Ranking& ranking, std::size_t count) {
  std::vector<Stretch> bins;
  bins.reserve(count);
  divide(risks, ranking, {0, risks.size(), count, true}, bins);
  // Bins that ties leave over go to the fullest stretches. The first round evens out the rows
  // between large tie groups; later ones only split, so each gains a bin.
  for (bool first = true; bins.size() < count && std::ranges::any_of(bins, &Stretch::divisible);
       first = false) {
    std::vector<Stretch> stretches = first ? joined(bins) : bins;
    for (std::size_t given = bins.size(); given < count; ++given)
      ++std::ranges::max_element(stretches, {}, &Stretch::rows_per_bin)->bins;
    bins.clear();
    for (const Stretch& stretch : stretches) divide(risks, ranking, stretch, bins);
  }
  return bins;
}

}  // namespace

Risks::Risks(const Worker& worker, const Subjects& subjects, const Column& column)
    : Risks(subjects.counts) {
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
  std::fill_n(bins, count, RiskBin{});
  for (const Stretch& bin : choose_bins(risks, ranking, count)) {
    const std::size_t size = bin.stop - bin.start;
    const auto sums = sum_rows(worker, size, [&, start = bin.start](std::size_t i) {
      return Sums<2>{
          {double(ranking.marks[start + i] & kPositive), risks.values[ranking.order[start + i]]}};
    });
    *bins++ = {double(size), sums.of[0], sums.of[1], risks.values[ranking.order[bin.stop - 1]]};
  }
}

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
