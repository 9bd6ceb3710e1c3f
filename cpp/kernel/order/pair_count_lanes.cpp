#include "kernel/order/pair_count_lanes.hpp"

#include "kernel/order/pair_count.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kMostRows = 128;

}  // namespace

bool is_faster_in_lanes(const Subjects& subjects, const BatchArgument& scores) {
  const std::size_t pairs = std::size_t{subjects.counts.of[0]} * subjects.counts.of[1];
  return subjects.size() <= kMostRows && subjects.used() == subjects.size() && pairs > 0 &&
         pairs <= routines().pairs_per_row * subjects.size() && !subjects.weights.data() &&
         scores.axes.size() == 1;
}

std::size_t aucs_in_lanes(const Subjects& subjects, const BatchArgument& scores, bool higher,
                          std::size_t first, std::size_t stop, double* aucs) {
  const std::size_t rows = subjects.size();
  const std::ptrdiff_t along = scores.first.stride, across = scores.axes[0].stride;
  // The keys of row i go to line places[i], negatives first.
  Row places[kMostRows], next[2] = {0, subjects.counts.of[kNegative]};
  for (std::size_t i = 0; i < rows; ++i) places[i] = next[subjects.classes[i]]++ * kVectorsInLanes;
  const Buffer<Key> lines(rows * kVectorsInLanes), staged(rows * kVectorsInLanes);
  for (; first < stop; first += kVectorsInLanes) {
    const std::size_t count = std::min(kVectorsInLanes, stop - first);
    Column column = scores.column(first);
    bool any_nan = false;
    if (std::abs(across) < std::abs(along)) {
      column.stride = across;
      for (std::size_t i = 0; i < rows; ++i, column.data += along) {
        for (std::size_t v = 0; v < kVectorsInLanes; v += 8)
          __builtin_prefetch(column.at(2 * kVectorsInLanes + v));
        any_nan |= has_nan(column.type, read_keys(column, 0, count, higher, &lines[places[i]]));
      }
    } else {
      const std::size_t together = across == along * std::ptrdiff_t(rows) ? count : 1;
      for (std::size_t v = 0; v < count; v += together) {
        const KeyRange range =
            read_keys(scores.column(first + v), 0, together * rows, higher, &staged[v * rows]);
        any_nan |= has_nan(column.type, range);
      }
      routines().transpose(staged.data(), rows, places, lines.data());
    }
    if (any_nan) return first;
    std::int64_t twice[kVectorsInLanes];
    routines().count_in_lanes(lines.data(), subjects.counts,
                              scores.column(std::min(first + kVectorsInLanes, stop - 1)).data,
                              twice);
    for (std::size_t v = 0; v < count; ++v)
      aucs[first + v] = share_of_pairs(twice[v], subjects.counts);
  }
  return stop;
}

}  // namespace rankroc
