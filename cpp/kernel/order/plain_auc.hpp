// The AUC for callers in C, which have no arrays, threads or exceptions of ours.
#pragma once

#include <cstdint>

namespace rankroc {

// `labels` are n bytes, of which any but 0 is positive, and `scores` are n doubles. The result is
// NaN for a null pointer, a count out of range, a NaN score, one class, or a lack of memory.
extern "C" double rankroc_plain_auc(const void* labels, const void* scores,
                                    std::int64_t n) noexcept;

}  // namespace rankroc
