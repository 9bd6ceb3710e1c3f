#include "kernel/input/inbox.hpp"

#include <algorithm>
#include <cstring>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

Dtype kept_type(const Tensor& tensor) {
  return tensor.brain ? Dtype::kFloat32 : tensor.column.type;
}

// Up to kBlockRows values side by side, in `spare` unless they lie so already.
Column block_of(const Tensor& tensor, std::size_t first, std::size_t n, char* spare) {
  const Column& column = tensor.column;
  const Dtype type = kept_type(tensor);
  const auto size = std::ptrdiff_t(size_of(type));
  if (!tensor.brain && column.stride == size) return {column.at(first), size, type};
  const auto gather = [&]<class Raw, class Kept>(Raw, Kept, std::ptrdiff_t stride) {
    const char* __restrict in = column.at(first);
    char* __restrict out = spare;
    for (std::size_t i = 0; i < n; ++i) {
      Raw raw;
      std::memcpy(&raw, in + std::ptrdiff_t(i) * stride, sizeof raw);
      // A bfloat16 is the upper half of a float32.
      const Kept kept = Kept(Kept(raw) << 8 * (sizeof(Kept) - sizeof raw));
      std::memcpy(out + i * sizeof kept, &kept, sizeof kept);
    }
  };
  if (!tensor.brain) {
    with_raw_type(type, [&](auto raw) { gather(raw, raw, column.stride); });
  } else if (column.stride == 2) {  // A known stride is vectorised.
    gather(std::uint16_t{}, std::uint32_t{}, 2);
  } else {
    gather(std::uint16_t{}, std::uint32_t{}, column.stride);
  }
  return {spare, size, type};
}

}  // namespace

bool Inbox::add(const Tensor& labels, const Tensor& scores, std::size_t n) {
  if (n > kLongestBatch || labels.column.swapped || scores.column.swapped) return false;
  const std::lock_guard lock(mutex_);
  const Dtype type = kept_type(scores);
  const bool alike = !content_.rows || (content_.type == type && content_.brain == scores.brain);
  if (closed_ || !alike || content_.rows + n > kMostRows) return false;
  // A refused batch may have left some of its rows past the end.
  classes_.resize(content_.rows);
  scores_.resize(content_.rows * size_of(type));
  const Key zero = key_of_unit(kept_type(labels), 0), one = key_of_unit(kept_type(labels), 1);
  std::size_t positives = 0;
  alignas(64) Key keys[kBlockRows];
  alignas(64) char spare[sizeof keys];
  alignas(64) Class classes[kBlockRows];
  for (std::size_t first = 0; first < n; first += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, n - first);
    read_keys(block_of(labels, first, count, spare), 0, count, false, keys);
    const Counts counts = routines().classify_keys(keys, count, zero, one, classes);
    if (total(counts) != count) return false;
    const Column block = block_of(scores, first, count, spare);
    if (has_nan(type, read_keys(block, 0, count, false, keys))) return false;
    positives += counts.of[kPositive];
    classes_.insert(classes_.end(), classes, classes + count);
    scores_.insert(scores_.end(), block.at(0), block.at(count));
  }
  content_ = {content_.rows + n, content_.positives + positives, type, scores.brain};
  return true;
}

void Inbox::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

Inbox::Content Inbox::content() const {
  const std::lock_guard lock(mutex_);
  return content_;
}

void Inbox::copy(const Content& content, Class* classes, char* scores) const {
  const std::lock_guard lock(mutex_);
  std::copy_n(classes_.begin(), content.rows, classes);
  std::copy_n(scores_.begin(), content.rows * size_of(content.type), scores);
}

}  // namespace rankroc
