// Compiled once per instruction set. No lane reads another, so every width gives the same bits.
#include "kernel/simd/censored_routines.hpp"

#include "kernel/simd/horizons.hpp"
#include "kernel/simd/replicates.hpp"

namespace rankroc::RANKROC_ISA {
namespace {

using replicates::doubles_at;

// Every step writes the next point, and only the last of a group moves on.
std::size_t walk(const DrawCounts* counts, const Steps& given, const StepFactors& given_factors,
                 LanePoint<double>* points) {
  constexpr int kAtOnce = 4;  // What the registers hold.
  const Steps steps = given;
  const auto [factors, epochs] = given_factors;
  LanePoint<double>* next = nullptr;
  for (std::size_t first = 0; first < kReplicateLanes; first += kAtOnce * kWideLanes) {
    next = points + 1;
    F64 amounts[2][kAtOnce];
    const auto each = [&](auto body) __attribute__((always_inline)) {
#pragma GCC unroll 4
      for (int k = 0; k < kAtOnce; ++k) body(amounts[0][k], amounts[1][k], first + k * kWideLanes);
    };
    const auto write = [&](F64 negatives, F64 positives, std::size_t lane)
                           __attribute__((always_inline)) {
                             store(next->of[kNegative].of + lane, negatives);
                             store(next->of[kPositive].of + lane, positives);
                           };
    each([&](F64& negatives, F64& positives, std::size_t lane) {
      negatives = doubles_at(next->of[kNegative], lane);
      positives = doubles_at(next->of[kPositive], lane);
    });
    for (std::size_t i = 0; i < steps.size; ++i) {
      __builtin_prefetch(counts + steps.members[i + Steps::kReadAhead]);
      const double* ahead = factors[epochs[i + Steps::kReadAhead / 2]].of + first;
      for (int lane = 0; lane < kAtOnce * kWideLanes; lane += 8) __builtin_prefetch(ahead + lane);
      const std::uint8_t* own = counts[steps.members[i]].of;
      const Lanes<double>& factor = factors[epochs[i]];
      const unsigned mark = steps.marks[i];
      const double positive = steps.weights[i] * (mark & kPositive);
      const double negative = steps.weights[i] - positive;
      each([&](F64& negatives, F64& positives, std::size_t lane) __attribute__((always_inline)) {
        const F64 times = F64(load_bytes<U64>(own + lane) | U64(F64{} + 0x1p52)) - 0x1p52;
        const F64 amount = times * doubles_at(factor, lane);
        negatives += amount * negative;
        positives += amount * positive;
      });
      each(write);
      next += mark / kTieGroupEnd;
    }
    each(write);
  }
  return next - points - 1;
}

template <class Amount>
void ratios_of(const LanePoint<Amount>* points, std::size_t n, Lanes<double>* ratios) {
  for (std::size_t e = 0; e < n; ++e) {
    for (std::size_t lane = 0; lane < kReplicateLanes; lane += kWideLanes) {
      const F64 known = doubles_at(points[e + 1].of[kNegative], lane);
      const F64 later = known + doubles_at(points[e].of[kPositive], lane);
      const F64 at_risk = known + doubles_at(points[e + 1].of[kPositive], lane);
      store(ratios[e].of + lane, later > 0 ? at_risk / later : F64{} + 1);
    }
  }
}

void multiply_back(Lanes<double>* ratios, std::size_t n) {
  while (n--) {
    for (std::size_t lane = 0; lane < kReplicateLanes; lane += kWideLanes)
      store(ratios[n].of + lane, doubles_at(ratios[n], lane) * doubles_at(ratios[n + 1], lane));
  }
}

void sweep(LaneSweep& state, const PairStep* steps, std::size_t n) {
  constexpr int kVectors = kReplicateLanes / kWideLanes;
  const auto each = [](auto body) __attribute__((always_inline)) {
#pragma GCC unroll 16
    for (int k = 0; k < kVectors; ++k) body(k, k * kWideLanes);
  };
  const auto add = [=](Lanes<double>& to, const F64* amount) __attribute__((always_inline)) {
    each([&](int k, int lane) { store(to.of + lane, doubles_at(to, lane) + amount[k]); });
  };
  Lanes<double>* const tree = state.tree;
  const std::size_t last = state.n_ranks;
  for (std::size_t i = 0; i < n; ++i) {
    const PairStep step = steps[i];
    const PairStep& ahead = steps[min(i + 8, n - 1)];
    __builtin_prefetch(state.counts + ahead.member);
    for (int lane = 0; lane < int(kReplicateLanes); lane += 8)
      __builtin_prefetch(tree[state.ranks[ahead.place] + 1].of + lane);
    const std::size_t own = std::size_t{state.ranks[step.place]} + 1;
    if (step.action == PairStep::kForget) {
      for (std::size_t node = own; node <= last; node += node & -node) tree[node] = {};
      state.entered = {};
      continue;
    }
    F64 amount[kVectors];
    each([&](int k, int lane) {
      const U64 times = load_bytes<U64>(state.counts[step.member].of + lane);
      amount[k] = (F64(times | U64(F64{} + 0x1p52)) - 0x1p52) * step.weight;
    });
    for (int power = 0; power < step.power; ++power)
      each([&](int k, int lane) { amount[k] *= doubles_at(state.factors[step.epoch], lane); });
    if (step.action == PairStep::kEnter) {
      for (std::size_t node = own; node <= last; node += node & -node) add(tree[node], amount);
      add(state.entered, amount);
      continue;
    }
    // The sums up to the rank and below it share the nodes from `shared` down.
    F64 apart[kVectors], both[kVectors] = {};
    const auto gather = [&](F64* sum, std::size_t node,
                            std::size_t stop) __attribute__((always_inline)) {
      for (; node > stop; node &= node - 1)
        each([&](int k, int lane) { sum[k] += doubles_at(tree[node], lane); });
    };
    const std::size_t shared = own & (own - 1);
    each([&](int k, int lane) { apart[k] = doubles_at(tree[own], lane); });
    gather(apart, own - 1, shared);
    gather(both, shared, 0);
    each([&](int k, int lane) {
      apart[k] = amount[k] * (apart[k] + 2 * both[k]);
      amount[k] *= doubles_at(state.entered, lane);
    });
    add(state.twice_lower, apart);
    add(state.all, amount);
  }
}

}  // namespace

constinit const CensoredRoutines kCensoredRoutines{
    .walk = walk,
    .ratios_of_counts = ratios_of<std::uint32_t>,
    .ratios_of_weights = ratios_of<double>,
    .multiply_back = multiply_back,
    .sweep = sweep,
    .walk_horizons = walk_horizons,
};

}  // namespace rankroc::RANKROC_ISA
