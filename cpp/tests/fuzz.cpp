// A libFuzzer target.
#include <cstdlib>

#include "tests/checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  rankroc::tests::check_bytes(bytes, size);
  if (!rankroc::tests::failed) return 0;
  std::fflush(stdout);
  std::abort();
}
