#include "kernel/survival/time_order.hpp"

#include "kernel/survival/censoring.hpp"

namespace rankroc {

TimeOrder time_order(const Worker& worker, const Timeline& timeline, const double* weights,
                     std::size_t reach) {
  const auto shared = censoring_of(worker, timeline, weights, false);
  const Censoring& censoring = *shared;
  const double scale = unit_scale(censoring.from(0)), total = scale * censoring.from(0);
  Buffer<CensoringStep> steps(timeline.starts[reach]);
  std::size_t time = 0;
  worker.in_order(steps.size(), [&](std::size_t place) {
    const bool last = place + 1 == timeline.starts[time + 1];
    const CensoringStep step = censoring.step_at(time, timeline.status[place], last, scale);
    steps[place] = {step.own * total, step.drift * total};
    time += last;
  });
  return {timeline.order.data(), weights, std::move(steps)};
}

}  // namespace rankroc
