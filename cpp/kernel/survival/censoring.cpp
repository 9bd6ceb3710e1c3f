// At a time, c is the weight censored, L the weight that comes later, and R = c + L.
#include "kernel/survival/censoring.hpp"

#include <cmath>

namespace rankroc {

double unit_scale(double weight) {
  return weight > 0 ? std::ldexp(1, -std::max(std::ilogb(weight), -1000)) : 1;
}

Censoring::Censoring(const Worker& worker, const Timeline& timeline, const double* weights,
                     bool with_steps)
    : timeline_(timeline),
      weights_(weights),
      censored_(timeline.times),
      from_(timeline.times + 1),
      inverse_(timeline.times + 1) {
  const std::size_t times = timeline.times, n = timeline.size();
  const Row *starts = timeline.starts.data(), *first_censored = timeline.first_censored.data();
  double *censored = censored_.data(), *from = from_.data(), *inverse = inverse_.data();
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
  } else if (!timeline.has_groups()) {
    worker.in_order(times, [=](std::size_t time) {
      censored[time] = starts[time + 1] - first_censored[time];
      from[time] = Row(n) - starts[time];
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
  inverse[0] = 1;
  // Each piece takes the product up again, which lets it stay in a register.
  const auto multiply = [=, &timeline](std::size_t first, std::size_t count, const Worker&) {
    double product = inverse[first];
    for (std::size_t time = first; time < first + count; ++time) {
      const double later = from[time + 1], at_risk = later + censored[time];
      product *= later > 0 ? at_risk / later : at_risk == 0;
      if (timeline.closes_group(time)) product = 1;
      inverse[time + 1] = product;
    }
  };
  worker.limited_to(1).each_range(times, kPassRows, multiply);
  if (!with_steps) return;
  steps_ = Buffer<CensoringStep>(n);
  timeline.each_place(worker, [this, steps = steps_.data(), status = timeline.status.data()](
                                  std::size_t place, std::size_t time, bool last) {
    steps[place] = step_at(time, status[place], last);
  });
}

std::shared_ptr<const Censoring> censoring_of(const Worker& worker, const Timeline& timeline,
                                              const double* weights, bool with_steps) {
  constexpr std::size_t kMostKept = 16'384;  // Rows, of 40 bytes each.
  if (weights || timeline.size() > kMostKept) {
    return std::make_shared<Censoring>(worker, timeline, weights, with_steps);
  }
  auto& [mutex, kept] = timeline.kept;
  if (const std::lock_guard lock(mutex); kept) return kept;
  const auto made = std::make_shared<Censoring>(worker, timeline, nullptr, true);
  const std::lock_guard lock(mutex);
  return kept = made;
}

void Censoring::inverse_weights(const Worker& worker, std::span<const std::size_t> reaches,
                                double* inverse, std::size_t pitch) const {
  constexpr std::size_t kBlock = 256;
  worker.each_range(
      timeline_.size(), kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
        double own[kBlock], time[kBlock], of_event[kBlock];
        for (const std::size_t stop = first + n; first < stop; first += kBlock) {
          const std::size_t count = std::min(kBlock, stop - first);
          for (std::size_t j = 0, row = first; j < count; ++j, ++row) {
            static constexpr double kObserved[] = {0, 1, 1};
            own[j] = weights_ ? weights_[row] : 1;
            time[j] = timeline_.time_of_row[row];
            of_event[j] =
                kObserved[timeline_.status_of_row[row]] * inverse_[timeline_.time_of_row[row]];
          }
          for (std::size_t k = 0; k < reaches.size(); ++k) {
            const double reach = double(reaches[k]), beyond = inverse_[reaches[k]];
            double* __restrict out = inverse + k * pitch + first;
            for (std::size_t j = 0; j < count; ++j) {
              const double within = of_event[j];
              out[j] = own[j] * (time[j] < reach ? within : beyond);
            }
          }
        }
      });
}

void Censoring::add_term(const Worker& worker, std::size_t reach, const double* slopes,
                         double* influences) const {
  const Row* time_of_row = timeline_.time_of_row.data();
  const Status* status = timeline_.status_of_row.data();
  const double* weights = weights_;
  // Two for each time, for an event and for a censored row. All times beyond the reach are one.
  const Buffer<double> table(2 * (reach + 1));
  double* terms = table.data();
  worker.in_order(table.size(), [=](std::size_t k) { terms[k] = 0; });
  worker.in_order(timeline_.size(), [&](std::size_t row) {
    const std::size_t time = time_of_row[row];
    terms[2 * std::min(time, reach)] += slopes[row];
  });
  double later = terms[2 * reach];
  worker.in_order(reach, [&](std::size_t back) {
    const std::size_t time = reach - 1 - back;
    if (timeline_.closes_group(time)) later = 0;
    terms[2 * time + 1] = later;
    later += terms[2 * time];
  });
  const double scale = weights && !timeline_.has_groups() ? unit_scale(from_[0]) : 1;
  CensoringTerm<double> term{};
  worker.in_order(reach, [&](std::size_t time) {
    terms[2 * time] = term.beyond();
    terms[2 * time + 1] = term.next(terms[2 * time + 1], step_at(time, kCensored, true, scale));
    if (timeline_.closes_group(time)) term = {};
  });
  terms[2 * reach] = terms[2 * reach + 1] = term.beyond();
  worker.each_range(timeline_.size(), kPassRows,
                    [=](std::size_t first, std::size_t n, const Worker&) {
                      for (std::size_t row = first; row < first + n; ++row) {
                        const std::size_t time = std::min<std::size_t>(time_of_row[row], reach);
                        const double term = terms[2 * time + (status[row] == kCensored)];
                        influences[row] += weights ? scale * weights[row] * term : term;
                      }
                    });
}

void Censoring::add_term_by_place(const Worker& worker, double* slopes, double* influences) const {
  const Timeline& line = timeline_;
  const auto of_group = [&](std::size_t first, std::size_t stop) {
    worker.in_order(stop - first, [=, later = 0.0](std::size_t back) mutable {
      later += std::exchange(slopes[stop - 1 - back], later);
    });
    worker.in_order(stop - first,
                    [=, steps = steps(), weights = weights_, order = line.order.data(),
                     term = CensoringTerm<double>{}](std::size_t k) mutable {
                      const std::size_t place = first + k;
                      const double own = term.next(slopes[place], steps[place]);
                      influences[place] += weights ? weights[order[place]] * own : own;
                    });
  };
  if (!line.has_groups()) return of_group(0, line.size());
  std::size_t first = 0;
  worker.in_order(line.times, [&](std::size_t time) {
    if (!line.closes_group(time)) return;
    const std::size_t stop = line.starts[time + 1];
    of_group(std::exchange(first, stop), stop);
  });
}

}  // namespace rankroc
