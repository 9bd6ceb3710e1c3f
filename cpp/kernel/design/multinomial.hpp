// How often each member is drawn, in a set of kReplicateLanes replicates at once. Members are
// subjects or units.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"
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

// For a replicate that has lacked a class in `tries` draws. Throws once there is no hope.
void check_before_redraw(const Worker& worker, int tries);

constexpr std::size_t sets_of(std::size_t replicates) {
  return (replicates + kReplicateLanes - 1) / kReplicateLanes;
}

// Draws with replacement and equal chances within each stratum. Equal objects give equal counts.
struct Multinomial {
  std::uint64_t seed;
  std::vector<Row> starts;  // Stratum s holds the members starts[s] to starts[s + 1] - 1.
  bool one_fewer;           // Of K > 1 members, K - 1 are drawn.
  // For each cohort and member, bit c is set if it has a row of class c. A replicate that lacks a
  // class in some cohort is drawn again. Empty if none can.
  std::vector<std::vector<std::uint8_t>> classes;

  bool operator==(const Multinomial&) const = default;

  Row members() const { return starts.back(); }
  Row draws_from(Row size) const { return size - (one_fewer && size > 1); }
  // The counts of a set are those of the members, and then of one that is never drawn.
  std::size_t set_size() const { return std::size_t{members()} + 1; }
  void draw_set(const Worker& worker, std::size_t set, DrawCounts* counts) const;
};

// Keeps the counts of one multinomial for all the vectors of a batch. It only saves time.
class SharedCounts {
 public:
  explicit SharedCounts(std::size_t replicates) : sets_(sets_of(replicates)) {}

  // Whether this serves `multinomial`. The first one that is small enough is taken on.
  bool serves(const Multinomial& multinomial);
  // Draws the set on first use.
  const DrawCounts* counts(std::size_t set);

 private:
  const std::size_t sets_;
  std::mutex mutex_;
  std::optional<Multinomial> multinomial_;
  Buffer<DrawCounts> counts_;
  struct Slot {
    std::mutex mutex;
    std::atomic<bool> drawn = false;
  };
  std::unique_ptr<Slot[]> slots_;
};

}  // namespace rankroc
