// The sums that store no influence, against influences that are stored one estimate at a time.
#include <memory>

#include "kernel/risk/calibration_squares.hpp"
#include "kernel/risk/call_squares.hpp"
#include "kernel/risk/spread_squares.hpp"
#include "kernel/survival/censoring.hpp"
#include "kernel/survival/time_order.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

using Numbers = std::vector<double>;
using OfRow = std::function<Wide(std::size_t)>;

// Every other kind has weights, and two in three are censored. The design is drawn at random.
struct Study {
  Study(std::size_t rows, int its_kind) : n(rows), kind(its_kind), y(new bool[n]) {
    Numbers time, event;
    for (std::size_t i = 0; i < n; ++i) {
      time.push_back(time_or(i, double(generator() % (kind % 5 ? 1000 : 8))));
      event.push_back(double(class_below(i, 3)));
      const double usual = double(generator() % 5) / 3;
      own.push_back(kind % 2 == 0 ? 1 : frequencies ? frequency_or(i, usual) : weight_or(i, usual));
      p.push_back(risk(kind, i));
      clusters.push_back(unit_of(i, n));
    }
    narrow_range(own);
    weights = own;
    const Column times = column_of(time, Dtype::kFloat64);
    line = make_timeline({}, n, times, column_of(event, Dtype::kFloat64));
    const Numbers horizon{time[generator() % n]};
    reach = reach_of(line, times, column_of(horizon, Dtype::kFloat64));
    censoring.emplace(Worker{}, line, given());
    if (censored) censoring->inverse_weights({}, reach, weights.data());
    for (std::size_t i = 0; i < n; ++i) {
      y[i] = event[i] == 1 && (!censored || line.time_of_row[i] < reach);
      totals.of[y[i]] += weights[i];
    }
    units.count = clustered ? (n + 1) / 2 : n;
    if (generator() % 2 || (frequencies && !clustered)) return;
    units.n_strata = 1 + generator() % (units.count / 2);
    for (std::size_t k = 0; k < units.count; ++k) strata.push_back(Row(k % units.n_strata));
    units.strata = strata;
  }

  const double* given() const { return kind % 2 ? own.data() : nullptr; }
  double total() const { return totals.of[kNegative] + totals.of[kPositive]; }

  template <class Value>
  PooledRows rows(const Worker& worker, const std::vector<Value>& values) const {
    const PooledInput input{n,
                            y.get(),
                            censored ? weights.data() : given(),
                            frequencies,
                            clustered ? clusters.data() : nullptr,
                            units};
    return {worker, input, values.data(),
            censored ? time_order(worker, line, given(), reach) : TimeOrder{}};
  }

  Wide mean(const Numbers& by, const OfRow& value) const {
    Wide sum = 0, all = 0;
    for (std::size_t i = 0; i < n; ++i) sum += by[i] * value(i), all += by[i];
    return sum / all;
  }

  // The influences are a row's share of W times `by_weights`, and of its own weight times `by_own`.
  void expect_squares(double found, const char* what, const OfRow& by_weights,
                      const OfRow& by_own = {}) const {
    Numbers influences(n);
    Wide size = 0, squares = 0;
    for (std::size_t i = 0; i < n; ++i) {
      influences[i] = double(weights[i] / Wide(total()) * by_weights(i));
      size += std::abs(influences[i]);
    }
    if (censored) censoring->add_term({}, reach, influences.data(), influences.data());
    std::vector<Wide> of_unit(units.count), sums(units.n_strata), counts(units.n_strata);
    for (std::size_t i = 0; i < n; ++i) {
      if (own[i] == 0) continue;
      const Wide known = by_own ? own[i] / Wide(total()) * by_own(i) : 0;
      size += std::abs(known);
      of_unit[clustered ? clusters[i] : i] +=
          (influences[i] + known) / (frequencies && !clustered ? std::sqrt(own[i]) : 1);
    }
    for (std::size_t k = 0; k < strata.size(); ++k)
      sums[strata[k]] += of_unit[k], ++counts[strata[k]];
    for (std::size_t k = 0; k < units.count; ++k) {
      const Wide count = strata.empty() ? 0 : counts[strata[k]];
      const Wide gap = of_unit[k] - (count ? sums[strata[k]] / count : 0);
      squares += gap * gap * (count ? count / (count - 1) : 1);
    }
    // Rounding leaves each influence this uncertain.
    const Wide error = 1e-10 * (1 + size);
    expect_near(found, squares, error * (error + 2 * std::sqrt(squares)), what, n, kind);
  }

  std::size_t n;
  int kind;
  bool censored = kind % 3, frequencies = kind % 4 == 1, clustered = generator() % 2;
  std::unique_ptr<bool[]> y;
  Numbers p, own, weights;
  Weights totals{};
  std::vector<Row> clusters, strata;
  Units units;
  Timeline line;
  std::size_t reach;
  std::optional<Censoring> censoring;
};

// The same on every instruction set, on one thread and on several.
template <class Run>
Numbers everywhere(const Study& study, const char* what, Run run) {
  unsigned threads = 1;
  return on_every_instruction_set(what, study.n, study.kind, [&] {
    Team team(threads++);
    return run(team.leader());
  });
}

void check_calls(const Study& s, bool of_rates) {
  const std::size_t size = 1 + generator() % 100;
  std::vector<Row> groups, counts;
  std::vector<Weights> called(size);
  for (std::size_t i = 0; i < s.n; ++i) groups.push_back(Row(generator() % size));
  for (std::size_t k = 0; k < size; ++k) {
    counts.push_back(Row(k + generator() % 2));
    for (std::size_t i = 0; i < s.n; ++i)
      called[k].of[s.y[i]] += s.weights[i] * (groups[i] < counts[k]);
  }
  const Numbers found = everywhere(s, "calls", [&](const Worker& worker) {
    Numbers squares(kCallSquares * size);
    call_squares(worker, s.rows(worker, groups), {counts, called.data(), s.totals}, of_rates,
                 squares.data());
    return squares;
  });
  for (const std::size_t k : {std::size_t(generator() % size), size - 1}) {
    const auto cell = [&](bool positive, bool is_called) -> OfRow {
      const auto inside = [=, &s, &groups, &counts](std::size_t i) {
        return Wide(s.y[i] == positive && (groups[i] < counts[k]) == is_called);
      };
      const Wide among = of_rates ? s.totals.of[positive] / Wide(s.total()) : 1;
      return [=, &s, share = s.mean(s.weights, inside) / among](std::size_t i) {
        return (inside(i) - share * (!of_rates || s.y[i] == positive)) / among;
      };
    };
    const OfRow tp = cell(true, true), fp = cell(false, true);
    const OfRow tn = cell(false, false), fn = cell(true, false);
    const OfRow lines[] = {tp, fp, [&](std::size_t i) { return tp(i) - fp(i); },
                           tn, fn, [&](std::size_t i) { return tn(i) - fn(i); }};
    for (std::size_t line = 0; line < kCallSquares; ++line)
      s.expect_squares(found[line * size + k], "squares of calls", lines[line]);
  }
}

template <class Fields>
Numbers numbers_of(const Fields& fields) {
  const auto* first = reinterpret_cast<const double*>(&fields);
  return {first, first + sizeof fields / sizeof(double)};
}

void check_spread(const Study& s) {
  const Numbers found = everywhere(s, "spread", [&](const Worker& worker) {
    return numbers_of(spread_squares(worker, s.rows(worker, s.p)));
  });
  const Wide share = s.totals.of[kPositive] / Wide(s.total()), scale = share * (1 - share);
  if (s.n > 400 || scale < 1e-4) return;
  const auto gap = [&](std::size_t i) { return s.p[i] - share; };
  const OfRow values[] = {[&](std::size_t i) {
                            return s.mean(s.own,
                                          [&](std::size_t j) { return std::abs(gap(i) - gap(j)); });
                          },
                          [&](std::size_t i) { return std::abs(gap(i)) / 2; },
                          [&](std::size_t i) { return gap(i) * gap(i); }};
  const auto side = [&](std::size_t i) {
    return (gap(i) > 1e-10 * share) - (gap(i) < -1e-10 * share);
  };
  const Wide slopes[] = {0, -s.mean(s.own, side) / 2, -2 * s.mean(s.own, gap)};
  for (int k = 0; k < 3; ++k) {
    const Wide mean = s.mean(s.own, values[k]), measure = mean / scale / (k == 0 ? 2 : 1);
    expect_near(found[k], measure, 1e-10, "spread", s.n, s.kind);
    s.expect_squares(
        found[3 + k], "squares of the spread",
        [&](std::size_t i) {
          return (slopes[k] - measure * (1 - 2 * share)) / scale * (s.y[i] - share);
        },
        [&](std::size_t i) { return (values[k](i) - mean) / scale; });
  }
}

// The coefficients are made up. Their scores do not sum to 0, which only censoring needs.
void check_calibration(const Study& s) {
  const auto error = [&](std::size_t i) { return Wide(s.y[i] - s.p[i]) * (s.y[i] - s.p[i]); };
  std::vector<RiskBin> bins(1 + generator() % 90);
  const auto bin_of = [&](std::size_t i) { return std::size_t(s.p[i] * double(bins.size() - 1)); };
  for (std::size_t i = 0; i < s.n; ++i) {
    RiskBin& bin = bins[bin_of(i)];
    bin.weight += s.weights[i] / s.total();
    bin.positives += s.y[i] * s.weights[i] / s.total();
    if (s.weights[i] > 0) bin.largest = std::max(bin.largest, s.p[i]);
  }
  const double coefficients[kMostKnots] = {-0.4, 0.7}, inverse[kMostKnots][kMostKnots] = {{1, 0.5}};
  const double brier = double(s.mean(s.weights, error));
  const CalibrationEstimates fit{
      1, 0.2, 3, -0.3, 0.01, 4, brier, bins, {{0, 1, NAN, NAN, NAN}}, coefficients, inverse[0]};
  CalibrationSquares found;
  Numbers of_bins(bins.size());
  everywhere(s, "calibration", [&](const Worker& worker) {
    found = calibration_squares(worker, s.rows(worker, s.p), fit, of_bins.data());
    Numbers all = numbers_of(found);
    all.insert(all.end(), of_bins.begin(), of_bins.end());
    return all;
  });

  const Wide share = s.totals.of[kPositive] / Wide(s.total());
  const Wide expected = s.mean(s.own, [&](std::size_t i) { return s.p[i]; });
  expect_near(found.mean_risk, expected, 1e-300, "mean risk", s.n, s.kind);
  s.expect_squares(found.prevalence, "prevalence", [&](std::size_t i) { return s.y[i] - share; });
  s.expect_squares(found.brier, "Brier", [&](std::size_t i) { return error(i) - brier; });
  if (expected > 1e-4) {
    s.expect_squares(
        found.ratio, "observed over expected", [&](std::size_t i) { return s.y[i] / expected; },
        [&](std::size_t i) { return -share * s.p[i] / (expected * expected); });
  }
  for (const std::size_t k : {bin_of(generator() % s.n), bins.size() - 1}) {
    const RiskBin& bin = bins[k];
    if (bin.weight == 0) {
      expect(std::isnan(of_bins[k]), "empty bin", s.n, s.kind);
      continue;
    }
    s.expect_squares(of_bins[k], "bin", [&](std::size_t i) {
      return (bin_of(i) == k) * (s.y[i] - bin.positives / Wide(bin.weight)) / bin.weight;
    });
  }
  if (s.censored) return;

  const auto is_fitted = [&](std::size_t i) { return s.p[i] > 0 && s.p[i] < 1; };
  const auto x = [&](std::size_t i) {
    return is_fitted(i) ? std::log(s.p[i] / (1 - Wide(s.p[i]))) : 0;
  };
  const auto score = [&](std::size_t i, Wide a, Wide b) {
    return is_fitted(i) * (s.y[i] - 1 / (1 + std::exp(-a - b * x(i))));
  };
  const auto spread = [&](std::size_t i) {
    return std::abs(score(i, -0.3, 0.01)) * (1 - std::abs(score(i, -0.3, 0.01)));
  };
  s.expect_squares(found.shift, "shift", [&](std::size_t i) { return 3 * score(i, 0.2, 1); });
  s.expect_squares(found.spline[0][0], "spline",
                   [&](std::size_t i) { return (1 + 0.5 * x(i)) * score(i, -0.4, 0.7); });
  const Wide information = s.mean(s.weights, spread);
  if (information < 1e-4) return;
  const Wide centre =
      s.mean(s.weights, [&](std::size_t i) { return spread(i) * x(i); }) / information;
  const auto level = [&](std::size_t i) { return score(i, -0.3, 0.01) / std::sqrt(information); };
  const auto slope = [&](std::size_t i) { return score(i, -0.3, 0.01) * (x(i) - centre) * 2; };
  s.expect_squares(found.level, "level", level);
  s.expect_squares(found.slope, "slope", slope);
  s.expect_squares(found.level + found.slope + 2 * found.level_and_slope, "level and slope",
                   [&](std::size_t i) { return level(i) + slope(i); });
  s.expect_squares(found.intercept, "intercept", [&](std::size_t i) {
    return level(i) / std::sqrt(information) - slope(i) * centre * 2;
  });
}

}  // namespace

void check_pooled_rows(std::size_t n, int kind) {
  const Study study(n, kind);
  if (study.total() == 0) return expect(!study.rows({}, study.p).has_outcomes(), "no row", n, kind);
  if (study.censored && study.censoring->from(study.reach) == 0) return;
  check_calibration(study);
  if (std::ranges::min(study.totals.of) == 0) return;
  for (const bool of_rates : {false, true}) check_calls(study, of_rates);
  check_spread(study);
}

}  // namespace rankroc::tests
