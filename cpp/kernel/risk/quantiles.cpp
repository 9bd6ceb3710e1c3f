#include "kernel/risk/quantiles.hpp"

#include <bit>
#include <cmath>

#include "kernel/infra/buffer.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kMostShares = 8, kMostBuckets = 2048, kFewRows = 12;

// These order as the values do. The mask makes -0 into 0.
std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value) & INT64_MAX; }

// Rows whose bits lie in [low, high].
struct Part {
  const double* values;
  const double* weights;
  std::size_t size;
  std::uint64_t low = UINT64_MAX, high = 0;

  double weight(std::size_t i) const { return weights ? weights[i] : 1; }
};

void select_among_few(const Part& part, std::span<double> targets) {
  std::size_t order[kFewRows];
  for (std::size_t i = 0; i < part.size; ++i) {
    std::size_t place = 0;
    for (std::size_t j = 0; j < part.size; ++j)
      place += bits_of(part.values[j]) < bits_of(part.values[i]) + (j < i);
    order[place] = i;
  }
  std::size_t place = 0;
  double reached = part.weight(order[0]);
  for (double& target : targets) {
    while (reached < target && place + 1 < part.size) reached += part.weight(order[++place]);
    target = part.values[order[place]];
  }
}

// Replaces each of some ascending weights by the value at which the cumulative weight reaches it.
// Rows are counted in buckets by their leading bits, and only buckets with a target are looked
// into.
void select(const Worker& worker, Part part, std::span<double> targets) {
  if (part.size <= kFewRows) return select_among_few(part, targets);
  worker.in_order(part.size, [&part, values = part.values](std::size_t i) {
    part.low = std::min(part.low, bits_of(values[i]));
    part.high = std::max(part.high, bits_of(values[i]));
  });
  if (part.low == part.high) return void(std::ranges::fill(targets, part.values[0]));
  const int bucket_bits = int(std::bit_width(std::min(part.size / 2, kMostBuckets - 1)));
  const int shift = std::max(0, int(std::bit_width(part.high - part.low)) - bucket_bits);
  const auto bucket_of = [shift, low = part.low, values = part.values](std::size_t i) {
    return (bits_of(values[i]) - low) >> shift;
  };
  const std::size_t buckets = ((part.high - part.low) >> shift) + 1;
  const Buffer<Row> sizes(buckets);
  const Buffer<double> weights(part.weights ? buckets : 0);
  std::fill_n(sizes.data(), buckets, 0);
  std::fill_n(weights.data(), weights.size(), 0);
  worker.in_order(part.size, [=, counts = sizes.data()](std::size_t i) { ++counts[bucket_of(i)]; });
  if (part.weights)
    worker.in_order(part.size, [&](std::size_t i) { weights[bucket_of(i)] += part.weights[i]; });

  // The last bucket is never empty, and takes any target that rounding has put past the end.
  struct Chosen {
    std::size_t start, size, first_target, targets;
  } chosen[2 * kMostShares];
  std::uint8_t choice_of[kMostBuckets];  // From 1, or 0 for a bucket without a target.
  std::size_t choices = 0, kept = 0, next = 0;
  double before = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    const double after = before + (part.weights ? weights[bucket] : sizes[bucket]);
    const std::size_t first = next;
    while (next < targets.size() && (targets[next] <= after || bucket + 1 == buckets) &&
           sizes[bucket])
      targets[next++] -= before;
    before = after;
    choice_of[bucket] = next > first ? std::uint8_t(choices + 1) : 0;
    if (next == first) continue;
    chosen[choices++] = {kept, 0, first, next - first};
    kept += sizes[bucket];
  }
  const Buffer<double> kept_values(kept), kept_weights(part.weights ? kept : 0);
  worker.in_order(part.size, [&, bucket_of](std::size_t i) {
    const std::size_t choice = choice_of[bucket_of(i)];
    if (!choice) return;
    const std::size_t place = chosen[choice - 1].start + chosen[choice - 1].size++;
    kept_values[place] = part.values[i];
    if (part.weights) kept_weights[place] = part.weights[i];
  });
  for (const Chosen& own : std::span(chosen, choices)) {
    select(worker,
           {&kept_values[own.start], part.weights ? &kept_weights[own.start] : nullptr, own.size},
           targets.subspan(own.first_target, own.targets));
  }
}

}  // namespace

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
  select(worker, {column.values, column.weights, column.size}, {values, count});
  if (transform) transform(values, count, values);
  for (double& share : shares) {
    const double rank = rank_at(share), below = std::floor(rank);
    const double* pair = values + (std::find(ranks, ranks + count - 2, below) - ranks);
    share = pair[0] + (rank - below) * (pair[1] - pair[0]);
  }
}

}  // namespace rankroc
