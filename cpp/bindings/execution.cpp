// The GIL, Ctrl-C and progress around a call into the kernel.
#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

// Below this many nanoseconds, handing over the GIL costs more than it gives.
constexpr double kBriefCost = 10'000;

// At shutdown, Python before 3.14 unwinds a daemon thread that asks for the GIL. That would abort
// the process in a destructor, so the thread sleeps instead, as it does from 3.14 on.
void retake_gil(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

struct WithoutGil {
  PyThreadState* state = PyEval_SaveThread();
  ~WithoutGil() { retake_gil(state); }
};

struct WithGil {
  explicit WithGil(const WithoutGil& outer) { retake_gil(outer.state); }
  ~WithGil() { PyEval_SaveThread(); }
};

}  // namespace

void execute(const Execution& execution, double cost, double units,
             const std::function<void(const Worker&)>& work) {
  const KeepSubnormals exact;
  if (cost < kBriefCost) return work(Worker());
  const unsigned threads = std::max(1u, execution[0].cast<unsigned>());
  const py::object progress = execution[1];
  const WithoutGil released;
  Team team(threads, [&](std::size_t done) {
    const WithGil held(released);
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(double(done) / units);
  });
  work(team.leader());
}

std::size_t execute(const Execution& execution, const Batch& batch, const Analysis& analysis) {
  const double units =
      double(batch.vectors) * double(analysis.reports_progress ? analysis.passes : 1);
  std::size_t one_class = 0;
  const auto work = [&](const Worker& worker) { one_class = run_batch(worker, batch, analysis); };
  execute(execution, estimated_cost(batch, analysis.passes), units, std::ref(work));
  return one_class;
}

}  // namespace rankroc::bindings
