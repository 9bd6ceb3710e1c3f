// One vector of scores with the classes of its rows, and reading it a leaf at a time.
#pragma once

#include "kernel/infra/buffer.hpp"
#include "kernel/input/column.hpp"
#include "kernel/input/subjects.hpp"
#include "kernel/simd/routines.hpp"

namespace rankroc {

struct Scores {
  Column column;
  bool higher = true;  // Higher values point to the positive class.
  // If not zero, the values are tie groups below this, from an earlier ranking.
  std::size_t tie_groups = 0;
};

struct Marker {
  Column scores;
  bool flip;
  const Class* classes;
  std::size_t size;           // Omitted rows included.
  std::size_t used;           // Omitted rows left out.
  const Row* rows = nullptr;  // The rows' numbers, where these are not their positions.

  // An address near the scores of a row, for prefetching only.
  const char* upcoming(std::size_t row) const { return scores.at(row < size ? row : 0); }
};

inline Marker marker_of(const Subjects& subjects, const Scores& scores) {
  return {scores.column, scores.higher, subjects.classes.data(), subjects.size(), subjects.used()};
}

// Keys that were made from scores of the given type, as a marker of their own.
inline Marker marker_of_keys(const Key* keys, const Class* classes, std::size_t n, Dtype type,
                             const Row* rows = nullptr) {
  const Column column{reinterpret_cast<const char*>(keys), sizeof(Key),
                      is_floating(type) ? Dtype::kFloatKey : Dtype::kInt64};
  return {column, false, classes, n, n, rows};
}

// Memory for one leaf.
class LeafReader {
 public:
  explicit LeafReader(std::size_t capacity);

  // Rows [first, first + n) without the omitted ones. Throws BadInput on NaN.
  Leaf read(const Marker& marker, std::size_t first, std::size_t n);
  // The numbers of the rows last read, or null if they are first, first + 1, ...
  const Row* rows() const { return rows_; }

 private:
  std::size_t capacity_;  // Rounded up, so that each part of the memory is aligned.
  Buffer<char> memory_;
  const Row* rows_ = nullptr;
};

// Calls body(block, rows or null, first, task) on each block until one returns false.
template <class Body>
bool each_block(const Worker& worker, const Marker& marker, Body body) {
  std::atomic<bool> going = true;
  const std::size_t grain =
      std::clamp<std::size_t>(marker.size / (32 * kBlockRows), 4, 128) * kBlockRows;
  worker.each_range(marker.size, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
    LeafReader reader(kBlockRows);
    for (const std::size_t stop = first + n; first < stop && going; first += kBlockRows) {
      const Leaf block = reader.read(marker, first, std::min(kBlockRows, stop - first));
      if (block.size && !body(block, reader.rows(), first, task)) going = false;
    }
  });
  return going;
}

// One random row in use from each of `wanted` stretches, in row order. Returns their number.
std::size_t sample_keys(const Marker& marker, std::size_t wanted, Key* keys);

// The positions of up to kMaxLeaf keys, in ascending order of key. Throws BadInput on NaN.
Buffer<Row> order_of_keys(Key* keys, std::size_t n, bool floating);

}  // namespace rankroc
