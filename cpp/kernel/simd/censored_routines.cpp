// Compiled once per instruction set. No lane reads another, so every width gives the same bits.
#include "kernel/simd/censored_routines.hpp"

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

}  // namespace

constinit const CensoredRoutines kCensoredRoutines{
    .walk = walk,
    .ratios_of_counts = ratios_of<std::uint32_t>,
    .ratios_of_weights = ratios_of<double>,
    .multiply_back = multiply_back,
};

}  // namespace rankroc::RANKROC_ISA
