// The timeline, the inverse weights of censoring, and their derivatives.
#include "kernel/survival/censoring.hpp"
#include "kernel/survival/horizon_aucs.hpp"
#include "kernel/survival/horizon_means.hpp"
#include "kernel/survival/horizon_sizes.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

using Numbers = std::vector<double>;

// W for the rows up to a reach.
std::vector<Dual> inverse_by_definition(const Timeline& line, const std::vector<Dual>& weights,
                                        std::size_t reach) {
  std::vector<Dual> censored(line.times), from(line.times + 1), factors(line.times + 1, {1});
  for (std::size_t i = 0; i < weights.size(); ++i) {
    from[line.time_of_row[i]] += weights[i];
    if (line.status_of_row[i] == kCensored) censored[line.time_of_row[i]] += weights[i];
  }
  for (std::size_t t = line.times; t-- > 0;) from[t] += from[t + 1];
  for (std::size_t t = 0; t < line.times; ++t) {
    if (from[t + 1].value > 0)
      factors[t + 1] = factors[t] * ((censored[t] + from[t + 1]) / from[t + 1]);
  }
  std::vector<Dual> inverse(weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t t = line.time_of_row[i];
    if (t >= reach || line.status_of_row[i] != kCensored)
      inverse[i] = weights[i] * factors[std::min(t, reach)];
  }
  return inverse;
}

// The rows of a censored outcome. Every other kind has weights.
struct Outcomes {
  Outcomes(std::size_t n, int kind, bool tied) : frequencies(kind % 4 == 1) {
    for (std::size_t i = 0; i < n; ++i) {
      time.push_back(
          time_or(i, tied ? double(generator() % (kind % 3 ? 1000 : 8)) : score(kind, i)));
      event.push_back(double(class_below(i, 4)));
      const double usual = double(generator() % 5) / 3;
      weights.push_back(kind % 2 == 0 ? 1
                        : frequencies ? frequency_or(i, usual)
                                      : weight_or(i, usual));
    }
    narrow_range(weights);
    given = kind % 2 ? weights.data() : nullptr;
  }

  // The weights, changing in proportion to themselves along a direction.
  std::vector<Dual> moving(const Numbers& direction) const {
    std::vector<Dual> duals;
    for (std::size_t i = 0; i < weights.size(); ++i)
      duals.push_back(Dual{1, direction[i]} * weights[i]);
    return duals;
  }

  // The sum of the squared influences on estimate(moving weights), one row after another.
  template <class Estimate>
  Wide squared_influences(Estimate estimate) const {
    Wide squares = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] == 0) continue;
      Numbers direction(weights.size());
      direction[i] = 1;
      const Wide influence = estimate(moving(direction)).slope;
      squares += influence * influence / (frequencies ? weights[i] : 1);
    }
    return squares;
  }

  Numbers time, event, weights;
  const double* given;
  bool frequencies;
};

// With more rows, the influence of each one takes too long.
constexpr std::size_t kMostDifferentiated = 310;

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
  const Outcomes data(n, kind, false);
  Team team(3);
  const Worker worker = team.leader();
  const Column times = column_of(data.time, Dtype::kFloat64);
  const Timeline line = make_timeline(worker, n, times, column_of(data.event, Dtype::kFloat64));
  expect(is_in_order(line, data.time, data.event), "timeline", n, kind);
  if (n > 20'000) return;

  const Numbers horizon{data.time[generator() % n]};
  const std::size_t reach = reach_of(line, times, column_of(horizon, Dtype::kFloat64));
  Numbers values(n), direction(n), inverse(n), influences(n);
  for (std::size_t i = 0; i < n; ++i) {
    values[i] = double(generator() % 7) - 3;
    direction[i] = double(generator() % 3) - 1;
  }
  const Censoring censoring(worker, line, data.given);
  censoring.inverse_weights(worker, reach, inverse.data());
  const std::vector<Dual> expected = inverse_by_definition(line, data.moving(direction), reach);
  bool right = true;
  for (std::size_t i = 0; i < n; ++i) {
    right &= (line.time_of_row[i] < reach) == (data.time[i] <= horizon[0]);
    right &= std::abs(inverse[i] - expected[i].value) <= 1e-9 * expected[i].value + 1e-323;
  }
  expect(right, "inverse weights", n, kind);

  // The mean of the values under W: from the influences of every row, and fused.
  const auto mean_of = [&](const std::vector<Dual>& weights) {
    Dual sum, total;
    const std::vector<Dual> own = inverse_by_definition(line, weights, reach);
    for (std::size_t i = 0; i < n; ++i) sum += own[i] * values[i], total += own[i];
    return sum / total;
  };
  const HorizonMean fused =
      HorizonMeans(worker, line, data.given, data.frequencies).of(worker, reach, values.data());
  if (censoring.from(reach) == 0) return expect(std::isnan(fused.estimate), "no mean", n, kind);
  const Dual mean = mean_of(data.moving(direction));
  for (std::size_t i = 0; i < n; ++i)
    influences[i] = double(expected[i].value * (values[i] - mean.value) / censoring.from(0));
  censoring.add_term(worker, reach, influences.data(), influences.data());
  Wide along = 0, squares = 0;
  for (std::size_t i = 0; i < n; ++i) {
    along += direction[i] * influences[i];
    squares +=
        influences[i] * influences[i] / (data.frequencies ? std::max(data.weights[i], 1.0) : 1);
  }
  expect_near(double(along), mean.slope, 1e-9, "term for censoring", n, kind);
  expect_near(fused.estimate, mean.value, 1e-12, "mean at a horizon", n, kind);
  expect_near(fused.variance, squares, 1e-15, "variance of a mean", n, kind);
}

// The fused AUCs of two markers and their difference, and the sizes of the classes.
void check_horizon_aucs(std::size_t n, int kind) {
  Outcomes data(n, kind, true);
  Numbers x[2], labels(n);
  std::vector<std::size_t> ascending[2];
  for (std::size_t i = 0; i < n; ++i) {
    x[0].push_back(score(kind, i)), x[1].push_back(std::round(3 * noise()));
    if (is_missing(i, kind % 5 ? 0 : 9)) labels[i] = NAN, data.weights[i] = 0;
    for (const int m : {0, 1}) ascending[m].push_back(i);
  }
  for (const int m : {0, 1}) std::ranges::sort(ascending[m], {}, [&](auto i) { return x[m][i]; });
  const Timeline line = make_timeline({}, n, column_of(data.time, Dtype::kFloat64),
                                      column_of(data.event, Dtype::kFloat64));
  const Subjects subjects =
      subjects_of(labels, data.given ? data.weights : Numbers(), data.frequencies);
  if (subjects.used() == 0) return;
  std::vector<std::size_t> reaches(1 + generator() % 11);
  for (std::size_t& reach : reaches) reach = generator() % (line.times + 1);
  const Scores scores[] = {{column_of(x[0], Dtype::kFloat64)}, {column_of(x[1], Dtype::kFloat64)}};
  const std::size_t markers = 1 + generator() % 2, count = 2 * markers - 1;
  const bool with_variance = generator() % 4;
  const Numbers found = on_every_instruction_set("AUCs at horizons", n, kind, [&] {
    Team team(1 + generator() % 3);
    std::vector<HorizonAuc> results(reaches.size());
    FollowUp(team.leader(), line, subjects, reaches, with_variance)
        .estimate(team.leader(), subjects, {scores, markers}, results.data());
    Numbers numbers;
    for (const HorizonAuc& result : results) {
      for (std::size_t j = 0; j < count; ++j)
        numbers.insert(numbers.end(), {result.estimate[j], result.variance[j]});
    }
    return numbers;
  });
  const Censoring censoring({}, line, data.weights.data());
  std::vector<HorizonSizes> sizes(reaches.size());
  const bool all_one = !data.given && subjects.used() == n;
  horizon_sizes({}, line, censoring, all_one ? nullptr : data.weights.data(), data.frequencies,
                reaches, sizes.data());

  const std::size_t k = generator() % reaches.size(), j = generator() % count;
  const double auc = found[2 * (k * count + j)], variance = found[2 * (k * count + j) + 1];
  const auto is_case = [&](std::size_t i) {
    return data.event[i] == 1 && line.time_of_row[i] < reaches[k];
  };
  const auto auc_of = [&](int m, const std::vector<Dual>& inverse) {
    Dual pairs, below[2], tied[2];
    for (std::size_t place = 0; place < n; ++place) {
      const std::size_t i = ascending[m][place];
      tied[is_case(i)] += inverse[i];
      if (place + 1 < n && x[m][ascending[m][place + 1]] == x[m][i]) continue;
      pairs += tied[kPositive] * (below[kNegative] + tied[kNegative] * 0.5);
      for (const Class c : {kNegative, kPositive}) below[c] += std::exchange(tied[c], {});
    }
    return pairs / (below[kNegative] * below[kPositive]);
  };
  const auto estimate = [&](const std::vector<Dual>& weights) {
    const std::vector<Dual> inverse = inverse_by_definition(line, weights, reaches[k]);
    return j < 2 ? auc_of(int(j), inverse) : auc_of(0, inverse) + auc_of(1, inverse) * -1;
  };
  const std::vector<Dual> fixed = data.moving(Numbers(n));
  const std::vector<Dual> inverse = inverse_by_definition(line, fixed, reaches[k]);
  Wide totals[2] = {}, squares[2] = {};
  for (std::size_t i = 0; i < n; ++i) {
    const Wide own = inverse[i].value;
    if (own == 0) continue;
    totals[is_case(i)] += own;
    squares[is_case(i)] += own * own / (data.frequencies ? data.weights[i] : 1);
  }
  if (totals[kPositive] == 0 || censoring.from(reaches[k]) == 0)
    return expect(std::isnan(auc) && std::isnan(sizes[k].kish.of[0]), "undefined horizon", n, kind);
  for (const Class c : {kNegative, kPositive})
    expect_near(sizes[k].kish.of[c], totals[c] * totals[c] / squares[c], 0, "size at a horizon", n,
                kind);
  expect_near(auc, estimate(fixed).value, 1e-12, "AUC at a horizon", n, kind);
  if (!with_variance || n > kMostDifferentiated) return;
  const Wide size = subjects.sizes().of[kNegative];
  expect_near(variance, data.squared_influences(estimate) * size / (size - 1), 1e-15,
              "variance at a horizon", n, kind);
}

}  // namespace rankroc::tests
