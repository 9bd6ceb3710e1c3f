// Chooses the instruction set at run time.
#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include "kernel/simd/routines.hpp"

namespace rankroc {

inline std::atomic<const Routines*> active_routines{&baseline::kRoutines};

inline const Routines& routines() { return *active_routines.load(std::memory_order_relaxed); }

// What both this build and this CPU support, narrowest first.
std::vector<const Routines*> supported_routines();

// Uses the widest supported instruction set up to `cap`: "baseline", "avx2" or "avx512".
void cap_instruction_set(std::string_view cap);

}  // namespace rankroc
