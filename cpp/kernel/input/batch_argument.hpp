// One argument of a batch: a column for each vector, read in place.
#pragma once

#include <vector>

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"
#include "kernel/input/column.hpp"
#include "kernel/input/row_groups.hpp"

namespace rankroc {

struct BatchArgument {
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

// Hands out an argument's columns. Where neighbouring vectors share cache lines, as the columns of
// a C-ordered matrix do, it transposes a few at a time so that each line is fetched once.
class ColumnReader {
 public:
  static constexpr std::size_t kMostPerStage = 32;

  // Will be asked for vectors below `stop`, in order.
  ColumnReader(const BatchArgument& argument, std::size_t rows, std::size_t stop);

  Column column(const Worker& worker, std::size_t vector) {
    if (per_stage_ == 1) {
      const Column column = argument_.column(vector);
      for (std::size_t at = 0; at < prefetch_bytes_; at += 64) {
        __builtin_prefetch(column.data + prefetch_lead_ + at);
      }
      return column;
    }
    if (vector >= staged_stop_) stage(worker, vector);
    return {stage_.data() + (vector - staged_first_) * pitch_,
            std::ptrdiff_t(size_of(argument_.first.type)), argument_.first.type,
            argument_.first.swapped};
  }

  // How many vectors are worth transposing together.
  static std::size_t vectors_per_stage(const BatchArgument& argument, std::size_t rows);

 private:
  void stage(const Worker& worker, std::size_t first);

  const BatchArgument& argument_;
  std::size_t rows_;
  std::size_t stop_;
  std::size_t per_stage_;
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
  SegmentReader(const BatchArgument& argument, const Segments& segments, std::size_t stop)
      : source_(argument.first), segments_(segments), stop_(stop) {}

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
