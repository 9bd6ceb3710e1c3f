// At a time, c is the weight censored, L the weight that comes later, and R = c + L.
#include "kernel/survival/censoring.hpp"

namespace rankroc {

Censoring::Censoring(const Worker& worker, const Timeline& timeline, const double* weights)
    : timeline_(timeline),
      weights_(weights),
      censored_(timeline.times),
      from_(timeline.times + 1),
      before_(timeline.times + 1) {
  const std::size_t times = timeline.times, n = timeline.size();
  const Row *starts = timeline.starts.data(), *first_censored = timeline.first_censored.data();
  double *censored = censored_.data(), *from = from_.data(), *before = before_.data();
  from[times] = 0;
  if (weights) {
    const Row* order = timeline.order.data();
    const Status* status = timeline.status.data();
    std::size_t time = times - 1;
    double later = 0, lost = 0;
    worker.in_order(n, [&](std::size_t back) {
      const std::size_t place = n - 1 - back;
      const double weight = weights[order[place]];
      from[time] = later += weight;
      censored[time] = lost += weight * (status[place] == kCensored);
      const bool first = place == starts[time];
      lost *= !first;
      if (timeline.has_groups() && first && time && timeline.closes_group(time - 1)) later = 0;
      time -= first;
    });
  } else {
    std::size_t stop = n;
    worker.in_order(times, [&](std::size_t back) {
      const std::size_t time = times - 1 - back;
      if (timeline.closes_group(time)) stop = starts[time + 1];
      censored[time] = starts[time + 1] - first_censored[time];
      from[time] = double(stop - starts[time]);
    });
  }
  double product = before[0] = 1;
  worker.in_order(times, [&](std::size_t time) {
    const double later = from[time + 1], at_risk = later + censored[time];
    product *= at_risk > 0 ? later / at_risk : 1;
    if (timeline.closes_group(time)) product = 1;
    before[time + 1] = product;
  });
}

void Censoring::inverse_weights(const Worker& worker, std::span<const std::size_t> reaches,
                                double* inverse, std::size_t pitch) const {
  constexpr std::size_t kBlock = 256;
  const auto inverse_of = [&](std::size_t time) {
    return before_[time] > 0 ? 1 / before_[time] : 0;
  };
  worker.each_range(
      timeline_.size(), kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
        double own[kBlock], time[kBlock], of_event[kBlock];
        for (const std::size_t stop = first + n; first < stop; first += kBlock) {
          const std::size_t count = std::min(kBlock, stop - first);
          for (std::size_t j = 0, row = first; j < count; ++j, ++row) {
            constexpr double kObserved[] = {0, 1, 1};
            own[j] = weights_ ? weights_[row] : 1;
            time[j] = timeline_.time_of_row[row];
            of_event[j] =
                kObserved[timeline_.status_of_row[row]] * inverse_of(timeline_.time_of_row[row]);
          }
          for (std::size_t k = 0; k < reaches.size(); ++k) {
            const double reach = double(reaches[k]), beyond = inverse_of(reaches[k]);
            double* __restrict out = inverse + k * pitch + first;
            for (std::size_t j = 0; j < count; ++j) {
              const double within = of_event[j];
              out[j] = own[j] * (time[j] < reach ? within : beyond);
            }
          }
        }
      });
}

// With Q the sum of the slopes after a time, a row gains w * (Q / L at its time, if it is censored,
// less the sum of Q * c / (R * L) over the times at which it could have been censored).
void Censoring::add_term(const Worker& worker, std::size_t reach, const double* slopes,
                         double* influences) const {
  const Row* time_of_row = timeline_.time_of_row.data();
  const Status* status = timeline_.status_of_row.data();
  const double *weights = weights_, *censored = censored_.data(), *from = from_.data();
  // Two for each time, for an event and for a censored row. All times beyond the reach are one.
  const Buffer<double> table(2 * (reach + 1));
  double* terms = table.data();
  worker.in_order(table.size(), [=](std::size_t k) { terms[k] = 0; });
  worker.in_order(timeline_.size(), [&](std::size_t row) {
    const std::size_t time = time_of_row[row];
    terms[2 * std::min(time, reach)] += slopes[row];
  });
  double beyond = terms[2 * reach], drift = 0;
  worker.in_order(reach, [&](std::size_t back) {
    const std::size_t time = reach - 1 - back;
    if (timeline_.closes_group(time)) beyond = 0;
    terms[2 * time + 1] = from[time + 1] > 0 ? beyond / from[time + 1] : 0;
    beyond += terms[2 * time];
  });
  worker.in_order(reach, [&](std::size_t time) {
    const double jump = terms[2 * time + 1], at_risk = from[time + 1] + censored[time];
    terms[2 * time] = -drift;
    drift += at_risk > 0 ? jump * (censored[time] / at_risk) : 0;
    terms[2 * time + 1] = jump - drift;
    if (timeline_.closes_group(time)) drift = 0;
  });
  terms[2 * reach] = terms[2 * reach + 1] = -drift;
  worker.each_range(timeline_.size(), kPassRows,
                    [=](std::size_t first, std::size_t n, const Worker&) {
                      for (std::size_t row = first; row < first + n; ++row) {
                        const std::size_t time = std::min<std::size_t>(time_of_row[row], reach);
                        const double term = terms[2 * time + (status[row] == kCensored)];
                        influences[row] += weights ? weights[row] * term : term;
                      }
                    });
}

}  // namespace rankroc
