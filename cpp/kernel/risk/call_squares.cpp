#include "kernel/risk/call_squares.hpp"

#include <cmath>

namespace rankroc {
namespace {

// Some thresholds. At the lanes that they leave, which include the last, all rows are called.
class Calls final : public Influences {
 public:
  Calls(const PooledRows& rows, const CallSeries& series, bool of_rates, std::size_t first,
        std::size_t count, std::size_t half)
      : rows_(rows) {
    const auto& totals = series.totals.of;
    const double all = totals[kNegative] + totals[kPositive];
    for (const Class c : {kNegative, kPositive}) {
      const double among = of_rates ? totals[c] : all;
      lanes_.scales[c] = all / among;
      for (std::size_t k = 0; k < half; ++k) {
        const double share = (k < count ? series.called[first + k].of[c] : totals[c]) / among;
        const std::size_t lane = k + half * (kPositive - c);
        offsets_[c][lane] = share;
        offsets_[1 - c][lane] = of_rates ? 0 : share;
        limits_[k] = k < count ? series.groups[first + k] : HUGE_VAL;
      }
    }
  }

  void write(std::size_t first, Tile tile) const override {
    pooled_routines().write_calls(tile, lanes_, rows_.shares() + first, rows_.classes() + first,
                                  rows_.values() + first);
  }

 private:
  const PooledRows& rows_;
  alignas(64) double limits_[kMostLanes / 2], offsets_[2][kMostLanes];
  CallLanes lanes_{limits_, {offsets_[0], offsets_[1]}, {}};
};

}  // namespace

void call_squares(const Worker& worker, const PooledRows& rows, const CallSeries& series,
                  bool of_rates, double* squares) {
  const std::size_t size = series.groups.size();
  const std::size_t groups = rows.most_lanes() / (2 * kLaneGroup), narrowest = kLaneGroup / 2;
  const std::size_t step = std::max(groups * kLaneGroup, narrowest) - 1;
  const auto of_some = [&](std::size_t first, std::size_t count, const Worker& task) {
    const std::size_t half = count < narrowest ? narrowest : (count / kLaneGroup + 1) * kLaneGroup;
    alignas(64) double sums[kCallSquares * kMostLanes / 2] = {};
    rows.walk(task, 2 * half, Calls(rows, series, of_rates, first, count, half),
              [&](Tile totals) { pooled_routines().add_call_squares(totals, sums); });
    for (std::size_t line = 0; line < kCallSquares; ++line)
      std::copy_n(sums + line * half, count, squares + line * size + first);
  };
  worker.limited_to(rows.most_walks(2 * (step + 1))).each_range(size, step, of_some);
}

}  // namespace rankroc
