// Runs a sweep (see sweep_types.hpp). Asking reads one element of each level, and entering adds to
// one node of each, so neither branches. Every instruction set adds in the same order.
#pragma once

#include "kernel/simd/sweep_types.hpp"
#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {

// Line d has all bits set from element d on.
template <class Bits>
struct alignas(64) StepMasks {
  static constexpr int kWidth = 64 / sizeof(Bits);
  Bits lines[kWidth + 1][kWidth]{};

  constexpr StepMasks() {
    for (int from = 0; from < kWidth; ++from) {
      for (int k = from; k < kWidth; ++k) lines[from][k] = ~Bits{};
    }
  }
};

// `Depth` is the tree's, or 0 for any.
template <class Amount, int Depth, bool Writes>
class Sweeper {
 public:
  RANKROC_INLINE explicit Sweeper(const Sweep<Amount>& sweep) : at_(sweep) {
    for (int part = 0; part < kParts; ++part) root_[part] = load<V>(root() + part * kLanesOf<V>);
  }

  RANKROC_INLINE void run(Leg leg) {
    switch (leg.action) {
      case Leg::kAskThenEnter: return visit<true, true>(leg);
      case Leg::kAsk: return visit<true, false>(leg);
      case Leg::kEnter: return visit<false, true>(leg);
      case Leg::kForget: return forget(leg);
    }
  }

  RANKROC_INLINE void save(Sweep<Amount>& sweep) const {
    sweep.entered = at_.entered, sweep.lower = at_.lower, sweep.tied = at_.tied;
    sweep.all = at_.all;
  }

 private:
  static constexpr bool kCounts = sizeof(Amount) == sizeof(Row);
  using V = std::conditional_t<kCounts, U32, F64>;
  using Mask = std::conditional_t<kCounts, U32, U64>;
  using Bits = std::conditional_t<kCounts, std::uint32_t, std::uint64_t>;
  using Sum = typename Sweep<Amount>::Sum;
  static constexpr int kDigitBits = Sweep<Amount>::kDigitBits, kParts = 64 / kBytes;
  static constexpr std::size_t kLastDigit = Sweep<Amount>::kFanOut - 1, kLookAhead = 24;
  static constexpr StepMasks<Bits> kSteps{};

  RANKROC_INLINE int depth() const { return Depth ? Depth : at_.depth; }
  RANKROC_INLINE Amount* root() const { return at_.levels[depth() - 1]; }

  RANKROC_INLINE static V masked(V amount, std::size_t from, int part) {
    return V(Mask(amount) & load<Mask>(kSteps.lines[from] + part * kLanesOf<V>));
  }

  template <bool Asks, bool Enters>
  RANKROC_INLINE void visit(Leg leg) {
    std::size_t place = leg.first;
    for (std::size_t left = leg.count; left; --left, place += at_.step) {
      if constexpr (Depth == 0) {
        const std::size_t later = at_.ranks[place + at_.step * min(kLookAhead, left - 1)];
        __builtin_prefetch(at_.levels[0] + later);
        __builtin_prefetch(at_.levels[1] + (later >> kDigitBits));
      }
      const std::size_t rank = at_.ranks[place];
      if constexpr (Asks) ask(place, rank);
      if constexpr (Enters) enter(at_.entering[place], rank);
    }
  }

  RANKROC_INLINE void ask(std::size_t place, std::size_t rank) {
    const Amount* own = at_.levels[0] + rank;
    const Bits unless_first = ~kSteps.lines[rank & kLastDigit][0];
    Amount lower = __builtin_bit_cast(Amount, load<Bits>(own - 1) & unless_first);
    const Amount tied = *own - lower;
    for (int level = 1; level < depth(); ++level) {
      lower += at_.levels[level][rank >> level * kDigitBits];
    }
    if constexpr (Writes) {
      at_.lower_at[place] = double(lower) + 0.5 * double(tied);
      at_.all_at[place] = double(at_.entered);
    }
    const Amount factor = at_.asking[place];
    at_.lower += Sum(factor * lower);
    at_.tied += Sum(factor * tied);
    at_.all += Sum(factor * at_.entered);
  }

  RANKROC_INLINE void enter(Amount amount, std::size_t rank) {
    at_.entered += amount;
    const V spread = amount - V{};
    for (int level = 0; level < depth() - 1; ++level, rank >>= kDigitBits) {
      Amount* node = at_.levels[level] + (rank & ~kLastDigit);
#pragma GCC unroll 4
      for (int part = 0; part < kParts; ++part, node += kLanesOf<V>) {
        store(node, load<V>(node) + masked(spread, (rank & kLastDigit) + (level > 0), part));
      }
    }
    // Every row adds to the root, so each would wait for the last one's store if it were loaded.
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) {
      store(root() + part * kLanesOf<V>, root_[part] += masked(spread, rank + 1, part));
    }
  }

  // Empties the tree, once all the places that entered it have been given.
  RANKROC_INLINE void forget(Leg leg) {
    std::size_t place = leg.first;
    for (std::size_t left = leg.count; left; --left, place += at_.step) {
      std::size_t rank = at_.ranks[place];
      for (int level = 0; level < depth(); ++level, rank >>= kDigitBits) {
        __builtin_memset(at_.levels[level] + (rank & ~kLastDigit), 0, 64);
      }
    }
    for (V& part : root_) part = V{};
    at_.entered = 0;
  }

  Sweep<Amount> at_;
  V root_[kParts];
};

template <class Amount, bool Writes, int Depth = 2>
void sweep_at_depth(Sweep<Amount>& sweep, const Leg* legs, std::size_t n) {
  // A larger tree is prefetched, and its cache misses cost more than a loop over its levels.
  constexpr std::size_t kMostInCache = (1 << 20) / sizeof(Amount);
  constexpr int kDeepestUnrolled = sizeof(Amount) == sizeof(Row) ? 5 : 6;
  if constexpr (Depth != 0) {
    if (sweep.depth != Depth || sweep.n_ranks > kMostInCache) {
      constexpr int kNext = Depth < kDeepestUnrolled ? Depth + 1 : 0;
      return sweep_at_depth<Amount, Writes, kNext>(sweep, legs, n);
    }
  }
  Sweeper<Amount, Depth, Writes> sweeper(sweep);
  for (std::size_t k = 0; k < n; ++k) sweeper.run(legs[k]);
  sweeper.save(sweep);
}

template <class Amount>
void run_sweep(Sweep<Amount>& sweep, const Leg* legs, std::size_t n) {
  if (sweep.lower_at) return sweep_at_depth<Amount, true>(sweep, legs, n);
  sweep_at_depth<Amount, false>(sweep, legs, n);
}

}  // namespace rankroc::RANKROC_ISA
