// Which subjects a bootstrap replicate holds.
#pragma once

#include <span>

#include "kernel/input/subjects.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {

// Calls use(draws, count) until `n` draws from [0, bound) are made.
template <class Use>
void each_draws(const Worker& worker, Stream& stream, std::uint32_t bound, std::size_t n, Use use) {
  constexpr std::size_t kBlock = 1024;
  alignas(64) std::uint32_t draws[kBlock];
  for (std::size_t done = 0; done < n; done += kBlock) {
    if (done && done % kPassRows == 0) worker.check();
    const std::size_t count = std::min(kBlock, n - done);
    routines().draw(stream, bound, count, draws);
    use(draws, count);
  }
}

// How many of `n` draws from [0, bound) are below `limit`.
Row draws_below(const Worker& worker, Stream& stream, Row bound, std::size_t n, Row limit);

// The class sizes of an unstratified replicate, drawn again until it has both classes.
Counts draw_class_sizes(const Worker& worker, Stream& stream, Counts counts);

// The subjects that a replicate draws from with equal chance: the row of each negative and then of
// each positive. A row of frequency weight w is there w times.
struct Urn {
  Counts counts;
  Buffer<Row> rows;
};

// Nothing if frequency weights would make it far longer than the data.
std::optional<Urn> make_urn(const Worker& worker, const Subjects& subjects);

// Each row's weight in one replicate of subjects.
void draw_weights(const Worker& worker, const Subjects& subjects, const Urn& urn, bool stratified,
                  std::uint64_t seed, double* weights);

// How much of each unit is drawn. Of a stratum's K units, K - 1 are drawn and scaled up (Rao and
// Wu 1988), since drawing K would understate the variance by (K - 1) / K.
void draw_units(const Worker& worker, Stream& stream, std::span<const Row> strata, double* times);

// As draw_weights, for frequency weights, in a time that does not depend on their size.
void draw_frequencies(const Worker& worker, const Subjects& subjects, bool stratified,
                      std::uint64_t seed, double* weights);

}  // namespace rankroc
