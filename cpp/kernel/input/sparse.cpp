#include "kernel/input/sparse.hpp"

#include <cstring>
#include <stdexcept>

#include "kernel/simd/routines.hpp"

namespace rankroc {

void SparseMatrix::read_indices(std::size_t first, std::size_t n, std::size_t bound,
                                Key* out) const {
  const KeyRange range = read_keys(indices, first, n, false, out);
  if (range.low < 0 || range.high >= Key(bound))
    throw std::invalid_argument("X has an index beyond its shape; the sparse matrix is corrupt");
}

SparseMatrix transposed(const Worker& worker, const SparseMatrix& matrix, std::size_t width) {
  const std::size_t entries = matrix.starts.back(), item = size_of(matrix.values.type);
  // Each part has a cursor for every new line, so it must hold enough entries to pay for them.
  const std::size_t parts = worker.limited_to(entries / std::max(4 * width, kPassRows)).width();
  const Buffer<std::size_t> cursors(parts * width);
  const auto each_block = [&](auto body) {
    worker.each(parts, [&](std::size_t part, const Worker& task) {
      const std::size_t first = entries * part / parts, stop = entries * (part + 1) / parts;
      for (std::size_t at = first; at < stop; at += kBlockRows) {
        if ((at - first) % kPassRows == 0) task.check();
        alignas(64) Key lines[kBlockRows];
        const std::size_t n = std::min(kBlockRows, stop - at);
        matrix.read_indices(at, n, width, lines);
        body(at, n, lines, cursors.data() + part * width);
      }
    });
  };
  worker.in_order(cursors.size(), [&](std::size_t i) { cursors[i] = 0; });
  each_block([](std::size_t, std::size_t n, const Key* lines, std::size_t* __restrict counts) {
    for (std::size_t i = 0; i < n; ++i) ++counts[lines[i]];
  });
  SparseMatrix result{std::vector<std::size_t>(width + 1),
                      {},
                      {},
                      {Buffer<char>(entries * sizeof(Row)), Buffer<char>(entries * item)}};
  worker.in_order(width, [&](std::size_t line) {
    std::size_t next = result.starts[line];
    for (std::size_t part = 0; part < parts; ++part)
      next += std::exchange(cursors[part * width + line], next);
    result.starts[line + 1] = next;
  });
  char *indices = result.storage[0].data(), *values = result.storage[1].data();
  with_raw_type(matrix.values.type, [&]<class Raw>(Raw) {
    each_block([&](std::size_t at, std::size_t n, const Key* lines, std::size_t* __restrict next) {
      Row* __restrict indices_out = reinterpret_cast<Row*>(indices);
      Raw* __restrict values_out = reinterpret_cast<Raw*>(values);
      const Column source = matrix.values;
      const std::size_t last = entries - 1;
      auto end = std::ranges::upper_bound(matrix.starts, at);
      for (std::size_t i = 0; i < n; ++end) {
        const auto index = Row(end - matrix.starts.begin() - 1);
        for (const std::size_t stop = std::min(n, *end - at); i < stop; ++i) {
          // Indices edited meanwhile may give a line more entries than it was counted to have.
          const std::size_t place = std::min(next[lines[i]]++, last);
          indices_out[place] = index;
          std::memcpy(values_out + place, source.at(at + i), sizeof(Raw));
          __builtin_prefetch(indices_out + place + 16);
          __builtin_prefetch(values_out + place + 64 / sizeof(Raw));
        }
      }
    });
  });
  result.indices = {indices, sizeof(Row), Dtype::kUInt32};
  result.values = {values, std::ptrdiff_t(item), matrix.values.type, matrix.values.swapped};
  return result;
}

}  // namespace rankroc
