// Compiled once per instruction set. Each lane adds up its rows in order, so every width gives the
// same bits.
#include "kernel/simd/pooled_routines.hpp"

#include "kernel/simd/vector.hpp"

namespace rankroc::RANKROC_ISA {
namespace {

// For half of the narrowest tile.
using Narrow = double __attribute__((vector_size(kBytes < 32 ? kBytes : 32)));

RANKROC_INLINE void add_to(double* sums, F64 values) { store(sums, load<F64>(sums) + values); }

template <class V>
void write_calls_as(Tile tile, const CallLanes& given, const double* shares, const Class* classes,
                    const double* groups) {
  const CallLanes lanes = given;
  const std::size_t half = tile.width / 2;
  for (std::size_t i = 0; i < tile.rows; ++i) {
    const Class c = classes[i];
    const std::size_t own = half * (kPositive - c), other = half - own;
    const double weight = shares[i] * lanes.scales[c], group = groups[i];
    const double* offsets = lanes.offsets[c];
    double* row = tile.values + i * tile.width;
    for (std::size_t k = 0; k < half; k += kLanesOf<V>) {
      const V called = group < load<V>(lanes.limits + k) ? V{} + 1 : V{};
      store(row + own + k, weight * (called - load<V>(offsets + own + k)));
      store(row + other + k, -weight * load<V>(offsets + other + k));
    }
  }
}

void write_calls(Tile tile, const CallLanes& lanes, const double* shares, const Class* classes,
                 const double* groups) {
  (tile.width > kLaneGroup ? write_calls_as<F64> : write_calls_as<Narrow>)(tile, lanes, shares,
                                                                           classes, groups);
}

// The influences sum to 0, so those that come later are minus those so far.
void add_censoring_term(Tile tile, CensoringLanes state, const double* shares,
                        const CensoringStep* steps) {
  for (std::size_t k = 0; k < tile.width; k += kWideLanes) {
    F64 later = load<F64>(state.later + k);
    CensoringTerm<F64> term{load<F64>(state.drift + k)};
    double* lanes = tile.values + k;
    if (!steps) {
      for (std::size_t i = 0; i < tile.rows; ++i, lanes += tile.width)
        add_to(lanes, shares[i] * term.beyond());
      continue;
    }
    for (std::size_t i = 0; i < tile.rows; ++i, lanes += tile.width) {
      const F64 own = load<F64>(lanes);
      later -= own;
      store(lanes, own + shares[i] * term.next(later, steps[i]));
    }
    store(state.later + k, later);
    store(state.drift + k, term.drift);
  }
}

void add_by_code(Tile tile, const Row* codes, double* table, std::size_t first) {
  for (std::size_t i = 0; i < tile.rows; ++i) {
    const double* row = tile.values + i * tile.width;
    double* totals = table + (codes[i] - first) * tile.width;
    for (std::size_t k = 0; k < tile.width; k += kWideLanes) add_to(totals + k, load<F64>(row + k));
  }
}

void centre_by_code(Tile tile, const Row* codes, const double* table, const double* factors) {
  for (std::size_t i = 0; i < tile.rows; ++i) {
    double* row = tile.values + i * tile.width;
    const double *means = table + codes[i] * tile.width, factor = factors[codes[i]];
    for (std::size_t k = 0; k < tile.width; k += kWideLanes)
      store(row + k, factor * (load<F64>(row + k) - load<F64>(means + k)));
  }
}

void scale_rows(Tile tile, const double* factors) {
  for (std::size_t i = 0; i < tile.rows; ++i) {
    double* row = tile.values + i * tile.width;
    const double factor = factors[i];
    for (std::size_t k = 0; k < tile.width; k += kWideLanes)
      store(row + k, factor * load<F64>(row + k));
  }
}

// Adds the `Count` vectors that terms(row, k, own) writes for each row, to lines of `lanes` sums.
template <class V, int Count, class Terms>
RANKROC_INLINE void add_terms(Tile tile, std::size_t lanes, double* sums, Terms terms) {
  for (std::size_t k = 0; k < lanes; k += kLanesOf<V>) {
    V totals[Count], own[Count];
#pragma GCC unroll 8
    for (int j = 0; j < Count; ++j) totals[j] = load<V>(sums + j * lanes + k);
    for (std::size_t i = 0; i < tile.rows; ++i) {
      terms(tile.values + i * tile.width, k, own);
#pragma GCC unroll 8
      for (int j = 0; j < Count; ++j) totals[j] += own[j];
    }
#pragma GCC unroll 8
    for (int j = 0; j < Count; ++j) store(sums + j * lanes + k, totals[j]);
  }
}

void add_squares(Tile tile, double* sums) {
  add_terms<F64, 1>(tile, tile.width, sums, [](const double* row, std::size_t k, F64* own) {
    own[0] = load<F64>(row + k) * load<F64>(row + k);
  });
}

void add_products(Tile tile, double* sums) {
  add_terms<F64, kLaneGroup>(tile, kLaneGroup, sums,
                             [](const double* row, std::size_t k, F64* own) {
#pragma GCC unroll 8
                               for (std::size_t j = 0; j < kLaneGroup; ++j)
                                 own[j] = row[j] * load<F64>(row + k);
                             });
}

template <class V>
void add_call_squares_as(Tile tile, double* sums) {
  const std::size_t half = tile.width / 2;
  add_terms<V, 6>(tile, half, sums, [half](const double* row, std::size_t k, V* own) {
    const V tp = load<V>(row + k), fp = load<V>(row + half + k);
    const V fn = row[half - 1] - tp, tn = row[2 * half - 1] - fp;
    const V totals[] = {tp, fp, tp - fp, tn, fn, tn - fn};
#pragma GCC unroll 8
    for (int j = 0; j < 6; ++j) own[j] = totals[j] * totals[j];
  });
}

void add_call_squares(Tile tile, double* sums) {
  (tile.width > kLaneGroup ? add_call_squares_as<F64> : add_call_squares_as<Narrow>)(tile, sums);
}

}  // namespace

constinit const PooledRoutines kPooledRoutines{
    .write_calls = write_calls,
    .add_censoring_term = add_censoring_term,
    .add_by_code = add_by_code,
    .centre_by_code = centre_by_code,
    .scale_rows = scale_rows,
    .add_squares = add_squares,
    .add_products = add_products,
    .add_call_squares = add_call_squares,
};

}  // namespace rankroc::RANKROC_ISA
