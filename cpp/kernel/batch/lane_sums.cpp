#include "kernel/batch/lane_sums.hpp"

#include <bit>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Beyond this, positions leave too few bits for the levels, and many lanes would be in doubt.
constexpr std::size_t kMostPairedRows = 400;

// Writes the keys of a group's vectors end to end.
KeyRange read_group(const Worker& worker, const Batch& batch, std::size_t marker,
                    ColumnReader& reader, std::size_t first, Key* keys) {
  const BatchArgument& scores = batch.scores[marker];
  const std::size_t rows = batch.rows;
  const bool flip = batch.higher[marker];
  if (scores.axes.size() == 1 &&
      scores.axes[0].stride == scores.first.stride * std::ptrdiff_t(rows))
    return read_keys(scores.column(first), 0, kVectorsInGroup * rows, flip, keys);
  KeyRange range{INT64_MAX, INT64_MIN};
  for (std::size_t v = 0; v < kVectorsInGroup; ++v) {
    const KeyRange own =
        read_keys(reader.column(worker, first + v), 0, rows, flip, keys + v * rows);
    range = {std::min(range.low, own.low), std::max(range.high, own.high)};
  }
  return range;
}

}  // namespace

bool can_sum_in_lanes(const Batch& batch, const Subjects* shared) {
  const auto given = [&](SubjectColumn k) {
    return batch.subjects[k].first || !batch.subjects[k].shared();
  };
  for (std::size_t k = 0; k < batch.markers; ++k) {
    if (batch.tie_groups[k] || !batch.scores[k].table.empty()) return false;
  }
  return batch.vectors >= kVectorsInGroup && batch.rows >= kFewestRowsInLanes &&
         batch.rows <= (batch.markers == 2 ? kMostPairedRows : kMostRowsInLanes) &&
         !batch.segments && !given(kWeights) && !given(kLabelMask) && !given(kScoreMask) &&
         (!shared || (!shared->missing && shared->has_both_classes()));
}

std::size_t sum_in_lanes(const Worker& worker, const Batch& batch, const Subjects* shared,
                         const LabelRule& rule, std::size_t first, std::size_t stop,
                         const UseSums& use, const std::function<void(std::size_t)>& take_alone) {
  const std::size_t rows = batch.rows;
  ColumnReader labels(batch.subjects[kLabels], rows, stop);
  ColumnReader readers[] = {{batch.scores[0], rows, stop}, {batch.scores[1], rows, stop}};
  const Buffer<Key> keys(batch.markers * kVectorsInGroup * rows);
  const Buffer<Class> classes(kVectorsInGroup * rows);
  const Buffer<std::int32_t> scratch(lane_scratch(rows));
  VectorGroup group{{},
                    shared ? shared->classes.data() : classes.data(),
                    shared ? 0 : rows,
                    rows,
                    scratch.data()};
  while (first + kVectorsInGroup <= stop) {
    for (std::size_t k = 0; k < batch.markers; ++k) {
      const Column next = batch.scores[k].column(std::min(first + kVectorsInGroup, stop - 1));
      Key* own = &keys[k * kVectorsInGroup * rows];
      const KeyRange range = read_group(worker, batch, k, readers[k], first, own);
      if (has_nan(next.type, range)) return first;
      group.markers[k] = {own, range, is_floating(next.type), next.data};
    }
    Counts counts[kVectorsInGroup];
    std::uint32_t alone = 0;
    for (std::size_t v = 0; v < kVectorsInGroup; ++v) {
      const Counts own = counts[v] =
          shared ? shared->counts
                 : rule.classify(labels.column(worker, first + v), 0, rows, &classes[v * rows]);
      alone |= std::uint32_t(total(own) < rows || !own.of[kNegative] || !own.of[kPositive]) << v;
    }
    PlacementSums sums[kVectorsInGroup];
    alone |= routines().sum_in_lanes(group, sums);
    const std::size_t n_alone = std::popcount(alone);
    if (n_alone > kVectorsInGroup / 2) break;
    for (std::size_t v = 0; v < kVectorsInGroup; ++v, ++first)
      alone >> v & 1 ? take_alone(first) : use(first, counts[v], sums[v]);
    worker.report_done(kVectorsInGroup - n_alone);
  }
  return first;
}

}  // namespace rankroc
