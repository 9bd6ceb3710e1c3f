#include "kernel/order/ranking.hpp"

#include <cstring>

#include "kernel/order/sample_sort.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

void rank_into(const Worker& worker, const Marker& marker, Row* order, std::uint8_t* marks) {
  if (marker.used == 0) return;
  if (marker.size <= kMaxLeaf) {
    LeafReader reader(marker.size);
    const Leaf leaf = reader.read(marker, 0, marker.size);
    return routines().rank_leaf(leaf, reader.rows(), order, marks);
  }
  const Buckets buckets(worker, marker, true);
  worker.each(buckets.size(), [&](std::size_t bucket, const Worker& task) {
    const std::size_t start = total(buckets.before(bucket)), size = total(buckets.counts(bucket));
    if (size == 0) return;
    if (buckets.is_tie(bucket)) {
      buckets.gather(task, bucket, nullptr, marks + start, order + start);
      marks[start + size - 1] |= kTieGroupEnd;
    } else {
      const BucketCopy part(task, marker, buckets, bucket, true);
      rank_into(task, part.marker(), order + start, marks + start);
    }
  });
}

}  // namespace

Ranking rank(const Worker& worker, const Marker& marker) {
  Ranking ranking{Buffer<Row>(marker.used), Buffer<std::uint8_t>(marker.used)};
  rank_into(worker, marker, ranking.order.data(), ranking.marks.data());
  return ranking;
}

void put_ties_in_row_order(const Worker& worker, const Subjects& subjects, const Ranking& ranking) {
  Row* order = ranking.order.data();
  std::uint8_t* marks = ranking.marks.data();
  const std::size_t size = ranking.order.size();
  for (std::size_t start = 0, next_check = kPassRows; start < size;) {
    if (start >= next_check) worker.check(), next_check = start + kPassRows;
    std::size_t stop = start + 8;
    constexpr std::uint64_t kEightEnds = 0x0101010101010101 * kTieGroupEnd;
    std::uint64_t eight;
    std::memcpy(&eight, marks + start, sizeof eight);
    if (stop > size || (eight & kEightEnds) != kEightEnds) {
      for (stop = start + 1; marks[stop - 1] < kTieGroupEnd;) ++stop;
      std::sort(order + start, order + stop);
      for (std::size_t i = start; i < stop; ++i) marks[i] = subjects.classes[order[i]];
      marks[stop - 1] |= kTieGroupEnd;
    }
    start = stop;
  }
}

}  // namespace rankroc
