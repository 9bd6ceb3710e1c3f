// Checks the kernel against slow references with no Python, so that it runs under the sanitizers
// and on other CPUs through an emulator. Usage: kernel_tests [rounds [seed]]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>

#include "kernel/bands.hpp"
#include "kernel/batch.hpp"
#include "kernel/delong.hpp"
#include "kernel/dispatch.hpp"
#include "kernel/ordering.hpp"
#include "kernel/sectors.hpp"
#include "kernel/spread.hpp"
#include "kernel/venkatraman.hpp"

namespace rankroc {
namespace {

std::mt19937_64 generator;
int passed = 0, failed = 0;

void expect(bool right, const char* what, std::size_t n, int kind) {
  ++(right ? passed : failed);
  if (!right) std::printf("FAILED %s: %s, n = %zu, kind %d\n", what, routines().name, n, kind);
}

constexpr int kKinds = 11;

double score(int kind, std::size_t row) {
  const double x = std::normal_distribution<double>()(generator);
  switch (kind) {
    case 0: return x;
    case 1: return 1 / (1 + std::exp(25 * x));
    case 2: return std::round(100 * x) / 100;
    case 3: return x > 0 ? -0.0 : 0.0;
    case 4: return x > 0.5 ? HUGE_VAL : x < -1 ? -HUGE_VAL : x;
    case 5: return x > 2.5 ? -1e300 : 1 + double(generator() % 5000) * 0x1p-52;
    case 6: return std::ldexp(x, int(generator() % 2000) - 1070);
    case 7: return double(row / 3);
    case 8: return -double(std::max<std::size_t>(row, 3000));
    case 9: return x > 0 ? 0 : x;
    default: return 1 + std::ldexp(double(generator() % 4), -int(generator() % 4) * 17);
  }
}

template <class T>
Column column_of(const std::vector<T>& values, Dtype type, std::ptrdiff_t step = 1) {
  return {reinterpret_cast<const char*>(values.data()), step * std::ptrdiff_t(sizeof(T)), type};
}

struct Expected {
  std::uint64_t twice = 0;
  std::vector<double> components;
};

Expected by_search(const Subjects& subjects, const std::vector<double>& x) {
  std::vector<double> sorted[3];
  for (std::size_t i = 0; i < x.size(); ++i) sorted[subjects.classes[i]].push_back(x[i]);
  for (Class c : {kNegative, kPositive}) std::ranges::sort(sorted[c]);
  Expected expected{0, std::vector<double>(x.size())};
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (subjects.classes[i] == kOmitted) continue;
    const auto& others = sorted[1 - subjects.classes[i]];
    const auto [from, to] = std::ranges::equal_range(others, x[i]);
    const auto below = std::uint64_t((from - others.begin()) + (to - others.begin()));
    const double share = double(below) / double(2 * others.size());
    expected.components[i] = subjects.classes[i] ? share : 1 - share;
    expected.twice += subjects.classes[i] * below;
  }
  return expected;
}

double variance_of(const Subjects& subjects, const std::vector<double>& values, double mean) {
  double variance = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (subjects.classes[i] == kOmitted) continue;
    const double size = subjects.counts.of[subjects.classes[i]];
    variance += (values[i] - mean) * (values[i] - mean) / (size * (size - 1));
  }
  return variance;
}

bool near(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(b) + 1e-15; }

void check_vector(std::size_t n, int kind) {
  std::vector<double> labels(n), a(n), b(n), ones(n, 1.0);
  const bool with_missing = generator() % 3 == 0;
  for (std::size_t i = 0; i < n; ++i) {
    labels[i] = i < 4                                  ? double(i % 2)
                : with_missing && generator() % 4 == 0 ? NAN
                                                       : generator() % 3 == 0;
    a[i] = score(kind, i);
    b[i] = score(0, i);
  }
  const Column label_column = column_of(labels, Dtype::kFloat64);
  const LabelRule rule(Dtype::kFloat64, {});
  const Scores scores[2] = {{column_of(a, Dtype::kFloat64)}, {column_of(b, Dtype::kFloat64)}};
  const Subjects subjects = read_subjects({}, n, rule, {label_column, {}, {}, {}});
  const Expected expected = by_search(subjects, a), other = by_search(subjects, b);
  const double auc = share_of_pairs(expected.twice, subjects.counts);
  std::vector<double> gaps(n), first_replicates;
  std::ranges::transform(expected.components, other.components, gaps.begin(), std::minus{});

  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    Team team(1 + generator() % 4);
    const Worker worker = team.leader();
    expect(twice_concordant(worker, marker_of(subjects, scores[0])) == expected.twice, "count", n,
           kind);

    const AucVariance single =
        delong(worker, subjects, make_tie_table(worker, subjects, scores[0], false));
    expect(single.auc == auc && near(single.variance.of[0] + single.variance.of[1],
                                     variance_of(subjects, expected.components, auc)),
           "variance", n, kind);
    const PairedAucs pair = paired_delong(worker, subjects, scores);
    expect(pair.auc[0] == auc && near(pair.variance.of[0] + pair.variance.of[1],
                                      variance_of(subjects, gaps, pair.difference)),
           "paired", n, kind);

    const TieTable table = make_tie_table(worker, subjects, scores[0], true);
    std::vector<double> components(n), replicates(5);
    structural_components(worker, subjects, table, components.data());
    expect(std::ranges::equal(components, expected.components,
                              [](double x, double y) { return std::isnan(x) || near(x, y); }),
           "components", n, kind);
    const Arm arm{&subjects, &table};
    bootstrap(worker, {&arm, 1}, {}, {replicates.size(), n % 2 == 0, 7}, replicates.data());
    if (first_replicates.empty()) first_replicates = replicates;
    expect(replicates == first_replicates, "bootstrap", n, kind);

    const Subjects weighted =
        read_subjects(worker, n, rule, {label_column, column_of(ones, Dtype::kFloat64)});
    const TieTable weighted_table = make_tie_table(worker, weighted, scores[0], false);
    for (auto measure :
         {Statistic::kAuc, Statistic::kPartialAucOverFpr, Statistic::kPartialAucOverTpr}) {
      expect(near(evaluate(worker, {measure}, weighted_table), auc), "area", n, kind);
    }
  }
}

// The columns of a C-ordered matrix, with labels of their own.
void check_batch(std::size_t rows, std::size_t vectors) {
  std::vector<std::int16_t> x(rows * vectors);
  std::vector<std::uint8_t> y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = std::int16_t(generator() % 50);
    y[i] = i < 2 * vectors ? i / vectors : generator() % 2;
  }
  Batch batch;
  batch.rows = rows;
  batch.vectors = vectors;
  batch.subjects[kLabels] = {column_of(y, Dtype::kBool, vectors), {{vectors, 1}}, {}};
  batch.scores[0] = {column_of(x, Dtype::kInt16, vectors), {{vectors, 2}}, {}};
  std::vector<std::uint64_t> found(vectors), expected(vectors);
  Team team(3);
  run_batch(team.leader(), batch, {[&](const Worker& worker, const Vector& vector) {
              found[vector.index] =
                  twice_concordant(worker, marker_of(vector.subjects, vector.scores[0]));
            }});
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = i % vectors; y[i] && j < x.size(); j += vectors) {
      expected[i % vectors] += y[j] ? 0 : (x[i] > x[j]) + (x[i] >= x[j]);
    }
  }
  expect(found == expected, "batch", rows, 0);
}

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

void check_segments(std::size_t n) {
  std::vector<std::int32_t> keys(n);
  for (auto& key : keys) key = std::int32_t(generator() % (1 + n / 3)) - 9;
  std::vector<Row> expected(n);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [&](Row row) { return keys[row]; });
  Team team(2);
  const Segments segments =
      segment_rows(team.leader(), column_of(keys, Dtype::kInt32), {}, n, true);
  expect(std::ranges::equal(expected, std::span(segments.order.data(), n)) &&
             segments.starts[segments.count] == n,
         "segments", n, 0);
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

}  // namespace
}  // namespace rankroc

int main(int count, char** arguments) {
  using namespace rankroc;
  const int rounds = count > 1 ? std::atoi(arguments[1]) : 1;
  generator.seed(count > 2 ? std::atoi(arguments[2]) : 1);
  for (const Routines* supported : supported_routines())
    std::printf("testing %s\n", supported->name);
  for (int round = 0; round < rounds; ++round) {
    for (int kind = 0; kind < kKinds; ++kind) {
      for (std::size_t most = 4; most < 400'000; most *= 3)
        check_vector(4 + most / 2 + generator() % (most / 2), kind);
      for (std::size_t n : {64, 96, 256, 8192, 8193}) check_vector(n, kind);
      for (std::size_t most : {8, 600}) check_resampling(4 + generator() % most, kind);
      check_segments(1 + generator() % 30'000);
    }
    check_batch(2 + generator() % 150, 64 + generator() % 3000);
  }
  check_draws();
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed != 0;
}
