#include "kernel/order/group_rows.hpp"

#include "kernel/order/ranking.hpp"

namespace rankroc {
namespace {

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
