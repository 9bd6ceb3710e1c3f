#include "kernel/marker.hpp"

#include "kernel/dispatch.hpp"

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
      const Class found = leaf.classes[i];
      keys[kept] = keys[i];
      rows[kept] = Row(first + i);
      classes[kept] = found;
      kept += found != kOmitted;
    }
    leaf.classes = classes;
    leaf.size = kept;
    leaf.range = routines().make_keys(keys, Dtype::kInt64, kept, false, keys);
    rows_ = rows;
  }
  if (has_nan(marker.scores.type, leaf.range)) throw BadInput(BadInput::kMissing);
  return leaf;
}

}  // namespace rankroc
