// Bootstraps and permutations.
#include "kernel/curve/sectors.hpp"
#include "kernel/resampling/bands.hpp"
#include "kernel/resampling/replicate_summary.hpp"
#include "kernel/resampling/venkatraman.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

// Every design and every reader of replicates, on one thread and on several.
void check_resampling(std::size_t n, int kind) {
  std::vector<double> labels(n), a(n), b(n), weights(n);
  std::vector<Row> units(n);
  for (std::size_t i = 0; i < n; ++i) {
    labels[i] = i < 4 ? double(i % 2) : generator() % 9 == 0 ? NAN : generator() % 2;
    a[i] = score(kind, i);
    b[i] = score(0, i);
    weights[i] = double(1 + generator() % (kind % 2 ? 3 : 500));
    units[i] = Row(i / 2);
  }
  const Row strata[] = {0, Row(n / 4), Row((n + 1) / 2)};
  const double fprs[] = {0, 0.3, 1};
  const auto run = [&](unsigned threads) {
    Team team(threads);
    const Worker worker = team.leader();
    std::vector<double> found;
    for (int design = 0; design < 4; ++design) {  // Plain, sampling weights, frequencies, clusters.
      const Column weight_column = design ? column_of(weights, Dtype::kFloat64) : Column{};
      const Subjects subjects =
          read_subjects(worker, n, {Dtype::kFloat64, {}},
                        {column_of(labels, Dtype::kFloat64), weight_column}, design == 2);
      const TieTable tables[] = {
          make_tie_table(worker, subjects, {column_of(a, Dtype::kFloat64)}, true),
          make_tie_table(worker, subjects, {column_of(b, Dtype::kFloat64)}, true)};
      const Arm arms[] = {{&subjects, &tables[0], units.data()},
                          {&subjects, &tables[1], units.data()}};
      const Resampling plan{40, kind % 3 == 0, 5, {strata, design == 3 ? 3u : 0u}};
      double values[40];
      for (int measure = Statistic::kAuc; measure <= Statistic::kSpecificityAt; ++measure) {
        const Statistic statistic{Statistic::Kind(measure), 0.25, 0.75};
        bootstrap(worker, arms, statistic, plan, values);
        found.push_back(spread_of(worker, values, {0.1, 0.9}).quantiles[1]);
        found.push_back(acceleration(worker, arms[0], statistic, plan));
      }
      for (auto smooth :
           {Statistic::kBinormalAuc, Statistic::kLikelihoodAuc, Statistic::kDensityAuc}) {
        const TieTable table =
            table_for(worker, {smooth}, subjects, {column_of(a, Dtype::kFloat64)}, true);
        const Arm arm{&subjects, &table, units.data()};
        bootstrap(worker, {&arm, 1}, {smooth}, plan, values);
        found.push_back(std::isnan(values[39]) ? -1 : values[39]);
      }
      tables[0].visit([&](auto curve) { found.push_back(ray_lengths(curve)[50]); });
      confidence_band(worker, arms[0], plan, fprs, 0.05, true, values, values + 3, values + 6);
      found.insert(found.end(), values, values + 9);
      Choice choices[40];
      bootstrap_best(worker, arms[0], plan, {}, choices);
      found.push_back(choices[39].called.of[kPositive]);
      if (design != 0) continue;
      found.push_back(venkatraman_paired(worker, arms, 40, 5).pvalue);
      found.push_back(venkatraman_unpaired(worker, arms, 40, 5).pvalue);
    }
    return found;
  };
  const auto alone = run(1);
  expect(alone == run(3) && std::ranges::all_of(alone, [](double x) { return std::abs(x) < 1e9; }),
         "resampling", n, kind);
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
