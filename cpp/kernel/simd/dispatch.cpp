#include "kernel/simd/dispatch.hpp"

#include <stdexcept>
#include <string>

#include "kernel/simd/censored_routines.hpp"
#include "kernel/simd/pooled_routines.hpp"
#include "kernel/simd/sweep_types.hpp"

#ifdef RANKROC_X86
#include <cpuid.h>
#endif

namespace rankroc {

std::vector<const Routines*> supported_routines() {
  std::vector<const Routines*> supported{&baseline::kRoutines};
#ifdef RANKROC_X86
  // Not __builtin_cpu_supports, whose run-time library Clang does not link on Windows.
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a, b, c, d, saved;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_AVX | bit_POPCNT) ||
      !__get_cpuid_count(7, 0, &a, &b, &c, &d)) {
    return supported;
  }
  // Which registers the operating system saves.
  constexpr unsigned kAvxState = 0x06, kAvx512State = 0xe6;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (!has(saved, kAvxState) || !has(b, bit_AVX2 | bit_BMI | bit_BMI2)) return supported;
  supported.push_back(&avx2::kRoutines);
  if (has(saved, kAvx512State) && has(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL))
    supported.push_back(&avx512::kRoutines);
#endif
  return supported;
}

namespace {

struct OtherTables {
  const SweepRoutines* sweeps;
  const CensoredRoutines* censored;
  const PooledRoutines* pooled;
};

// Those of the instruction set in use.
OtherTables other_tables() {
#ifdef RANKROC_X86
  if (&routines() == &avx512::kRoutines)
    return {&avx512::kSweeps, &avx512::kCensoredRoutines, &avx512::kPooledRoutines};
  if (&routines() == &avx2::kRoutines)
    return {&avx2::kSweeps, &avx2::kCensoredRoutines, &avx2::kPooledRoutines};
#endif
  return {&baseline::kSweeps, &baseline::kCensoredRoutines, &baseline::kPooledRoutines};
}

}  // namespace

const SweepRoutines& sweep_routines() { return *other_tables().sweeps; }

const CensoredRoutines& censored_routines() { return *other_tables().censored; }

const PooledRoutines& pooled_routines() { return *other_tables().pooled; }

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
