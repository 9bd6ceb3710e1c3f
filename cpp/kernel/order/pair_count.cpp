#include "kernel/order/pair_count.hpp"

#include "kernel/order/hash_tally.hpp"
#include "kernel/order/presorted.hpp"
#include "kernel/order/probe.hpp"
#include "kernel/order/sample_sort.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// If at least half of the rows have one key, only the others need sorting. Otherwise nothing.
std::optional<std::uint64_t> count_around(const Worker& worker, const Marker& marker, Key common) {
  const Buffer<Key> keys(marker.used / 2);
  const Buffer<Class> classes(keys.size());
  struct alignas(64) Lane {
    Counts tied;
    Counts outer;  // The negatives after the key, and the positives before it.
  };
  std::vector<Lane> lanes(worker.width());
  std::atomic<std::size_t> kept = 0;
  const auto peel = [&](const Leaf& block, const Row*, std::size_t, const Worker& task) {
    Key own_keys[kBlockRows];
    Class own_classes[kBlockRows];
    const Counts tied = routines().peel(block, common, own_keys, own_classes);
    const std::size_t n = block.size - total(tied), start = kept.fetch_add(n);
    if (start + n > keys.size()) return false;
    Row before = 0, after = 0;
    for (std::size_t i = 0; i < n; ++i) {
      before += (own_keys[i] < common) & own_classes[i];
      after += (own_keys[i] > common) & ~own_classes[i];
    }
    std::copy_n(own_keys, n, keys.data() + start);
    std::copy_n(own_classes, n, classes.data() + start);
    Lane& lane = lanes[worker.lane_of(task)];
    for (Class c : {kNegative, kPositive}) lane.tied.of[c] += tied.of[c];
    lane.outer.of[kNegative] += after, lane.outer.of[kPositive] += before;
    return true;
  };
  if (!each_block(worker, marker, peel)) return {};
  Lane all{};
  for (const Lane& lane : lanes) {
    for (Class c : {kNegative, kPositive})
      all.tied.of[c] += lane.tied.of[c], all.outer.of[c] += lane.outer.of[c];
  }
  return twice_concordant(worker,
                          marker_of_keys(keys.data(), classes.data(), kept, marker.scores.type)) +
         twice_with_tie_group(all.tied, all.outer.of[kPositive], all.outer.of[kNegative]);
}

[[gnu::noinline]] std::uint64_t count_long(const Worker& worker, const Marker& marker) {
  const Probe probe = probe_marker(marker);
  if (probe.common) {
    if (const auto twice = count_around(worker, marker, *probe.common)) return *twice;
  }
  if (TieTable table; probe.repetitive && fill_by_hashing(worker, marker, table)) {
    return twice_concordant(worker, table.counts());
  }
  if (probe.ascending || probe.descending) {
    if (const auto twice = count_presorted(worker, marker, probe.ascending)) return *twice;
  }
  const Buckets buckets(worker, marker, false);
  std::atomic<std::uint64_t> twice = 0;
  worker.each(buckets.size(), [&](std::size_t bucket, const Worker& task) {
    const Counts counts = buckets.counts(bucket);
    const std::uint64_t negatives = counts.of[kNegative];
    std::uint64_t within = negatives * counts.of[kPositive];
    if (within && !buckets.is_tie(bucket)) {
      within = twice_concordant(task, BucketCopy(task, marker, buckets, bucket, false).marker());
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

std::uint64_t twice_concordant(const Worker& worker, Curve<std::uint32_t> curve) {
  std::uint64_t twice = 0;
  worker.limited_to(1).each_range(curve.size() - 1, kPassRows,
                                  [&](std::size_t first, std::size_t n, const Worker&) {
                                    twice += routines().twice_area(curve.data() + first, n);
                                  });
  return twice;
}

}  // namespace rankroc
