// The random variates against the C library's functions, and studies however they are cut.
#include <bit>
#include <cfloat>
#include <numbers>

#include "kernel/generate/generator.hpp"
#include "kernel/generate/sequence.hpp"
#include "kernel/infra/buffer.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

// The next output of one of a stream's eight generators.
std::uint64_t next_bits(Stream& stream, int lane) {
  auto &a = stream.state[0][lane], &b = stream.state[1][lane], &c = stream.state[2][lane],
       &d = stream.state[3][lane];
  const std::uint64_t bits = std::rotl(a + d, 23) + a, shifted = b << 17;
  c ^= a, d ^= b, b ^= c, a ^= d, c ^= shifted, d = std::rotl(d, 45);
  return bits;
}

void check_variates(Variate kind) {
  const std::uint64_t seed = generator();
  Stream stream;
  routines().seed_stream(seed, stream);
  std::vector<double> values(64 * kSegment);
  routines().variates(kind, seed, 0, values.size(), values.data());
  const auto uniform = [](std::uint64_t bits) { return double(bits >> 12) * 0x1p-52; };
  const auto exponential = [](std::uint64_t bits) { return -std::log(double(bits | 1) * 0x1p-64); };
  double worst = 0;
  for (std::size_t i = 0; i < values.size(); i += kVariatesPerStep) {
    for (int lane = 0; lane < 8; ++lane) {
      const std::uint64_t first = next_bits(stream, lane), second = next_bits(stream, lane);
      double x = uniform(first), y = uniform(second);
      if (kind == Variate::kExponential) x = exponential(first), y = exponential(second);
      if (kind == Variate::kNormal) {
        const double radius = std::sqrt(2 * exponential(first)), angle = y * std::numbers::pi / 2;
        x = radius * std::cos(angle) * (second & 1 ? -1 : 1);
        y = radius * std::sin(angle) * (second & 2 ? -1 : 1);
      }
      worst = std::max({worst, std::abs(values[i + lane] - x), std::abs(values[i + lane + 8] - y)});
    }
  }
  expect(worst < 1e-14, "variates", values.size(), int(kind));
}

// The bits of `kind` choose the parts of the model.
Generator some_generator(Family family, int kind) {
  Generator model;
  model.family = family;
  model.markers.resize(2);
  for (MarkerModel& marker : model.markers) {
    marker.shift = 1, marker.scale = 2;
    marker.pilot_scores = {0.1, 0.7, 0.3, 0.9, 1.2};
    if (kind & 1) marker.cuts = {0.2, 1};
  }
  if (kind & 2) model.markers[0].loadings = {1}, model.markers[1].loadings = {0.6, 0.8};
  if (kind & 4) model.cluster_share = 0.3;
  const double weights[] = {1, 5, 2, 1, 1};
  model.pilot.of[kNegative] = {0, std::span(weights).first(3)};
  model.pilot.of[kPositive] = {3, std::span(weights).last(2)};
  return model;
}

void check_studies(Family family, int kind, std::size_t rows, std::size_t most_places) {
  const Generator model = some_generator(family, kind);
  Buffer<Class> given(rows);
  std::vector<Row> clusters(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    given[i] = Class(class_below(i, 2));
    clusters[i] = i ? clusters[i - 1] + (key_below(i, 3) > 0) : 0;
  }
  const bool drawn = kind & 8, clustered = kind & 4;
  const StudyLayout layout{rows, drawn ? nullptr : given.data(), 0.3,
                           clustered ? clusters.data() : nullptr, clustered && generator() % 2};
  const StudyRange all{generator(), generator() >> 30, 2 + most_places / rows};
  const std::size_t places = all.count * rows;
  std::vector<double> scores(2 * places);
  std::vector<Class> classes(places);
  active_routines = &baseline::kRoutines;
  Team team(3);
  generate(team.leader(), model, layout, all, scores.data(), classes.data());

  for (const Routines* supported : supported_routines()) {
    active_routines = supported;
    const std::size_t skipped = generator() % all.count,
                      count = 1 + generator() % (all.count - skipped);
    const std::size_t start = skipped * rows, n = count * rows;
    std::vector<double> some_scores(2 * n);
    std::vector<Class> some_classes(n);
    generate(Worker(), model, layout, {all.seed, all.first + skipped, count}, some_scores.data(),
             some_classes.data());
    const double* some = some_scores.data();
    expect(std::equal(some, some + n, &scores[start]) &&
               std::equal(some + n, some + 2 * n, &scores[places + start]) &&
               std::equal(some_classes.begin(), some_classes.end(), &classes[start]),
           "studies", rows, kind);
  }
}

// The stretch of uniform numbers that picks a row is as long as the row's share of the weight.
void check_pilot(std::size_t rows, int kind) {
  std::vector<double> weights(rows);
  Wide total = 0;
  for (std::size_t i = 0; i < rows; ++i)
    total += weights[i] = std::max(weight_or(i, double(1 + generator() % 9)), DBL_TRUE_MIN);
  if (total < kLeastClassWeight) return;
  const PilotClass pilot(0, weights);
  std::vector<Wide> chances(rows);
  for (std::size_t slot = 0; slot < rows; ++slot) {
    const double start = (double(slot) + 1e-11) / double(rows),
                 stop = (double(slot + 1) - 1e-11) / double(rows);
    double low = start, high = stop;
    for (int step = 0; step < 40; ++step)
      (pilot.pick((low + high) / 2) == pilot.pick(start) ? low : high) = (low + high) / 2;
    chances[pilot.pick(start)] += low - start, chances[pilot.pick(stop)] += stop - low;
  }
  expect(std::ranges::equal(
             chances, weights,
             [=](Wide chance, double w) { return std::abs(chance - w / total) < 1e-9; }) &&
             pilot.pick(1 - 0x1p-52) < rows,
         "chances of a pilot's rows", rows, kind);
}

}  // namespace

void check_generator(std::size_t rows, int kind) {
  check_studies(Family(kind / 16 % 3), kind, rows, 2500);
  check_pilot(std::min<std::size_t>(rows, 300), kind);
}

void check_generators() {
  for (const Routines* supported : supported_routines()) {
    active_routines = supported;
    for (Variate kind : {Variate::kUniform, Variate::kExponential, Variate::kNormal})
      check_variates(kind);
  }
  for (Family family : {Family::kNormal, Family::kExponential, Family::kPilot}) {
    for (int kind = 0; kind < 16; ++kind) {
      for (std::size_t most : {30, 3000})
        check_studies(family, kind, 1 + generator() % most, 40'000);
    }
  }
}

}  // namespace rankroc::tests
