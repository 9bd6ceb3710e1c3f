#include "kernel/survival/pair_weights.hpp"

#include <cstring>

namespace rankroc {
namespace {

template <class Amount>
Roles<Amount> roles_for(std::size_t n) {
  return {Buffer<Amount>(n), Buffer<Amount>(n)};
}

template <class Amount, class WeightOf>
Roles<Amount> by_place(const Worker& worker, const Timeline& line, const Class* classes,
                       WeightOf weight_of) {
  Roles<Amount> roles = roles_for<Amount>(line.size());
  worker.each_range(line.size(), kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
    const Row* __restrict order = line.order.data();
    Amount* __restrict leading = roles.leading.data(), * __restrict trailing =
                                                           roles.trailing.data();
#pragma GCC unroll 4
    for (std::size_t place = first; place < first + n; ++place) {
      const Row row = order[place];
      leading[place] = Amount(classes[row] & kPositive) * (trailing[place] = weight_of(row));
    }
  });
  return roles;
}

double scale_for(const Worker& worker, const Class* classes, const double* weights, std::size_t n) {
  double heaviest = 0;
  worker.in_order(n, [&](std::size_t row) {
    heaviest = std::max(heaviest, classes[row] == kOmitted ? 0 : weights[row]);
  });
  return unit_scale(heaviest);
}

}  // namespace

PairWeights::PairWeights(const Worker& worker, const PairPlan& plan, const Class* classes,
                         const double* weights, bool uno, bool for_influences) {
  const Timeline& line = plan.timeline;
  const std::size_t n = line.size();
  uno = uno && (plan.has_rivals() || std::memchr(line.status.data(), kCensored, n));
  if (!weights && !uno) {
    counts =
        by_place<Row>(worker, line, classes, [=](Row row) { return classes[row] != kOmitted; });
    return;
  }
  if (weights) scale = scale_for(worker, classes, weights, n);
  const auto weight_of = [=, by = scale](std::size_t row) {
    return classes[row] == kOmitted ? 0 : weights ? by * weights[row] : 1;
  };
  const bool all_one = !weights && !std::memchr(classes, kOmitted, n);
  amounts = all_one ? by_place<double>(worker, line, classes, [](Row) { return 1.0; })
                    : by_place<double>(worker, line, classes, weight_of);
  if (!uno) return;
  if (!all_one) {
    of_row = Buffer<double>(n);
    worker.in_order(n, [&](std::size_t row) { of_row[row] = weight_of(row); });
  }
  censoring = censoring_of(worker, line, of_row.data(), for_influences);
  const Censoring& chances = *censoring;
  double* leading = amounts.leading.data();
  if (plan.has_rivals()) {
    rivals = roles_for<double>(n);
    line.each_place(worker, [&](std::size_t place, std::size_t time, bool) {
      rivals.leading[place] = leading[place] * chances.inverse(time);
      rivals.trailing[place] =
          amounts.trailing[place] * chances.inverse(time) * (line.status[place] == kCompeting);
    });
  }
  line.each_place(worker, [&chances, leading](std::size_t place, std::size_t time, bool) {
    leading[place] = leading[place] * chances.inverse(time) * chances.inverse(time);
  });
}

}  // namespace rankroc
