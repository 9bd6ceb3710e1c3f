// Subnormal scores on a thread that is set to flush them to zero.
#include <bit>

#include "kernel/infra/subnormals.hpp"
#include "kernel/order/pair_count.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {

void check_flushing(std::size_t n) {
  if (!float_control::kFlush) return;
  std::vector<double> labels(n), steps(n);
  std::vector<float> scores(n);
  for (std::size_t i = 0; i < n; ++i) {
    const auto step = std::uint32_t(generator() % n);
    labels[i] = double(i % 2), steps[i] = step, scores[i] = std::bit_cast<float>(step);
  }
  const Subjects subjects = subjects_of(labels);
  const std::uint64_t expected = by_search(subjects, steps).twice;
  const float_control::Bits original = float_control::read();
  float_control::write(original | float_control::kFlush);
  for (const Routines* supported : supported_routines()) {
    cap_instruction_set(supported->name);
    const KeepSubnormals exact;
    Team team(3);
    const Marker marker = marker_of(subjects, {column_of(scores, Dtype::kFloat32), true});
    expect(twice_concordant(team.leader(), marker) == expected, "subnormal scores", n, 0);
  }
  const volatile float tiny = 0x1p-140f;
  expect(tiny == 0, "the caller's setting is restored", n, 0);
  float_control::write(original);
}

}  // namespace rankroc::tests
