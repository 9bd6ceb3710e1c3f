// Statistics under weights, their influences, and what a design makes of those.
#include <map>

#include "kernel/curve/delong.hpp"
#include "kernel/curve/influence.hpp"
#include "kernel/curve/statistics.hpp"
#include "kernel/design/effective_sizes.hpp"
#include "kernel/design/unit_totals.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

struct Ranked {
  Wide auc = 0, precision = 0;
  std::vector<double> influences;
};

Ranked by_map(const Subjects& subjects, const std::vector<double>& x) {
  struct Group {
    Wide weights[2], components[2];
  };
  std::map<double, Group, std::greater<>> groups;
  Wide all[2] = {}, above[2] = {};
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (const Class c = subjects.classes[i]; c != kOmitted)
      groups[x[i]].weights[c] += subjects.weights[i], all[c] += subjects.weights[i];
  }
  Ranked ranked{0, 0, std::vector<double>(x.size())};
  for (auto& [value, group] : groups) {
    const auto [negatives, positives] = group.weights;
    group.components[kNegative] = (above[kPositive] + positives / 2) / all[kPositive];
    group.components[kPositive] = 1 - (above[kNegative] + negatives / 2) / all[kNegative];
    above[kNegative] += negatives, above[kPositive] += positives;
    ranked.auc += positives / all[kPositive] * group.components[kPositive];
    ranked.precision += positives / all[kPositive] * above[kPositive] / (above[0] + above[1]);
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (const Class c = subjects.classes[i]; c != kOmitted)
      ranked.influences[i] =
          subjects.weights[i] / all[c] * (groups[x[i]].components[c] - ranked.auc);
  }
  return ranked;
}

void check_influences(const Subjects& subjects, const std::vector<double>& expected,
                      const AucInfluences& found, Variance parts, int kind) {
  const std::size_t n = subjects.size();
  expect(std::ranges::equal(std::span(found.of_row.data(), n), expected,
                            [](double a, double b) { return std::abs(a - b) < 1e-11; }),
         "weighted influences", n, kind);
  Wide variance = 0;
  for (std::size_t i = 0; i < n; ++i) {
    if (subjects.classes[i] == kOmitted) continue;
    const Wide size = subjects.sizes().of[subjects.classes[i]];
    const Wide square =
        expected[i] * expected[i] / (subjects.frequencies ? subjects.weights[i] : 1);
    variance += size < 2 ? NAN : square * size / (size - 1);
  }
  expect_near(parts.of[0] + parts.of[1], variance, 1e-15, "weighted variance", n, kind);
}

// The second marker is the first, read backwards.
void check_pair(const Subjects& subjects, const std::vector<double>& x, const Ranked& first,
                int kind) {
  const std::vector<double> backwards(x.rbegin(), x.rend());
  const Scores scores[] = {{column_of(x, Dtype::kFloat64)},
                           {column_of(backwards, Dtype::kFloat64)}};
  std::vector<double> gaps = by_map(subjects, backwards).influences;
  std::ranges::transform(first.influences, gaps, gaps.begin(), std::minus{});
  check_influences(subjects, gaps, auc_influences({}, subjects, scores),
                   paired_delong({}, subjects, scores).variance, kind);
}

// Clusters within two strata.
void check_design(const Worker& worker, const Subjects& subjects,
                  const std::vector<double>& influences, int kind) {
  const std::size_t n = subjects.size(), count = kind % 3 ? 4 + generator() % (n - 3) : n;
  std::vector<Row> units(n), strata(count);
  std::vector<Wide> totals(count), weights(2 * count);
  for (std::size_t unit = 0; unit < count; ++unit) strata[unit] = Row(label(unit, 2));
  for (std::size_t i = 0; i < n; ++i) {
    units[i] = Row(i < count ? i : key_below(i, count));
    if (subjects.classes[i] == kOmitted) continue;
    totals[units[i]] += influences[i];
    weights[2 * units[i] + subjects.classes[i]] += subjects.weights[i];
  }
  Wide squares = 0;
  for (const Row stratum : {0, 1}) {
    const Wide size = std::ranges::count(strata, stratum);
    Wide mean = 0;
    for (std::size_t u = 0; u < count; ++u) mean += (strata[u] == stratum) * totals[u] / size;
    for (std::size_t u = 0; u < count; ++u)
      squares +=
          (strata[u] == stratum) * (totals[u] - mean) * (totals[u] - mean) * size / (size - 1);
  }
  const Cohort cohort{&subjects, units.data()};
  expect_near(unit_squares(worker, cohort, {count, strata, 2}, influences.data()).squares, squares,
              1e-15, "squares within strata", n, kind);
  const CautiousSizes sizes = cautious_sizes(worker, cohort, count);
  for (const Class c : {kNegative, kPositive}) {
    Wide sum = 0, square = 0;
    for (std::size_t k = c; k < weights.size(); k += 2)
      sum += weights[k], square += weights[k] * weights[k];
    expect_near(sizes.kish.of[c], sum * sum / square, 0, "Kish's size", n, kind);
    expect(sizes.by_heaviest.of[c] >= 0 && sizes.by_heaviest.of[c] <= 2 * double(count),
           "cautious size", n, kind);
  }
}

}  // namespace

void check_weighted_ranking(std::size_t n, int kind) {
  const bool frequencies = kind % 4 == 1;
  std::vector<double> labels(n), x(n), weights(n);
  for (std::size_t i = 0; i < n; ++i) {
    labels[i] = is_missing(i, kind % 2 * 9) ? NAN : label(i, 3);
    x[i] = score(kind, i);
    const double usual = double(generator() % 9) / 3;
    weights[i] = frequencies ? frequency_or(i, usual) : weight_or(i, usual);
  }
  const Subjects subjects = subjects_of(labels, weights, frequencies);
  if (!is_accepted(subjects)) return;
  const Scores scores[] = {{column_of(x, Dtype::kFloat64)}};
  const Ranked expected = by_map(subjects, x);
  for (const Routines* supported : supported_routines()) {
    active_routines = supported;
    Team team(1 + generator() % 3);
    const Worker worker = team.leader();
    expect_near(evaluate(worker, {}, subjects, scores[0]), expected.auc, 1e-11, "weighted AUC", n,
                kind);
    expect_near(evaluate(worker, {AveragePrecision{}}, subjects, scores[0]), expected.precision,
                1e-11, "weighted precision", n, kind);
    expect_near(evaluate(worker, {PartialAuc{Class(kind % 2), 0, 1, false}}, subjects, scores[0]),
                expected.auc, 1e-11, "weighted partial AUC", n, kind);
    check_influences(subjects, expected.influences, auc_influences(worker, subjects, scores),
                     delong(worker, subjects, scores[0]).variance, kind);
  }
  check_pair(subjects, x, expected, kind);
  check_design({}, subjects, expected.influences, kind);
}

}  // namespace rankroc::tests
