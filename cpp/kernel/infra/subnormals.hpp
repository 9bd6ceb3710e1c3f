// A thread can be set to treat subnormal numbers as zero, as torch.set_flush_denormal(True) and
// libraries built with -ffast-math do. Distinct scores would then tie.
#pragma once

#include <cstdint>

namespace rankroc {

// This thread's floating-point control register, and its bits that flush subnormals to zero.
namespace float_control {
#if defined(__x86_64__)
using Bits = std::uint32_t;
inline constexpr Bits kFlush = 0x8040;  // MXCSR's flush-to-zero and denormals-are-zero.
inline Bits read() { return __builtin_ia32_stmxcsr(); }
inline void write(Bits bits) { asm volatile("ldmxcsr %0" : : "m"(bits) : "memory"); }
#elif defined(__aarch64__)
using Bits = std::uint64_t;
inline constexpr Bits kFlush = 1 << 24;  // FPCR's FZ, which covers inputs and results.
inline Bits read() {
  Bits bits;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
inline void write(Bits bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#else
using Bits = unsigned;
inline constexpr Bits kFlush = 0;
inline Bits read() { return 0; }
inline void write(Bits) {}
#endif
}  // namespace float_control

// Turns flushing off while it lives. Threads started meanwhile do not flush either: they inherit
// the setting, or on Windows begin with the default.
class KeepSubnormals {
 public:
  KeepSubnormals() : flushing_(float_control::read() & float_control::kFlush) {
    if (flushing_) float_control::write(float_control::read() & ~flushing_);
  }
  ~KeepSubnormals() {
    if (flushing_) float_control::write(float_control::read() | flushing_);
  }
  KeepSubnormals(const KeepSubnormals&) = delete;
  KeepSubnormals& operator=(const KeepSubnormals&) = delete;

 private:
  const float_control::Bits flushing_;
};

}  // namespace rankroc
