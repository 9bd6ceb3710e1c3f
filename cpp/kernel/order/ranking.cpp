#include "kernel/order/ranking.hpp"

#include "kernel/curve/statistics.hpp"
#include "kernel/order/sample_sort.hpp"
#include "kernel/order/shortcuts.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// A bucket, copied out to be a marker of its own.
class Part {
 public:
  Part(const Worker& worker, const Marker& whole, const Buckets& buckets, std::size_t bucket,
       bool keep_rows)
      : size_(total(buckets.counts(bucket))),
        type_(whole.scores.type),
        keys_(size_),
        classes_(size_),
        rows_(keep_rows ? Buffer<Row>(size_) : Buffer<Row>()) {
    buckets.gather(worker, bucket, keys_.data(), classes_.data(), rows_.data());
  }

  Marker marker() const {
    return marker_of_keys(keys_.data(), classes_.data(), size_, type_, rows_.data());
  }

 private:
  std::size_t size_;
  Dtype type_;
  Buffer<Key> keys_;
  Buffer<Class> classes_;
  Buffer<Row> rows_;
};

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
      marks[start + size - 1] |= kGroupEnd;
    } else {
      const Part part(task, marker, buckets, bucket, true);
      rank_into(task, part.marker(), order + start, marks + start);
    }
  });
}

[[gnu::noinline]] std::uint64_t count_long(const Worker& worker, const Marker& marker) {
  const Glance glance = glance_at(marker);
  if (glance.common) {
    if (const auto twice = count_around(worker, marker, *glance.common)) return *twice;
  }
  if (TieTable table; glance.repetitive && fill_by_hashing(worker, marker, table)) {
    return twice_concordant(worker, table.counts());
  }
  if (glance.ascending || glance.descending) {
    if (const auto twice = count_presorted(worker, marker, glance.ascending)) return *twice;
  }
  const Buckets buckets(worker, marker, false);
  std::atomic<std::uint64_t> twice = 0;
  worker.each(buckets.size(), [&](std::size_t bucket, const Worker& task) {
    const Counts counts = buckets.counts(bucket);
    const std::uint64_t negatives = counts.of[kNegative];
    std::uint64_t within = negatives * counts.of[kPositive];
    if (within && !buckets.is_tie(bucket)) {
      within = twice_concordant(task, Part(task, marker, buckets, bucket, false).marker());
    }
    twice += within + 2 * negatives * buckets.before(bucket).of[kPositive];
  });
  return twice;
}

}  // namespace

std::uint64_t twice_concordant(const Worker& worker, const Marker& marker) {
  if (marker.used == 0) return 0;
  if (marker.size > kMaxLeaf) return count_long(worker, marker);
  LeafReader reader(marker.size);
  return routines().count_leaf(reader.read(marker, 0, marker.size));
}

Ranking rank(const Worker& worker, const Marker& marker) {
  Ranking ranking{Buffer<Row>(marker.used), Buffer<std::uint8_t>(marker.used)};
  rank_into(worker, marker, ranking.order.data(), ranking.marks.data());
  return ranking;
}

}  // namespace rankroc
