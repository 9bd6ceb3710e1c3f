#include "kernel/order/ranking.hpp"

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

}  // namespace rankroc
