#include "kernel/order/presorted.hpp"

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// What counting a presorted marker needs to know of one block.
struct Run {
  KeyRange range;
  Counts all, at_low, at_high;
  std::uint64_t twice;
};

}  // namespace

std::optional<std::uint64_t> count_presorted(const Worker& worker, const Marker& marker,
                                             bool ascending) {
  std::vector<Run> runs((marker.size + kBlockRows - 1) / kBlockRows);
  const auto count = [&](const Leaf& block, const Row*, std::size_t first, const Worker&) {
    const Key from = block.keys[0], to = block.keys[block.size - 1];
    const auto [low, high] = block.range;
    if ((ascending ? from : to) != low || (ascending ? to : from) != high) return false;
    std::uint16_t positives = 0;
    for (std::size_t i = 0; i < block.size; ++i) positives += block.classes[i];
    runs[first / kBlockRows] = {block.range,
                                {{Row(block.size - positives), positives}},
                                routines().count_key(block, low),
                                routines().count_key(block, high),
                                routines().count_leaf(block)};
    return true;
  };
  if (!each_block(worker, marker, count)) return {};
  std::erase_if(runs, [](const Run& run) { return total(run.all) == 0; });
  if (!ascending) std::ranges::reverse(runs);

  std::uint64_t twice = 0, positives = 0;
  Key edge = INT64_MIN;
  std::uint64_t at_edge[2] = {};  // The rows so far that have the highest key so far.
  for (const Run& run : runs) {
    if (run.range.low < edge) return {};
    twice += run.twice + 2 * positives * run.all.of[kNegative];
    positives += run.all.of[kPositive];
    if (run.range.low == edge) {
      twice += at_edge[kNegative] * run.at_low.of[kPositive] -
               at_edge[kPositive] * run.at_low.of[kNegative];
    }
    for (Class c : {kNegative, kPositive}) {
      at_edge[c] = (run.range.high == edge ? at_edge[c] : 0) + run.at_high.of[c];
    }
    edge = run.range.high;
  }
  return twice;
}

}  // namespace rankroc
