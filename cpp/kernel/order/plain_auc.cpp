#include "kernel/order/plain_auc.hpp"

#include <cmath>

#include "kernel/infra/subnormals.hpp"
#include "kernel/order/pair_count.hpp"

namespace rankroc {

double rankroc_plain_auc(const void* labels, const void* scores, std::int64_t n) noexcept {
  if (!labels || !scores || n < 2 || std::uint64_t(n) > kMaxRows) return NAN;
  const Column label_column{static_cast<const char*>(labels), 1, Dtype::kBool};
  const Column score_column{static_cast<const char*>(scores), sizeof(double), Dtype::kFloat64};
  const KeepSubnormals exact;
  try {
    const Subjects subjects = read_subjects({}, std::size_t(n), {Dtype::kBool, {}}, {label_column});
    if (!subjects.has_both_classes()) return NAN;
    return share_of_pairs(twice_concordant({}, marker_of(subjects, {score_column})),
                          subjects.counts);
  } catch (const std::exception&) {
    return NAN;
  }
}

}  // namespace rankroc
