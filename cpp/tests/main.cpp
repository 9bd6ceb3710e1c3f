// Runs every check on random inputs. Usage: kernel_tests [rounds [seed]]
#include <cstdlib>

#include "tests/checks.hpp"

int main(int count, char** arguments) {
  using namespace rankroc;
  using namespace tests;
  const int rounds = count > 1 ? std::atoi(arguments[1]) : 1;
  generator.seed(count > 2 ? std::atoi(arguments[2]) : 1);
  for (const Routines* supported : supported_routines())
    std::printf("testing %s\n", supported->name);
  for (int round = 0; round < rounds; ++round) {
    for (int kind = 0; kind < kKinds; ++kind) {
      for (std::size_t most = 4; most < 400'000; most *= 3)
        check_vector(4 + most / 2 + generator() % (most / 2), kind);
      for (std::size_t n : {64, 96, 256, 8192, 8193}) check_vector(n, kind);
      for (std::size_t most : {8, 600}) check_resampling(4 + generator() % most, kind);
      for (std::size_t most : {30, 300, 1500}) check_placement_sums(10 + generator() % most, kind);
      for (std::size_t most : {8, 1500}) check_lanes(4 + generator() % most, kind);
      for (std::size_t most : {8, 600}) check_censored_draws(4 + generator() % most, kind);
      for (std::size_t most : {30, 20'000}) check_weighted_ranking(4 + generator() % most, kind);
      for (std::size_t most : {5, 3000}) check_replicate_summary(generator() % most, kind);
      check_generator(1 + generator() % 300, kind);
      for (std::size_t n = 0; n < 40; ++n) check_formulas(n, kind);
      check_defeated_sampling(9000 + generator() % 60'000, kind);
      check_features(8 + generator() % 100, 1 + generator() % 60, kind);
      check_features(30'000, 1 + generator() % 20, kind);
      check_markers(8 + generator() % 60, 1 + generator() % 30, kind);
      if (kind % 3 == 0) check_markers(kind % 2 ? 70'000 : 350 + generator() % 100, 3, kind);
      for (std::size_t most : {40, 200'000}) check_risks(2 + generator() % most, kind);
      for (std::size_t most : {30, 2000, 50'000})
        check_smooth_calibration(2 + generator() % most, kind);
      for (std::size_t most : {1000, 40'000}) {
        check_regression(150 + generator() % most, 1 + generator() % 14, kind);
        check_any_regression(4 + generator() % (most / 40), 1 + generator() % 3, kind);
        check_plain_auc(4 + generator() % most, kind);
      }
      for (std::size_t most : {6, 300, 200'000}) check_censoring(1 + generator() % most, kind);
      for (std::size_t most : {8, 300, 9000}) check_pooled_rows(4 + generator() % most, kind);
      for (std::size_t most : {20, 40'000}) check_streams(1 + generator() % most, kind);
      for (std::size_t most : {8, 300, 40'000}) check_horizon_aucs(2 + generator() % most, kind);
      for (std::size_t most : {6, 40, 300, 900}) check_concordance(1 + generator() % most, kind);
      check_long_concordance(4 + generator() % (400'000 >> kind / 2), kind);
      check_segments(1 + generator() % 30'000);
      check_text_codes(generator() % 5000);
      check_corrected_variances(4 + generator() % 24, kind);
    }
    for (std::size_t n : {20, 3000, 200'000}) check_flushing(n);
    for (int kind : {1, 3}) check_pooled_rows(140'000, kind);
    for (std::size_t n : {0, 1, 200'003}) check_text_codes(n);
    for (std::size_t n : {1, 5, 300'007}) check_segments(n);
    for (std::size_t most : {20, 60, 150})
      check_batch(2 + generator() % most, 300 + generator() % 3000);
  }
  // A little of what the fuzzer does, on short columns.
  for (std::uint64_t input = 0; input < 300; ++input) {
    std::mt19937_64 source(input);
    std::uint8_t bytes[200];
    for (std::uint8_t& byte : bytes) byte = std::uint8_t(source());
    bytes[5] %= 128;  // Header::octave
    check_bytes(bytes, sizeof bytes);
  }
  check_draws();
  check_generators();
  check_inference();
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed != 0;
}
