#include "kernel/survival/pair_weights.hpp"

#include <cmath>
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
  return heaviest > 0 ? std::ldexp(1, -std::max(std::ilogb(heaviest), -1000)) : 1;
}

}  // namespace

PairWeights::PairWeights(const Worker& worker, const PairPlan& plan, const Class* classes,
                         const double* weights, bool uno) {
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
  amounts = by_place<double>(worker, line, classes, weight_of);
  if (!uno) return;
  if (weights || std::memchr(classes, kOmitted, n)) {
    of_row = Buffer<double>(n);
    worker.in_order(n, [&](std::size_t row) { of_row[row] = weight_of(row); });
  }
  censoring.emplace(worker, line, of_row.data());
  if (plan.has_rivals()) rivals = roles_for<double>(n);
  std::size_t time = 0;
  worker.in_order(n, [&](std::size_t place) {
    const double chance = censoring->before(time), inverse = chance > 0 ? 1 / chance : 0;
    const double leading = amounts.leading[place] * inverse;
    amounts.leading[place] = leading * inverse;
    if (plan.has_rivals()) {
      rivals.leading[place] = leading;
      rivals.trailing[place] =
          amounts.trailing[place] * inverse * (line.status[place] == kCompeting);
    }
    time += place + 1 == line.starts[time + 1];
  });
}

}  // namespace rankroc
