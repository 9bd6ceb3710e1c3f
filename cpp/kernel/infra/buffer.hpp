// Scratch memory. Fresh pages cost more than sorting what fits in them, so a bounded amount is
// kept for reuse.
#pragma once

#include <utility>

#include "kernel/infra/types.hpp"

namespace rankroc {

// Sets up this thread's own storage, which the C library would otherwise do on first use and abort
// if memory had run out. Returns false if it has.
bool prepare_thread() noexcept;

void* acquire_block(std::size_t bytes);
void release_block(void* block, std::size_t bytes) noexcept;

// An uninitialised array, aligned to 64 bytes and followed by kSlackBytes that may be touched.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : data_(static_cast<T*>(acquire_block(size * sizeof(T) + kSlackBytes))), size_(size) {}
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer() {
    if (data_) release_block(data_, size_ * sizeof(T) + kSlackBytes);
  }

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t i) const { return data_[i]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace rankroc
