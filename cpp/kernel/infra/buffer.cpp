#include "kernel/infra/buffer.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <exception>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace rankroc {
namespace {

#ifdef RANKROC_SANITIZE
constexpr bool kReuse = false;  // Reuse would hide overruns from the sanitizers.
#else
constexpr bool kReuse = true;
#endif

// Blocks have 2^order bytes. Small ones are kept by their thread, middling ones by the process.
constexpr int kSmallestOrder = 10, kLargestLocalOrder = 17, kLargestSharedOrder = 25;
constexpr int kLocalPerOrder = 8, kSharedPerOrder = 8;
constexpr std::size_t kSharedBytes = 64 << 20;
[[maybe_unused]] constexpr std::size_t kHugePage = 2 << 20;

void* allocate(std::size_t bytes) {
#ifdef __linux__
  if (kReuse && bytes >= kHugePage) {
    // Recent kernels align a whole number of huge pages to their size.
    bytes = (bytes + kHugePage - 1) / kHugePage * kHugePage;
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    madvise(block, bytes, MADV_HUGEPAGE);
    return block;
  }
#endif
  return ::operator new(bytes, std::align_val_t{64});
}

void deallocate(void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (kReuse && bytes >= kHugePage) {
    munmap(block, (bytes + kHugePage - 1) / kHugePage * kHugePage);
    return;
  }
#endif
  ::operator delete(block, std::align_val_t{64});
}

// Lock-free, so that a fork can never copy it in a locked state.
class SharedBlocks {
 public:
  void* take(int order) {
    for (auto& slot : slots_[order]) {
      if (!slot.load(std::memory_order_relaxed)) continue;
      if (void* block = slot.exchange(nullptr)) {
        held_ -= std::size_t{1} << order;
        return block;
      }
    }
    return nullptr;
  }

  // Blocks of other sizes make room, so that what one job left behind does not slow the next.
  void give(void* block, int order) {
    const std::size_t bytes = std::size_t{1} << order;
    for (int other = kLargestSharedOrder;
         held_ + bytes > kSharedBytes && other >= kSmallestOrder;) {
      if (void* old = other == order ? nullptr : take(other)) {
        deallocate(old, std::size_t{1} << other);
      } else {
        --other;
      }
    }
    if ((held_ += bytes) <= kSharedBytes) {
      for (auto& slot : slots_[order]) {
        void* empty = nullptr;
        if (slot.compare_exchange_strong(empty, block)) return;
      }
    }
    held_ -= bytes;
    deallocate(block, bytes);
  }

 private:
  std::atomic<void*> slots_[kLargestSharedOrder + 1][kSharedPerOrder] = {};
  std::atomic<std::size_t> held_ = 0;
};

constinit SharedBlocks shared;

struct LocalBlocks {
  void* blocks[kLargestLocalOrder + 1][kLocalPerOrder] = {};
  int count[kLargestLocalOrder + 1] = {};

  ~LocalBlocks() {
    for (int order = kSmallestOrder; order <= kLargestLocalOrder; ++order) {
      while (count[order] > 0) shared.give(blocks[order][--count[order]], order);
    }
  }
};

thread_local LocalBlocks local;

int order_of(std::size_t bytes) { return std::max<int>(kSmallestOrder, std::bit_width(bytes - 1)); }

}  // namespace

bool prepare_thread() noexcept {
  void* volatile room = std::malloc(1 << 16);
  if (!room) return false;
  std::free(room);
  const volatile int touched = local.count[0] + std::uncaught_exceptions();
  return touched == 0;
}

void* acquire_block(std::size_t bytes) {
  const int order = order_of(bytes);
  if (!kReuse || order > kLargestSharedOrder) return allocate(bytes);
  if (order <= kLargestLocalOrder) {
    LocalBlocks& own = local;
    if (own.count[order] > 0) return own.blocks[order][--own.count[order]];
  }
  void* block = shared.take(order);
  return block ? block : allocate(std::size_t{1} << order);
}

void release_block(void* block, std::size_t bytes) noexcept {
  const int order = order_of(bytes);
  if (!kReuse || order > kLargestSharedOrder) return deallocate(block, bytes);
  if (order <= kLargestLocalOrder) {
    LocalBlocks& own = local;
    if (own.count[order] < kLocalPerOrder) {
      own.blocks[order][own.count[order]++] = block;
      return;
    }
  }
  shared.give(block, order);
}

}  // namespace rankroc
