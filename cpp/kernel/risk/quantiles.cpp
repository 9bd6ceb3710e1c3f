#include "kernel/risk/quantiles.hpp"

#include <bit>
#include <cmath>

#include "kernel/risk/risks.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kMostShares = 8, kBuckets = 4096, kSampledRows = 256;

// These order as the values do. The mask makes -0 into 0.
Key bits_of(double value) { return std::bit_cast<Key>(value) & INT64_MAX; }

struct Part {
  const double* values;
  const double* weights;
  std::size_t size;
};

void select_by_sorting(const Part& part, std::span<double> targets) {
  const Buffer<Key> keys(part.size);
  std::transform(part.values, part.values + part.size, keys.data(), bits_of);
  const Buffer<Row> order = order_of_keys(keys.data(), part.size, true);
  std::size_t place = 0;
  double reached = part.weights ? part.weights[order[0]] : 1;
  for (double& target : targets) {
    if (part.weights) {
      while (reached < target && place + 1 < part.size) reached += part.weights[order[++place]];
    } else {
      place = std::size_t(std::clamp(std::ceil(target), 1.0, double(part.size))) - 1;
    }
    target = part.values[order[place]];
  }
}

// Of every so many rows.
KeyRange range_of(const Worker& worker, const Part& part, std::size_t step) {
  KeyRange range{INT64_MAX, 0};
  worker.in_order(part.size / step, [&](std::size_t i) {
    range.low = std::min(range.low, bits_of(part.values[i * step]));
    range.high = std::max(range.high, bits_of(part.values[i * step]));
  });
  return range;
}

// Buckets by the leading bits within a range. The outer two take the values beyond it.
class Bucketing {
 public:
  explicit Bucketing(KeyRange range)
      : shift_(std::bit_width(std::uint64_t(range.high - range.low) / (kBuckets - 2))),
        origin_(range.low - (Key{1} << shift_)) {}

  std::size_t operator()(double value) const {
    return std::size_t(std::clamp<Key>((bits_of(value) - origin_) >> shift_, 0, kBuckets - 1));
  }

 private:
  int shift_;
  Key origin_;
};

// The rows and the weight in each bucket, for each piece of a part.
struct Census {
  Census(const Worker& worker, const Part& part, Bucketing bucket_of)
      : grain(piece_rows(part.size, kBuckets * (sizeof(Row) + sizeof(double)))),
        sizes((part.size + grain - 1) / grain * kBuckets),
        weights(part.weights ? sizes.size() : 0) {
    std::fill_n(sizes.data(), sizes.size(), 0);
    std::fill_n(weights.data(), weights.size(), 0);
    worker.each_range(part.size, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
      const std::size_t start = first / grain * kBuckets;
      task.in_order(n, [bucket_of, values = part.values + first,
                        own = &sizes[start]](std::size_t i) { ++own[bucket_of(values[i])]; });
      if (!part.weights) return;
      task.in_order(n, [&, bucket_of](std::size_t i) {
        weights[start + bucket_of(part.values[first + i])] += part.weights[first + i];
      });
    });
  }

  template <class T>
  static T total(const Buffer<T>& table, std::size_t bucket) {
    T sum = 0;
    for (std::size_t k = bucket; k < table.size(); k += kBuckets) sum += table[k];
    return sum;
  }

  std::size_t grain;
  Buffer<Row> sizes;
  Buffer<double> weights;
};

// Replaces each of some ascending weights by the value at which the cumulative weight reaches it.
// Rows are counted in buckets, and only buckets with a target are looked into. A sample may set the
// buckets of a whole column, but a bucket's own exact range bounds the depth.
void select(const Worker& worker, const Part& part, std::span<double> targets, bool may_sample) {
  if (part.size <= kMaxLeaf) return select_by_sorting(part, targets);
  const KeyRange range = range_of(worker, part, may_sample ? part.size / kSampledRows : 1);
  if (!may_sample && range.low == range.high)
    return void(std::ranges::fill(targets, part.values[0]));
  const Bucketing bucket_of(range);
  const Census census(worker, part, bucket_of);

  struct Chosen {
    std::size_t start, size, first_target, targets;
  };
  std::vector<Chosen> chosen;
  bool is_chosen[kBuckets] = {};
  std::size_t kept = 0, next = 0, seen = 0;
  double before = 0;
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) {
    const std::size_t size = Census::total(census.sizes, bucket), first = next;
    if (size == 0) continue;
    seen += size;
    const double after = before + (part.weights ? Census::total(census.weights, bucket) : size);
    // The last rows take any target that rounding has put past the end.
    while (next < targets.size() && (targets[next] <= after || seen == part.size))
      targets[next++] -= before;
    before = after;
    if (next == first) continue;
    is_chosen[bucket] = true;
    chosen.push_back({kept, size, first, next - first});
    // From here on, these sizes are the places of each piece's rows among those kept.
    for (std::size_t k = bucket; k < census.sizes.size(); k += kBuckets)
      kept += std::exchange(census.sizes[k], Row(kept));
  }
  const Buffer<double> values(kept), weights(part.weights ? kept : 0);
  const auto gather = [&](std::size_t first, std::size_t n, const Worker& task) {
    Row* places = &census.sizes[first / census.grain * kBuckets];
    task.in_order(n, [&, bucket_of, own = part.values + first](std::size_t i) {
      const std::size_t bucket = bucket_of(own[i]);
      if (!is_chosen[bucket]) return;
      if (part.weights) weights[places[bucket]] = part.weights[first + i];
      values[places[bucket]++] = own[i];
    });
  };
  worker.each_range(part.size, census.grain, gather);
  for (const Chosen& own : chosen) {
    select(worker, {&values[own.start], part.weights ? &weights[own.start] : nullptr, own.size},
           targets.subspan(own.first_target, own.targets), false);
  }
}

}  // namespace

void find_order_statistics(const Worker& worker, std::span<const double> values,
                           std::span<double> ranks) {
  select(worker, {values.data(), nullptr, values.size()}, ranks, true);
}

void find_quantiles(const Worker& worker, const WeightedValues& column, std::span<double> shares,
                    Transform transform) {
  // The subjects on either side of each quantile, numbered from 1.
  double ranks[2 * kMostShares], values[2 * kMostShares] = {};
  const auto rank_at = [&](double share) { return 1 + (column.subjects - 1) * share; };
  std::size_t count = 0;
  for (const double share : shares) {
    const double below = std::floor(rank_at(share));
    for (const double rank : {below, below + 1}) {
      if (count == 0 || rank > ranks[count - 1]) ranks[count++] = rank;
    }
  }
  // The margin keeps rounding in the sums of equal weights from passing over a row.
  const double subject_weight = column.total_weight / column.subjects;
  for (std::size_t k = 0; k < count; ++k) values[k] = (ranks[k] - 1e-4) * subject_weight;
  select(worker, {column.values, column.weights, column.size}, {values, count}, true);
  if (transform) transform(values, count, values);
  for (double& share : shares) {
    const double rank = rank_at(share), below = std::floor(rank);
    const double* pair = values + (std::find(ranks, ranks + count - 2, below) - ranks);
    share = pair[0] + (rank - below) * (pair[1] - pair[0]);
  }
}

}  // namespace rankroc
