#include "kernel/input/score_reader.hpp"

#include <cstring>

#include "kernel/infra/seeds.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {

LeafReader::LeafReader(std::size_t capacity)
    : capacity_((capacity + 63) / 64 * 64),
      memory_(capacity_ * (sizeof(Key) + sizeof(Row) + sizeof(Class)) +
              leaf_scratch(capacity) * sizeof(std::int32_t)) {}

Leaf LeafReader::read(const Marker& marker, std::size_t first, std::size_t n) {
  auto* keys = reinterpret_cast<Key*>(memory_.data());
  auto* rows = reinterpret_cast<Row*>(keys + capacity_);
  auto* classes = reinterpret_cast<Class*>(rows + capacity_);
  Leaf leaf{keys,
            marker.classes + first,
            n,
            read_keys(marker.scores, first, n, marker.flip, keys),
            is_floating(marker.scores.type),
            reinterpret_cast<std::int32_t*>(classes + capacity_)};
  rows_ = marker.rows ? marker.rows + first : nullptr;
  if (marker.used < marker.size) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const Class own = leaf.classes[i];
      keys[kept] = keys[i];
      rows[kept] = Row(first + i);
      classes[kept] = own;
      kept += own != kOmitted;
    }
    leaf.classes = classes;
    leaf.size = kept;
    leaf.range = routines().make_keys(keys, Dtype::kInt64, kept, false, keys);
    rows_ = rows;
  }
  if (has_nan(marker.scores.type, leaf.range)) throw BadInput(BadInput::kMissing);
  return leaf;
}

std::size_t sample_keys(const Marker& marker, std::size_t wanted, Key* keys) {
  std::uint64_t random = fresh_random();
  const std::size_t step = marker.size / wanted, item = size_of(marker.scores.type);
  const Buffer<char> raw(wanted * item);
  std::size_t count = 0;
  for (std::size_t i = 0; i < wanted; ++i) {
    random = random * 6364136223846793005 + 1;
    std::size_t row = i * step + ((random >> 32) * step >> 32);
    const std::size_t stop = i + 1 == wanted ? marker.size : (i + 1) * step;
    if (marker.used < marker.size && marker.classes[row] == kOmitted) {
      for (row = i * step; row < stop && marker.classes[row] == kOmitted;) ++row;
      if (row == stop) continue;
    }
    with_raw_type(marker.scores.type, [&](auto value) {
      std::memcpy(raw.data() + count++ * item, marker.scores.at(row), sizeof value);
    });
  }
  const Column sampled{raw.data(), std::ptrdiff_t(item), marker.scores.type, marker.scores.swapped};
  read_keys(sampled, 0, count, marker.flip, keys);
  return count;
}

Buffer<Row> order_of_keys(Key* keys, std::size_t n, bool floating) {
  Buffer<Row> order(n);
  const Buffer<Class> classes(n), marks(n);
  const Buffer<std::int32_t> scratch(leaf_scratch(n));
  std::fill_n(classes.data(), n, kNegative);
  const KeyRange range = routines().make_keys(keys, Dtype::kInt64, n, false, keys);
  if (floating && has_nan(Dtype::kFloatKey, range)) throw BadInput(BadInput::kMissing);
  routines().rank_leaf({keys, classes.data(), n, range, floating, scratch.data()}, nullptr,
                       order.data(), marks.data());
  return order;
}

}  // namespace rankroc
