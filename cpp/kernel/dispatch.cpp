#include "kernel/dispatch.hpp"

#include <stdexcept>
#include <string>

namespace rankroc {

std::vector<const Routines*> supported_routines() {
  std::vector<const Routines*> supported{&baseline::kRoutines};
#ifdef RANKROC_X86
  // These also check that the operating system saves the wide registers.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
    supported.push_back(&avx2::kRoutines);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
      supported.push_back(&avx512::kRoutines);
    }
  }
#endif
  return supported;
}

void cap_instruction_set(std::string_view cap) {
  if (cap != "baseline" && cap != "avx2" && cap != "avx512") {
    throw std::invalid_argument("RANKROC_ISA is '" + std::string(cap) +
                                "'; use 'avx512', 'avx2' or 'baseline'");
  }
  const Routines* chosen = nullptr;
  for (const Routines* candidate : supported_routines()) {
    chosen = candidate;
    if (cap == candidate->name) break;
  }
  active_routines = chosen;
}

}  // namespace rankroc
