// The timeline, the inverse weights of censoring, and their derivatives.
#include "kernel/survival/censoring.hpp"
#include "kernel/survival/horizon_aucs.hpp"
#include "kernel/survival/horizon_means.hpp"
#include "kernel/survival/horizon_sizes.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

using Numbers = std::vector<double>;

Numbers inverse_by_definition(const Numbers& time, const Numbers& event, const Numbers& weights,
                              double horizon) {
  Numbers distinct = time, inverse = weights;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (const double u : distinct) {
    double censored = 0, later = 0;
    for (std::size_t i = 0; i < time.size(); ++i) {
      censored += weights[i] * (time[i] == u && event[i] == 0);
      later += weights[i] * (time[i] > u);
    }
    for (std::size_t i = 0; i < time.size() && u <= horizon; ++i) {
      if (time[i] > u && later > 0) inverse[i] *= (censored + later) / later;
      if (time[i] == u && event[i] == 0) inverse[i] = 0;
    }
  }
  return inverse;
}

bool is_in_order(const Timeline& line, const Numbers& time, const Numbers& event) {
  const auto key = [&](Row row) { return std::tuple(time[row], event[row] == 0, row); };
  bool right = line.starts[line.times] == time.size();
  for (std::size_t place = 0; place < time.size(); ++place) {
    const Row row = line.order[place], own = line.time_of_row[row];
    const bool is_new = place == 0 || time[line.order[place - 1]] < time[row];
    right &= place == 0 || key(line.order[place - 1]) < key(row);
    right &= line.status[place] == std::min(event[row], 2.0);
    right &= is_new == (line.starts[own] == place) && place < line.starts[own + 1];
    right &= (event[row] == 0) == (place >= line.first_censored[own]);
  }
  return right;
}

}  // namespace

void check_censoring(std::size_t n, int kind) {
  Numbers time(n), event(n), weights(n), values(n), inverse(n);
  for (std::size_t i = 0; i < n; ++i) {
    time[i] = score(kind, i);
    event[i] = double(generator() % 4);
    weights[i] = kind % 2 ? double(generator() % 5) / 3 : 1;
    values[i] = double(generator() % 7) - 3;
  }
  Team team(3);
  const Worker worker = team.leader();
  const Column times = column_of(time, Dtype::kFloat64);
  const Timeline line = make_timeline(worker, n, times, column_of(event, Dtype::kFloat64));
  expect(is_in_order(line, time, event), "timeline", n, kind);
  if (n > 500) return;

  const Numbers horizon{time[generator() % n]};
  const std::size_t reach = reach_of(line, times, column_of(horizon, Dtype::kFloat64));
  const Censoring censoring(worker, line, kind % 2 ? weights.data() : nullptr);
  censoring.inverse_weights(worker, reach, inverse.data());
  expect(std::ranges::equal(inverse, inverse_by_definition(time, event, weights, horizon[0]), near),
         "inverse weights", n, kind);

  // The influence of one row on the sum of W * values, against a central difference.
  Numbers influences(n);
  for (std::size_t i = 0; i < n; ++i) influences[i] = inverse[i] * values[i];
  censoring.add_term(worker, reach, influences.data(), influences.data());
  const std::size_t row = generator() % n;
  double slope = 0;
  for (const double step : {-1e-5, 1e-5}) {
    Numbers moved = weights;
    moved[row] *= 1 + step;
    const Numbers changed = inverse_by_definition(time, event, moved, horizon[0]);
    for (std::size_t i = 0; i < n; ++i) slope += (changed[i] - inverse[i]) * values[i] / (2 * step);
  }
  expect(std::abs(slope - influences[row]) < 1e-5, "term for censoring", n, kind);

  // The fused mean of the values, against the influences of every row.
  const bool frequencies = kind % 4 == 1;
  const HorizonMean mean =
      HorizonMeans(worker, line, kind % 2 ? weights.data() : nullptr, frequencies)
          .of(worker, reach, values.data());
  if (censoring.from(reach) == 0) return expect(std::isnan(mean.estimate), "no mean", n, kind);
  for (std::size_t i = 0; i < n; ++i) {
    influences[i] = inverse[i] * (values[i] - mean.estimate) / censoring.from(0);
  }
  double excess = 0, variance = 0;
  for (const double influence : influences) excess += influence;
  censoring.add_term(worker, reach, influences.data(), influences.data());
  for (std::size_t i = 0; i < n; ++i) {
    variance += influences[i] * influences[i] / (frequencies && weights[i] > 0 ? weights[i] : 1);
  }
  expect(std::abs(excess) < 1e-12 && near(mean.variance, variance), "mean at a horizon", n, kind);
}

// The fused AUCs against all pairs, and their variances against the influences of every row.
void check_horizon_aucs(std::size_t n, int kind) {
  Numbers time(n), event(n), weights(n), x(n), labels(n), inverse(n);
  for (std::size_t i = 0; i < n; ++i) {
    time[i] = double(generator() % (kind % 3 ? 1000 : 8));
    event[i] = double(generator() % 3);
    weights[i] = kind % 2 ? double(generator() % 5) / 3 : 1;
    x[i] = score(kind, i);
  }
  const Timeline line =
      make_timeline({}, n, column_of(time, Dtype::kFloat64), column_of(event, Dtype::kFloat64));
  const Column own = kind % 2 ? column_of(weights, Dtype::kFloat64) : Column{};
  const Subjects subjects =
      read_subjects({}, n, {Dtype::kFloat64, {}}, {column_of(labels, Dtype::kFloat64), own});
  std::vector<std::size_t> reaches(1 + generator() % 11);
  for (std::size_t& reach : reaches) reach = generator() % (line.times + 1);
  const Scores scores[] = {{column_of(x, Dtype::kFloat64)}};
  const auto estimate = [&](unsigned threads) {
    Team team(threads);
    std::vector<HorizonAuc> results(reaches.size());
    FollowUp(team.leader(), line, subjects, reaches, true)
        .estimate(team.leader(), subjects, scores, results.data());
    return results;
  };
  cap_instruction_set("baseline");
  const std::vector<HorizonAuc> results = estimate(1);
  cap_instruction_set("avx512");
  const std::vector<HorizonAuc> again = estimate(3);
  const Censoring censoring({}, line, weights.data());
  std::vector<HorizonSizes> sizes(reaches.size());
  horizon_sizes({}, line, censoring, weights.data(), false, reaches, sizes.data());
  for (std::size_t k = 0; k < reaches.size(); ++k) {
    const double auc = results[k].estimate[0], variance = results[k].variance[0];
    const auto is_case = [&](std::size_t i) {
      return event[i] == 1 && line.time_of_row[i] < reaches[k];
    };
    censoring.inverse_weights({}, reaches[k], inverse.data());
    Weights totals{}, squares{};
    for (std::size_t i = 0; i < n; ++i) {
      totals.of[is_case(i)] += inverse[i];
      squares.of[is_case(i)] += inverse[i] * inverse[i];
    }
    if (totals.of[kPositive] == 0 || censoring.from(reaches[k]) == 0) {
      expect(std::isnan(auc) && std::isnan(sizes[k].kish.of[0]), "undefined horizon", n, kind);
      continue;
    }
    bool right = auc == again[k].estimate[0] && variance == again[k].variance[0];
    for (const Class c : {kNegative, kPositive}) {
      right &= near(sizes[k].kish.of[c], totals.of[c] * totals.of[c] / squares.of[c]);
    }
    expect(right, "sizes, threads and widths at a horizon", n, kind);
    if (n > 500) continue;
    Numbers influences(n);
    double excess = 0, sum = 0;
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n && is_case(i); ++j) {
        const double pair = !is_case(j) * inverse[i] * inverse[j] / totals.of[0] / totals.of[1];
        const double gap = pair * ((x[i] > x[j]) + 0.5 * (x[i] == x[j]) - auc);
        excess += gap, influences[i] += gap, influences[j] += gap;
      }
    }
    censoring.add_term({}, reaches[k], influences.data(), influences.data());
    for (const double influence : influences) sum += influence * influence;
    const double count = double(subjects.used());
    expect(std::abs(excess) < 1e-12 && near(variance, sum * count / (count - 1)),
           "AUC at a horizon", n, kind);
  }
}

}  // namespace rankroc::tests
