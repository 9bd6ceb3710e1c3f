// Independent Poisson counts with a total of T are distributed as the counts of T single draws, and
// they can be made a vector at a time. So a stratum gets Poisson counts that fall a little short,
// and then single draws up to its exact total. The rare replicate that overshoots starts again from
// nothing. That choice depends on T alone, so the result is exactly multinomial.
#include "kernel/design/multinomial.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "kernel/infra/seeds.hpp"

namespace rankroc {
namespace {

using Totals = Lanes<std::uint32_t>;

// Sixteen bits give each count below kCountCuts its chance, rounded down. With the chance that is
// left over they give kCountCuts, which stands for a second draw among the remainders.
class Poisson {
 public:
  explicit Poisson(double mean) {
    double term = 1, all = 0;
    for (int k = 0; k < kCounts; term *= mean / ++k) all += remainders_[k] = term;
    for (double& chance : remainders_) chance *= 65536 / all;
    int cut = INT16_MIN - 1;
    for (int k = 0; k < kCountCuts; ++k) {
      const int whole = int(remainders_[k]);
      cuts_.of[k] = std::int16_t(cut += whole);
      remainders_[k] -= whole;
    }
    left_over_ = INT16_MAX - cut;
  }

  // May write one member past the last.
  void draw(Stream& stream, std::uint64_t seed, std::size_t n, DrawCounts* counts) const {
    routines().replicates.draw_counts(stream, cuts_, n, counts);
    auto *const first = reinterpret_cast<std::uint8_t*>(counts), *const end =
                                                                     first + n * sizeof *counts;
    for (auto* at = first; (at = static_cast<std::uint8_t*>(std::memchr(at, kCountCuts, end - at)));
         ++at) {
      *at = from_remainders(child_seed(seed, at - first));
    }
  }

 private:
  static constexpr int kCounts = 22;  // With a mean up to 1, more have a chance below 10^-21.

  std::uint8_t from_remainders(std::uint64_t bits) const {
    double place = double(bits >> 11) * 0x1p-53 * left_over_;
    std::uint8_t count = 0;
    while (count + 1 < kCounts && (place -= remainders_[count]) >= 0) ++count;
    return count;
  }

  CountCuts cuts_;
  double remainders_[kCounts];
  int left_over_;
};

void clear_lane(const Worker& worker, DrawCounts* counts, Row size, std::size_t lane) {
  worker.in_order(size, [=](std::size_t i) { counts[i].of[lane] = 0; });
}

// Adds wanted.of[lane] single draws to each lane, and counts `wanted` down to zero.
void add_draws(const Worker& worker, Stream& stream, DrawCounts* counts, Row size, Totals& wanted) {
  std::size_t all = 0, lane = 0;
  for (const Row own : wanted.of) all += own;
  each_draws(worker, stream, size, all, [&](const Row* draws, std::size_t n) {
    while (n) {
      while (wanted.of[lane] == 0) ++lane;
      const std::size_t own = std::min<std::size_t>(n, wanted.of[lane]);
      std::uint8_t* column = reinterpret_cast<std::uint8_t*>(counts) + lane;
      for (std::size_t i = 0; i < own; ++i) ++column[draws[i] * sizeof *counts];
      wanted.of[lane] -= Row(own);
      draws += own, n -= own;
    }
  });
}

// May write one member past the last.
void draw_stratum(const Worker& worker, Stream& stream, std::uint64_t seed, DrawCounts* counts,
                  Row size, Row draws) {
  constexpr Row kFewestForPoisson = 32, kPiece = 512;
  Totals totals{};
  if (draws < kFewestForPoisson) {
    std::fill_n(counts, size, DrawCounts{});
  } else {
    // In standard deviations. The longer the stratum, the more an overshoot costs.
    const double shortfall = 1.2 + double(std::bit_width(draws)) / 8;
    const Poisson poisson((draws - shortfall * std::sqrt(draws)) / size);
    for (Row first = 0; first < size; first += kPiece) {
      if (first && first % kPassRows == 0) worker.check();
      const Row n = std::min(kPiece, size - first);
      poisson.draw(stream, child_seed(seed, first), n, counts + first);
      routines().replicates.add_counts(counts + first, n, totals);
    }
  }
  Totals wanted;
  for (std::size_t lane = 0; lane < kReplicateLanes; ++lane) {
    const bool overshot = totals.of[lane] > draws;
    if (overshot) clear_lane(worker, counts, size, lane);
    wanted.of[lane] = overshot ? draws : draws - totals.of[lane];
  }
  add_draws(worker, stream, counts, size, wanted);
}

// Bit r is set if replicate r lacks a class in some cohort.
std::uint32_t incomplete_lanes(const Multinomial& multinomial, const DrawCounts* counts) {
  std::uint32_t incomplete = 0;
  for (const std::vector<std::uint8_t>& classes : multinomial.classes) {
    for (Class c : {kNegative, kPositive}) {
      std::uint32_t lacking = ~incomplete;
      for (std::size_t i = 0; lacking && i < classes.size(); ++i) {
        if (!(classes[i] >> c & 1)) continue;
        for (std::uint32_t rest = lacking; rest; rest &= rest - 1) {
          const int lane = std::countr_zero(rest);
          lacking ^= std::uint32_t{counts[i].of[lane] != 0} << lane;
        }
      }
      incomplete |= lacking;
    }
  }
  return incomplete;
}

}  // namespace

void check_before_redraw(const Worker& worker, int tries) {
  constexpr int kMostTries = 10'000;
  worker.check();
  if (tries < kMostTries) return;
  throw std::invalid_argument(
      "too few clusters hold each class for a bootstrap replicate to have both classes in every "
      "sample; merge strata, compare fewer curves at once, or choose another method");
}

void Multinomial::draw_set(const Worker& worker, std::size_t set, DrawCounts* counts) const {
  const std::uint64_t own_seed = child_seed(seed, set);
  Stream stream;
  routines().seed_stream(own_seed, stream);
  const auto each_stratum = [&](auto body) {
    for (std::size_t s = 0; s + 1 < starts.size(); ++s) {
      if (s % 4096 == 4095) worker.check();
      if (const Row size = starts[s + 1] - starts[s]) body(starts[s], size);
    }
  };
  each_stratum([&](Row first, Row size) {
    draw_stratum(worker, stream, child_seed(own_seed, first), counts + first, size,
                 draws_from(size));
  });
  counts[members()] = {};
  for (int tries = 1; const std::uint32_t incomplete = incomplete_lanes(*this, counts); ++tries) {
    check_before_redraw(worker, tries);
    each_stratum([&](Row first, Row size) {
      Totals wanted{};
      for (std::size_t lane = 0; lane < kReplicateLanes; ++lane) {
        if (!(incomplete >> lane & 1)) continue;
        clear_lane(worker, counts + first, size, lane);
        wanted.of[lane] = draws_from(size);
      }
      add_draws(worker, stream, counts + first, size, wanted);
    });
  }
}

bool SharedCounts::serves(const Multinomial& multinomial) {
  constexpr std::size_t kMostBytes = 24 << 20;  // Reading more is no faster than drawing again.
  if (sets_ * (multinomial.set_size() * sizeof(DrawCounts) + sizeof(Slot)) > kMostBytes)
    return false;
  const std::lock_guard lock(mutex_);
  if (!multinomial_) {
    counts_ = Buffer<DrawCounts>(sets_ * multinomial.set_size());
    slots_ = std::make_unique<Slot[]>(sets_);
    multinomial_ = multinomial;
  }
  return *multinomial_ == multinomial;
}

const DrawCounts* SharedCounts::counts(std::size_t set) {
  DrawCounts* own = &counts_[set * multinomial_->set_size()];
  Slot& slot = slots_[set];
  if (slot.drawn.load(std::memory_order_acquire)) return own;
  const std::lock_guard lock(slot.mutex);
  // A worker with no team never polls, so this thread cannot wait for the GIL under the lock.
  if (!slot.drawn) multinomial_->draw_set(Worker(), set, own);
  slot.drawn = true;
  return own;
}

}  // namespace rankroc
