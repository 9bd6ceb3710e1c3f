#include "kernel/survival/pair_plan.hpp"

#include <cstring>

namespace rankroc {
namespace {

// The places [first, stop): tied events, rows with no such tie, or a whole group that is over.
struct Run {
  enum Kind { kTied, kUntied, kGroup };
  Row first, stop;
  Kind kind;
};

// Group by group, in ascending time.
std::vector<Run> runs_of(const Worker& worker, const Timeline& line) {
  std::vector<Run> runs;
  Row done = 0, group_start = 0;
  const auto add_untied = [&](Row stop) {
    if (done < stop) runs.push_back({done, stop, Run::kUntied});
    done = stop;
  };
  if (line.times < line.size() || line.has_groups()) {
    worker.in_order(line.times, [&](std::size_t time) {
      const Row first = line.starts[time], stop = line.first_censored[time];
      if (stop - first > 1) {
        add_untied(first);
        runs.push_back({first, done = stop, Run::kTied});
      }
      if (line.closes_group(time)) {
        add_untied(line.starts[time + 1]);
        runs.push_back({std::exchange(group_start, done), done, Run::kGroup});
      }
    });
  }
  add_untied(Row(line.size()));
  return runs;
}

void follow(Route& route, const Run& run, Leg::Action action) {
  for (std::size_t done = 0, size = run.stop - run.first; done < size; done += kPassRows) {
    const std::size_t first = route.step > 0 ? run.first + done : run.stop - 1 - done;
    route.legs.push_back({Row(first), Row(std::min(kPassRows, size - done)), action});
  }
}

// Tied events see one another only if `ties_meet`.
void lay(const Worker& worker, Route& route, const std::vector<Run>& runs, bool ties_meet) {
  route.legs.reserve(2 * runs.size());
  const Run* open_group = nullptr;  // Going down, a group's end comes before its rows.
  worker.in_order(runs.size(), [&](std::size_t k) {
    const Run& run = runs[route.step > 0 ? k : runs.size() - 1 - k];
    if (run.kind == Run::kUntied) {
      follow(route, run, Leg::kAskThenEnter);
    } else if (run.kind == Run::kTied) {
      follow(route, run, ties_meet ? Leg::kEnter : Leg::kAsk);
      follow(route, run, ties_meet ? Leg::kAsk : Leg::kEnter);
    } else if (const Run* over = route.step > 0 ? &run : std::exchange(open_group, &run)) {
      follow(route, *over, Leg::kForget);
    }
  });
}

}  // namespace

PairPlan::PairPlan(const Worker& worker, const Timeline& line, bool rivals) : timeline(line) {
  const std::vector<Run> runs = runs_of(worker, line);
  lay(worker, to_trailing, runs, false);
  lay(worker, to_leading, runs, false);
  if (rivals && std::memchr(line.status.data(), kCompeting, line.size())) {
    lay(worker, to_rivals, runs, true);
    lay(worker, from_rivals, runs, true);
  }
}

}  // namespace rankroc
