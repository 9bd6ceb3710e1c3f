// A libFuzzer target. Its bytes are runs of scores, so that a short input can make a long vector.
#include <bit>
#include <cstdlib>
#include <cstring>

#include "kernel/infra/seeds.hpp"
#include "tests/checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace rankroc;
  struct Run {
    std::uint64_t first, step;  // In the bits of a double.
    std::uint16_t length, period;
    std::uint8_t positives, shift, scatter, missing;
  };
  constexpr std::size_t kMostRows = 24'000;
  tests::generator.seed(size);
  foreseen_random = 1 + size;
  std::vector<double> labels{0, 1, 0, 1}, scores(4, 0.0);
  for (Run run; size >= sizeof run; bytes += sizeof run, size -= sizeof run) {
    std::memcpy(&run, bytes, sizeof run);
    const std::size_t length = 1 + (run.length >> run.shift % 16);
    for (std::size_t i = 0; i < length && scores.size() < kMostRows; ++i) {
      const std::uint64_t place = (run.scatter % 2 ? tests::generator() : i) % (1 + run.period);
      const double score = std::bit_cast<double>(run.first + place * run.step);
      scores.push_back(score);
      const bool absent = std::isnan(score) || (run.missing > 200 && i % (run.missing - 200) == 0);
      labels.push_back(absent ? NAN : tests::generator() % 256 < run.positives);
    }
  }
  tests::check_scores(labels, scores, -1);
  if (scores.size() <= 300) tests::check_concordance(scores, -1);
  if (tests::failed) std::abort();
  return 0;
}
