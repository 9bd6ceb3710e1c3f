#include "kernel/order/group_rows.hpp"

#include <optional>

#include "kernel/order/ranking.hpp"

namespace rankroc {
namespace {

// Over a wider range, the counts and the places being written no longer stay in the cache.
constexpr std::size_t kWidestCounted = 1 << 17;

// Writes the keys' low 32 bits and returns their range, unless that is as wide as `widest`.
std::optional<KeyRange> read_narrow_keys(const Worker& worker, const Column& column, std::size_t n,
                                         std::size_t widest, Row* low_bits) {
  KeyRange all{INT64_MAX, INT64_MIN};
  std::mutex mutex;
  std::atomic<bool> narrow = true;
  const auto widen = [&](KeyRange& range, KeyRange more) {
    range = {std::min(range.low, more.low), std::max(range.high, more.high)};
    if (std::uint64_t(range.high) - std::uint64_t(range.low) >= widest) narrow = false;
  };
  worker.each_range(n, kPassRows, [&](std::size_t start, std::size_t size, const Worker&) {
    KeyRange own{INT64_MAX, INT64_MIN};
    alignas(64) Key keys[kBlockRows];
    for (std::size_t first = start; first < start + size && narrow; first += kBlockRows) {
      const std::size_t count = std::min(kBlockRows, start + size - first);
      widen(own, read_keys(column, first, count, false, keys));
      for (std::size_t i = 0; i < count; ++i) low_bits[first + i] = Row(keys[i]);
    }
    const std::lock_guard lock(mutex);
    if (narrow) widen(all, own);
  });
  return narrow ? std::optional(all) : std::nullopt;
}

// A stable counting sort, for integers in a narrow range. Each thread takes one part of the rows.
std::optional<Segments> segment_by_counting(const Worker& worker, const Column& keys,
                                            const Column& mask, std::size_t n) {
  if (is_floating(keys.type) || n == 0) return {};
  const Buffer<Row> bins(n);
  Row* bin = bins.data();
  const auto range = read_narrow_keys(worker, keys, n, std::min(n, kWidestCounted), bin);
  if (!range) return {};
  const Row low = Row(range->low), width = Row(range->high) - low + 1;
  const std::size_t threads = worker.limited_to(n / width / 2).width();
  const std::size_t part_rows = (n + threads - 1) / threads;

  // For each part and bin, first how many rows it has, and then where the next one goes.
  std::vector<Buffer<Row>> tables((n + part_rows - 1) / part_rows);
  for (Buffer<Row>& table : tables) table = Buffer<Row>(width + 1);
  worker.each_range(n, part_rows, [&](std::size_t first, std::size_t size, const Worker& task) {
    Row* counts = tables[first / part_rows].data();
    std::fill_n(counts, width + 1, 0);
    task.in_order(size, [=](std::size_t i) {
      const std::size_t row = first + i;
      ++counts[bin[row] = mask && *mask.at(row) ? width : bin[row] - low];
    });
  });
  Segments segments{0, {}, Buffer<Row>(width + 1)};
  Row used = segments.starts[0] = 0;
  worker.in_order(width, [&](std::size_t k) {
    for (const Buffer<Row>& table : tables) used += std::exchange(table[k], used);
    if (used > segments.starts[segments.count]) segments.starts[++segments.count] = used;
  });
  segments.order = Buffer<Row>(used);
  worker.each_range(n, part_rows, [&](std::size_t first, std::size_t size, const Worker& task) {
    Row *next = tables[first / part_rows].data(), *order = segments.order.data();
    task.in_order(size, [=](std::size_t i) {
      if (const Row k = bin[first + i]; k != width) order[next[k]++] = Row(first + i);
    });
  });
  return segments;
}

void restore_row_order(const Worker& worker, const Class* classes, std::size_t n,
                       Segments& segments) {
  const Buffer<Row> segment_of_row(n), next(segments.count);
  std::size_t segment = 0;
  worker.in_order(segments.order.size(), [&](std::size_t place) {
    segment += place == segments.starts[segment + 1];
    segment_of_row[segments.order[place]] = Row(segment);
    next[segment] = segments.starts[segment];
  });
  worker.in_order(n, [&](std::size_t row) {
    if (classes[row] != kOmitted) segments.order[next[segment_of_row[row]]++] = Row(row);
  });
}

}  // namespace

Segments segment_rows(const Worker& worker, const Column& keys, const Column& mask, std::size_t n,
                      bool stable) {
  if (auto segments = segment_by_counting(worker, keys, mask, n)) return std::move(*segments);
  const Buffer<Class> classes(n);
  std::size_t used = n;
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    std::fill_n(classes.data() + first, count, kNegative);
  });
  worker.in_order(mask ? n : 0, [&](std::size_t row) {
    if (*mask.at(row)) classes[row] = kOmitted, --used;
  });
  Ranking ranking = rank(worker, {keys, false, classes.data(), n, used});
  const std::uint8_t* marks = ranking.marks.data();
  std::size_t count = 0;
  worker.in_order(used,
                  [&count, marks](std::size_t place) { count += marks[place] / kTieGroupEnd; });
  Segments segments{count, std::move(ranking.order), Buffer<Row>(count + 1)};
  Row* end = segments.starts.data();
  *end++ = 0;
  worker.in_order(used, [&end, marks](std::size_t place) {
    *end = Row(place + 1);
    end += marks[place] / kTieGroupEnd;
  });
  if (stable) restore_row_order(worker, classes.data(), n, segments);
  return segments;
}

}  // namespace rankroc
