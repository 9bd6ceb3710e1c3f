#include "kernel/input/batch_argument.hpp"

#include <cstdlib>
#include <cstring>

namespace rankroc {

std::size_t ColumnReader::vectors_per_stage(const BatchArgument& argument, std::size_t rows) {
  constexpr std::size_t kStageBytes = 8 << 20;
  if (argument.axes.empty()) return 1;
  const std::ptrdiff_t along = std::abs(argument.first.stride),
                       across = std::abs(argument.axes[0].stride);
  if (along < 64 || across >= 64 || across == 0) return 1;
  return std::clamp<std::size_t>(kStageBytes / (rows * size_of(argument.first.type)), 1,
                                 kMostPerStage);
}

ColumnReader::ColumnReader(const BatchArgument& argument, std::size_t rows, std::size_t stop)
    : argument_(argument), rows_(rows), stop_(stop), per_stage_(vectors_per_stage(argument, rows)) {
  // A short vector is over before the hardware notices that more will be read.
  const std::size_t bytes = rows * std::abs(argument.first.stride);
  if (!argument.axes.empty() && bytes <= 2048) {
    prefetch_bytes_ = bytes;
    prefetch_lead_ = argument.axes[0].stride * std::ptrdiff_t(2 + 2048 / (bytes + 64));
  }
  if (per_stage_ == 1) return;
  // An odd number of cache lines, so that the vectors do not compete for one cache set.
  pitch_ = ((rows * size_of(argument.first.type) + 63) / 64 | 1) * 64;
  stage_ = Buffer<char>(per_stage_ * pitch_);
}

void ColumnReader::stage(const Worker& worker, std::size_t first) {
  const BatchArgument::Axis axis = argument_.axes[0];
  const std::size_t count =
      std::min({per_stage_, stop_ - first, axis.length - first % axis.length});
  staged_first_ = first;
  staged_stop_ = first + count;
  const Column source = argument_.column(first);
  with_raw_type(source.type, [&]<class Raw>(Raw) {
    constexpr std::size_t kRows = 8, kAhead = 16;
    worker.each_range(
        rows_, 1 << 13,
        [=, rows = rows_, pitch = pitch_, stage = stage_.data()](std::size_t row, std::size_t n,
                                                                 const Worker&) {
          const auto copy = [&](std::size_t height) {
            for (std::size_t v = 0; v < count; ++v) {
              const char* from = source.at(row) + std::ptrdiff_t(v) * axis.stride;
              for (std::size_t i = 0; i < height; ++i, from += source.stride) {
                std::memcpy(stage + v * pitch + (row + i) * sizeof(Raw), from, sizeof(Raw));
              }
            }
          };
          const std::size_t stop = row + n, per_line = 64 / std::abs(axis.stride);
          for (; row + kRows <= stop; row += kRows) {
            for (std::size_t ahead = row + kAhead; ahead < std::min(rows, row + kAhead + kRows);
                 ++ahead) {
              for (std::size_t v = 0; v < count + per_line - 1; v += per_line) {
                __builtin_prefetch(source.at(ahead) +
                                   std::ptrdiff_t(std::min(v, count - 1)) * axis.stride);
              }
            }
            copy(kRows);
          }
          copy(stop - row);
        });
  });
}

void SegmentReader::stage(const Worker& worker, std::size_t first) {
  constexpr std::size_t kStageRows = 4096, kAhead = 32;
  staged_from_ = segments_.starts[first];
  staged_stop_ = first + 1;
  while (staged_stop_ < stop_ && segments_.starts[staged_stop_] - staged_from_ < kStageRows)
    ++staged_stop_;
  const std::size_t rows = segments_.starts[staged_stop_] - staged_from_;
  with_raw_type(source_.type, [&]<class Raw>(Raw) {
    stage_ = Buffer<char>(rows * sizeof(Raw));
    worker.each_range(rows, kPassRows, [&](std::size_t from, std::size_t n, const Worker&) {
      const Column source = source_;
      const Row* order = segments_.order.data() + staged_from_ + from;
      char* to = stage_.data() + from * sizeof(Raw);
      for (std::size_t i = 0; i < n; ++i) {
        __builtin_prefetch(source.at(order[std::min(i + kAhead, n - 1)]));
        std::memcpy(to + i * sizeof(Raw), source.at(order[i]), sizeof(Raw));
      }
    });
  });
}

}  // namespace rankroc
