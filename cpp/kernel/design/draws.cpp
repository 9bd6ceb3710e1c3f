#include "kernel/design/draws.hpp"

#include <random>

#include "kernel/infra/seeds.hpp"

namespace rankroc {
namespace {

// Cheap to seed, which the standard engines are not.
struct CountingEngine {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return child_seed(seed, next++); }

  std::uint64_t seed;
  std::uint64_t next = 0;
};

double binomial(CountingEngine& engine, double trials, double chance) {
  if (trials == 0 || chance >= 1) return trials;
  return double(std::binomial_distribution<std::int64_t>(std::int64_t(trials), chance)(engine));
}

}  // namespace

Row draws_below(const Worker& worker, Stream& stream, Row bound, std::size_t n, Row limit) {
  Row below = 0;
  each_draws(worker, stream, bound, n, [&below, limit](const Row* draws, std::size_t count) {
    Row found = 0;
    for (std::size_t i = 0; i < count; ++i) found += draws[i] < limit;
    below += found;
  });
  return below;
}

Counts draw_class_sizes(const Worker& worker, Stream& stream, Counts counts) {
  const auto all = Row(total(counts));
  Row positives = 0;
  while (positives == 0 || positives == all)
    positives = draws_below(worker, stream, all, all, counts.of[kPositive]);
  return {{all - positives, positives}};
}

std::optional<Urn> make_urn(const Worker& worker, const Subjects& subjects) {
  constexpr double kMostPerRow = 32;
  const Weights sizes = subjects.sizes();
  const double all = sizes.of[kNegative] + sizes.of[kPositive];
  if (all > std::min<double>(kMaxRows, kMostPerRow * double(subjects.used()))) return {};
  Urn urn{{{Row(sizes.of[kNegative]), Row(sizes.of[kPositive])}}, Buffer<Row>(std::size_t(all))};
  Row* next[2] = {urn.rows.data(), urn.rows.data() + urn.counts.of[kNegative]};
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class found = subjects.classes[row];
    if (found == kOmitted) return;
    if (subjects.frequencies) {
      next[found] = std::fill_n(next[found], std::size_t(subjects.weights[row]), Row(row));
    } else {
      *next[found]++ = Row(row);
    }
  });
  return urn;
}

void draw_weights(const Worker& worker, const Subjects& subjects, const Urn& urn, bool stratified,
                  std::uint64_t seed, double* weights) {
  worker.in_order(subjects.size(), [=](std::size_t row) { weights[row] = 0; });
  Stream stream;
  routines().seed_stream(seed, stream);
  const Counts sizes = stratified ? urn.counts : draw_class_sizes(worker, stream, urn.counts);
  const double* given = subjects.frequencies ? nullptr : subjects.weights.data();
  for (Class c : {kNegative, kPositive}) {
    const Row* rows = urn.rows.data() + c * urn.counts.of[kNegative];
    each_draws(worker, stream, urn.counts.of[c], sizes.of[c], [=](const Row* draws, std::size_t n) {
      for (std::size_t i = 0; i < n; ++i)
        weights[rows[draws[i]]] += given ? given[rows[draws[i]]] : 1;
    });
  }
}

void draw_units(const Worker& worker, Stream& stream, std::span<const Row> strata, double* times) {
  worker.in_order(strata.back(), [=](std::size_t unit) { times[unit] = 0; });
  for (std::size_t s = 0; s + 1 < strata.size(); ++s) {
    const Row size = strata[s + 1] - strata[s], wanted = size - (size > 1);
    const double worth = double(size) / wanted;
    each_draws(worker, stream, size, wanted,
               [=, first = times + strata[s]](const Row* draws, std::size_t n) {
                 for (std::size_t i = 0; i < n; ++i) first[draws[i]] += worth;
               });
  }
}

void draw_frequencies(const Worker& worker, const Subjects& subjects, bool stratified,
                      std::uint64_t seed, double* weights) {
  CountingEngine engine{seed};
  Weights pool = subjects.sizes(), wanted = pool;
  const double all = pool.of[kNegative] + pool.of[kPositive];
  if (!stratified) {
    do {
      wanted.of[kPositive] = binomial(engine, all, pool.of[kPositive] / all);
      wanted.of[kNegative] = all - wanted.of[kPositive];
    } while (wanted.of[kNegative] == 0 || wanted.of[kPositive] == 0);
  }
  worker.in_order(subjects.size(), [&](std::size_t row) {
    const Class found = subjects.classes[row];
    if (found == kOmitted) return;
    weights[row] = binomial(engine, wanted.of[found], subjects.weights[row] / pool.of[found]);
    wanted.of[found] -= weights[row];
    pool.of[found] -= subjects.weights[row];
  });
}

}  // namespace rankroc
