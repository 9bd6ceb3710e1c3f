// One argument of a batch: a column for each vector, read in place.
#pragma once

#include <vector>

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"
#include "kernel/input/column.hpp"
#include "kernel/order/group_rows.hpp"

namespace rankroc {

struct Operand {
  struct Axis {
    std::size_t length;
    std::ptrdiff_t stride;
  };

  Column first;
  std::vector<Axis> axes;  // The batch's axes, innermost first. Empty if all vectors share `first`.
  std::vector<Column> table;  // In place of axes: a data frame's columns, each of its own type.

  bool shared() const { return axes.empty() && table.empty(); }

  Column column(std::size_t vector) const {
    if (!table.empty()) return table[vector];
    std::ptrdiff_t offset = 0;
    for (const Axis& axis : axes) {
      const bool outermost = &axis == &axes.back();
      offset += std::ptrdiff_t(outermost ? vector : vector % axis.length) * axis.stride;
      if (!outermost) vector /= axis.length;
    }
    return {first.data + offset, first.stride, first.type, first.swapped};
  }
};

// Hands out an operand's columns. Where neighbouring vectors share cache lines, as the columns of a
// C-ordered matrix do, it transposes a few at a time so that each line is fetched once.
class ColumnReader {
 public:
  static constexpr std::size_t kMaxAbreast = 32;

  // Will be asked for vectors below `stop`, in order.
  ColumnReader(const Operand& operand, std::size_t rows, std::size_t stop);

  Column column(const Worker& worker, std::size_t vector) {
    if (abreast_ == 1) {
      const Column column = operand_.column(vector);
      for (std::size_t at = 0; at < prefetch_bytes_; at += 64) {
        __builtin_prefetch(column.data + prefetch_lead_ + at);
      }
      return column;
    }
    if (vector >= staged_stop_) stage(worker, vector);
    return {stage_.data() + (vector - staged_first_) * pitch_,
            std::ptrdiff_t(size_of(operand_.first.type)), operand_.first.type,
            operand_.first.swapped};
  }

  // How many vectors are worth transposing together.
  static std::size_t abreast(const Operand& operand, std::size_t rows);

 private:
  void stage(const Worker& worker, std::size_t first);

  const Operand& operand_;
  std::size_t rows_;
  std::size_t stop_;
  std::size_t abreast_;
  std::size_t prefetch_bytes_ = 0;
  std::ptrdiff_t prefetch_lead_ = 0;
  std::size_t pitch_ = 0;
  std::size_t staged_first_ = 0;
  std::size_t staged_stop_ = 0;
  Buffer<char> stage_;
};

// Hands out the segments of one column, gathering many at a time.
class SegmentReader {
 public:
  SegmentReader(const Operand& operand, const Segments& segments, std::size_t stop)
      : source_(operand.first), segments_(segments), stop_(stop) {}

  Column column(const Worker& worker, std::size_t segment) {
    if (!source_) return {};
    if (segment >= staged_stop_) stage(worker, segment);
    const std::size_t item = size_of(source_.type);
    return {stage_.data() + (segments_.starts[segment] - staged_from_) * item, std::ptrdiff_t(item),
            source_.type, source_.swapped};
  }

 private:
  void stage(const Worker& worker, std::size_t first);

  const Column source_;
  const Segments& segments_;
  std::size_t stop_;
  std::size_t staged_from_ = 0;
  std::size_t staged_stop_ = 0;
  Buffer<char> stage_;
};

}  // namespace rankroc
