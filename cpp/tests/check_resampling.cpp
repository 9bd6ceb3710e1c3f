// Bootstraps and permutations.
#include "kernel/curve/sectors.hpp"
#include "kernel/resampling/bands.hpp"
#include "kernel/resampling/bca.hpp"
#include "kernel/resampling/best_threshold.hpp"
#include "kernel/resampling/bootstrap.hpp"
#include "kernel/resampling/venkatraman.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

// Every design and every reader of replicates, on one thread and on several.
void check_resampling(std::size_t n, int kind) {
  std::vector<double> labels(n), a(n), b(n), risks(n), weights(n), counts(n);
  std::vector<Row> units(n);
  for (std::size_t i = 0; i < n; ++i) {
    labels[i] = i >= 4 && is_missing(i, 9) ? NAN : label(i, 2);
    a[i] = score(kind, i);
    b[i] = noise();
    risks[i] = 1 / (1 + std::exp(-a[i]));
    weights[i] = weight_or(i, double(1 + generator() % (kind % 2 ? 3 : 500)));
    counts[i] = frequency_or(i, weights[i]);
    units[i] = Row(i / 2);
  }
  std::vector<Row> strata((n + 1) / 2);
  for (std::size_t unit = 0; unit < strata.size(); ++unit) strata[unit] = unit < n / 4;
  const Statistic statistics[] = {{Auc{}},
                                  {PartialAuc{kNegative, 0.25, 0.75, false}},
                                  {PartialAuc{kPositive, 0.25, 0.75, false}},
                                  {AveragePrecision{}},
                                  {SensitivityAt{0.25}},
                                  {SpecificityAt{0.25}}};
  const double fprs[] = {0, 0.3, 1};
  const auto run = [&](unsigned threads) {
    Team team(threads);
    const Worker worker = team.leader();
    std::vector<double> results;
    // Plain, sampling weights, frequencies, clusters, and clusters in survey strata.
    for (int design = 0; design < 5; ++design) {
      const Subjects subjects = design == 0   ? subjects_of(labels)
                                : design == 2 ? subjects_of(labels, counts, true)
                                              : subjects_of(labels, weights);
      if (!is_accepted(subjects)) continue;
      const SortedMarker markers[] = {
          sort_marker(worker, {}, subjects, {column_of(a, Dtype::kFloat64)}, true),
          sort_marker(worker, {}, subjects, {column_of(b, Dtype::kFloat64)}, true)};
      Resampling plan{40, {}, 5};
      if (kind % 3) plan.stratified = false;
      if (kind % 4 == 3) plan.most_in_lanes = 0;
      if (design >= 3) plan.units = {strata.size()};
      if (design == 4) plan.units = {strata.size(), strata, 2};
      const DrawnCohort cohort{{&subjects, units.data()}};
      const RowDraws draws(worker, {&cohort, 1}, plan);
      double values[40], each[2][40];
      for (const Statistic& statistic : statistics) {
        results.push_back(
            bootstrap(worker, markers, statistic, draws, 0.1, false, values).summary.quantiles[1]);
        bootstrap_jointly(worker, markers, statistic, draws, std::array{+each[0], +each[1]});
        expect(values[39] == each[0][39] - each[1][39], "joint bootstrap", n, kind);
        results.push_back(acceleration(worker, markers[0], statistic, draws));
      }
      for (const Statistic& smooth : {Statistic{BinormalAuc{}}, Statistic{LikelihoodAuc{}},
                                      Statistic{DensityAuc{}}, Statistic{BrierScore{}}}) {
        if (design != kind % 5) break;  // These take most of the time.
        const Column scores = column_of(smooth.is<BrierScore>() ? risks : a, Dtype::kFloat64);
        const SortedMarker marker = sort_marker(worker, smooth, subjects, {scores}, true);
        bootstrap(worker, {&marker, 1}, smooth, draws, 0.1, false, values);
        results.push_back(std::isnan(values[39]) ? -1 : values[39]);
      }
      markers[0].table.visit([&](auto curve) { results.push_back(ray_lengths(curve)[50]); });
      confidence_band(worker, markers[0], draws, fprs, 0.05, true, values, values + 3, values + 6,
                      values + 9);
      results.insert(results.end(), values, values + 12);
      Choice choices[40];
      bootstrap_best(worker, markers[0], draws, {}, choices);
      results.push_back(choices[39].called.of[kPositive] /
                        (1 + subjects.total_weights.of[kPositive]));
      bootstrap_best(worker, markers[0], draws, {.per_true_positive = true}, choices);
      results.push_back(choices[39].point);
      for (const Criterion& criterion : {Criterion{{{1, 3}}, true}, Criterion{{{1, 1}}, true, true},
                                         Criterion{.per_true_positive = true}}) {
        bootstrap_best(worker, markers[0], draws, criterion, choices, false);
        std::atomic<bool> same = true;
        Resampler(worker, {markers, 1}, draws, Detail::kRows)
            .each(worker, [&](const Worker& task, std::size_t r, std::size_t, auto curve, auto) {
              const auto best = best_points(task, curve, criterion);
              if (choices[r].point != double(best[(best.size() - r % 2) / 2])) same = false;
            });
        expect(same, "best points in lanes", n, kind);
      }
      if (design != 0) continue;
      markers[0].table.visit([&](auto curve) {
        const auto f1 = [&](const auto& point) {
          return 2.0 * point.of[kPositive] /
                 (double(point.of[kPositive]) + point.of[kNegative] + curve.back().of[kPositive]);
        };
        const auto best = best_points(worker, curve, {.per_true_positive = true});
        expect(f1(curve[best[0]]) == f1(std::ranges::max(curve, {}, f1)), "best F1", n, kind);
      });
      results.push_back(venkatraman_paired(worker, markers, 40, 5).pvalue);
      results.push_back(venkatraman_unpaired(worker, markers, 40, 5).pvalue);
    }
    return results;
  };
  const auto alone = run(1);
  expect(alone == run(3) && std::ranges::all_of(alone, [](double x) { return std::abs(x) < 1e9; }),
         "resampling", n, kind);
}

// Against a full sort. Ratios can be infinite or NaN in a replicate.
void check_replicate_summary(std::size_t n, int kind) {
  std::vector<double> values(n), sorted;
  for (std::size_t i = 0; i < n; ++i) {
    values[i] = is_missing(i, kind % 2 * 9) ? NAN : std::abs(score(kind, i));
    if (!std::isnan(values[i])) sorted.push_back(values[i]);
  }
  std::ranges::sort(sorted);
  const std::array levels{double(generator() % 600) / 1000,
                          1 - double(1 + generator() % 300) / 1000};
  const ReplicateSummary summary = summarise_replicates({}, values, levels);
  for (const int k : {0, 1}) {
    Wide expected = NAN;
    if (sorted.size() >= 2) {
      const double place = levels[k] * double(sorted.size() - 1);
      const Wide low = sorted[std::size_t(place)], high = sorted[std::size_t(std::ceil(place))];
      expected = low == high ? low : low + (place - std::floor(place)) * (high - low);
    }
    expect_near(summary.quantiles[k], expected, 1e-320, "quantile of replicates", n, kind);
  }
  if (sorted.size() < 2 || sorted.back() > 1e150) return;
  Wide mean = 0, squares = 0;
  for (const double value : sorted) mean += value / Wide(sorted.size());
  for (const double value : sorted) squares += (value - mean) * (value - mean);
  expect_near(summary.standard_error, std::sqrt(squares / (sorted.size() - 1)),
              1e-14 * (1 + sorted.back()), "spread of replicates", n, kind);
}

// With this bound a quarter of all draws are rejected. Keeping them would put half of the draws,
// not a third, on multiples of three.
void check_draws() {
  std::vector<std::uint32_t> first, draws(1 << 16);
  for (const Routines* supported : supported_routines()) {
    Stream stream;
    supported->seed_stream(1, stream);
    supported->draw(stream, 3u << 30, draws.size(), draws.data());
    const double share = double(std::ranges::count_if(draws, [](auto d) { return d % 3 == 0; })) /
                         double(draws.size());
    if (first.empty()) first = draws;
    expect(draws == first && std::abs(share - 1.0 / 3) < 0.01, "draws", draws.size(), 0);
  }
}

}  // namespace rankroc::tests
