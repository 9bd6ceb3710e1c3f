#include "kernel/batch/batch.hpp"

#include "kernel/batch/lane_sums.hpp"
#include "kernel/input/light_weights.hpp"
#include "kernel/order/pair_count_lanes.hpp"

namespace rankroc {
namespace {

constexpr double kCostPerThread = 50'000;  // Less than this does not pay for starting a thread.
constexpr double kCostPerTask = 100'000;
constexpr int kMostFutileTries = 2;

double cost_per_vector(const Batch& batch, std::size_t passes) {
  const double per_row = batch.rows > kMaxLeaf ? 2.0 : 0.8;
  return (40 + per_row * double(batch.rows)) * double(passes * batch.markers);
}

class Runner {
 public:
  Runner(const Batch& batch, const Analysis& analysis)
      : batch_(batch),
        analysis_(analysis),
        rule_(batch.subjects[kLabels].first.type, batch.positive_label) {}

  std::size_t run(const Worker& worker) {
    if (!batch_.segments && std::ranges::all_of(batch_.subjects, &BatchArgument::shared)) {
      shared_ = read(worker, batch_.rows, [&](std::size_t k) { return batch_.subjects[k].first; });
    }
    in_lanes_ = analysis_.aucs && shared_ && batch_.vectors >= 8 * kVectorsInLanes &&
                is_faster_in_lanes(*shared_, batch_.scores[0]);
    sums_in_lanes_ = analysis_.use_sums && can_sum_in_lanes(batch_, shared());
    const double cost = cost_per_vector(batch_, analysis_.passes);
    if (batch_.vectors == 1 || (batch_.vectors < 4 * worker.width() && cost > 4 * kCostPerThread)) {
      run_vectors(worker, 0, batch_.vectors);
      return one_class_;
    }
    const std::size_t staged = ColumnReader::vectors_per_stage(batch_.scores[0], batch_.rows);
    const std::size_t per_task = (std::size_t(kCostPerTask / cost) / staged + 1) * staged;
    std::size_t grain = std::min(per_task, 1 + batch_.vectors / (8 * worker.width()));
    if (sums_in_lanes_) grain = (grain + kVectorsInGroup - 1) / kVectorsInGroup * kVectorsInGroup;
    worker.each_range(batch_.vectors, grain,
                      [this](std::size_t first, std::size_t n, const Worker& task) {
                        run_vectors(task, first, first + n);
                      });
    return one_class_;
  }

 private:
  const Subjects* shared() const { return shared_ ? &*shared_ : nullptr; }

  template <class ColumnOf>
  Subjects read(const Worker& worker, std::size_t rows, ColumnOf column) const {
    Subjects subjects = read_subjects(
        worker, rows, rule_, {column(0), column(1), column(2), column(3)}, batch_.frequencies);
    refuse_unusable(subjects);
    return subjects;
  }

  void refuse_unusable(const Subjects& subjects) const {
    if (subjects.missing && batch_.nan_policy == NanPolicy::kRaise)
      throw BadInput(BadInput::kMissing);
    if (!analysis_.takes_light_weights && has_too_light_class(subjects))
      throw BadInput(BadInput::kWeights);
  }

  void run_vectors(const Worker& worker, std::size_t first, std::size_t stop) {
    if (in_lanes_) {
      const std::size_t start = std::exchange(
          first,
          aucs_in_lanes(*shared_, batch_.scores[0], batch_.higher[0], first, stop, analysis_.aucs));
      worker.report_done(first - start);
    } else if (sums_in_lanes_ && futile_tries_ < kMostFutileTries) {
      const auto take_alone = [&](std::size_t index) { run_one_by_one(worker, index, index + 1); };
      const std::size_t start = first;
      first = sum_in_lanes(worker, batch_, shared(), rule_, first, stop, analysis_.use_sums,
                           take_alone);
      futile_tries_ = first == start ? futile_tries_ + 1 : 0;
    }
    if (first < stop) run_one_by_one(worker, first, stop);
  }

  void run_one_by_one(const Worker& worker, std::size_t first, std::size_t stop) {
    if (batch_.segments) {
      run_one_by_one(worker, first, stop, [&](const BatchArgument& argument) {
        return SegmentReader(argument, *batch_.segments, stop);
      });
    } else {
      run_one_by_one(worker, first, stop, [&](const BatchArgument& argument) {
        return ColumnReader(argument, batch_.rows, stop);
      });
    }
  }

  template <class MakeReader>
  void run_one_by_one(const Worker& worker, std::size_t first, std::size_t stop,
                      MakeReader reader) {
    using Reader = decltype(reader(batch_.scores[0]));
    Reader columns[] = {reader(batch_.subjects[0]), reader(batch_.subjects[1]),
                        reader(batch_.subjects[2]), reader(batch_.subjects[3])};
    Reader markers[] = {reader(batch_.scores[0]), reader(batch_.scores[1])};
    const bool slow = cost_per_vector(batch_, analysis_.passes) > kCostPerTask;
    for (std::size_t index = first; index < stop; ++index) {
      if (slow) worker.check();
      Scores scores[2];
      for (std::size_t k = 0; k < batch_.markers; ++k) {
        scores[k] = {markers[k].column(worker, index), batch_.higher[k], batch_.tie_groups[k]};
      }
      if (shared_) {
        run_vector(worker, index, *shared_, scores);
      } else {
        const auto column = [&](std::size_t k) { return columns[k].column(worker, index); };
        const std::size_t rows = batch_.segments ? batch_.segments->size(index) : batch_.rows;
        run_vector(worker, index, read(worker, rows, column), scores);
      }
    }
    if (!analysis_.reports_progress) worker.report_done(stop - first);
  }

  void run_vector(const Worker& worker, std::size_t index, const Subjects& given,
                  const Scores (&scores)[2]) {
    // Under kRaise the analysis itself meets any NaN, as it reads the scores.
    if (batch_.nan_policy == NanPolicy::kRaise && given.has_both_classes()) {
      return analysis_.run(worker, {index, given, scores, true});
    }
    std::optional<Subjects> complete;
    for (std::size_t k = 0; k < batch_.markers; ++k) {
      if (auto rest = without_nan_scores(worker, complete ? *complete : given, scores[k].column)) {
        complete = std::move(rest);
      }
    }
    const Subjects& subjects = complete ? *complete : given;
    refuse_unusable(subjects);
    const bool propagated = subjects.missing && batch_.nan_policy == NanPolicy::kPropagate;
    if (propagated ? !given.missing && !given.has_both_classes() : !subjects.has_both_classes())
      ++one_class_;
    analysis_.run(worker, {index, subjects, scores, !propagated && subjects.has_both_classes()});
  }

  const Batch& batch_;
  const Analysis& analysis_;
  const LabelRule rule_;
  std::optional<Subjects> shared_;
  bool in_lanes_ = false;
  bool sums_in_lanes_ = false;
  std::atomic<int> futile_tries_ = 0;  // How many tasks in a row could take no vector in lanes.
  std::atomic<std::size_t> one_class_ = 0;
};

}  // namespace

Batch single_vector(const Batch& batch, std::size_t index) {
  Batch single = batch;
  single.vectors = 1;
  for (BatchArgument& argument : single.subjects) argument = {argument.column(index), {}, {}};
  for (BatchArgument& argument : single.scores) argument = {argument.column(index), {}, {}};
  return single;
}

double estimated_cost(const Batch& batch, std::size_t passes) {
  return cost_per_vector(batch, passes) * double(batch.vectors);
}

std::size_t run_batch(const Worker& worker, const Batch& batch, const Analysis& analysis) {
  if (batch.vectors == 0) return 0;  // Its arguments point at nothing.
  // Threads that sort one vector together also pass it between their caches.
  const double per_thread = kCostPerThread * (batch.vectors == 1 && analysis.passes <= 2 ? 3 : 1);
  const double threads = std::min(estimated_cost(batch, analysis.passes) / per_thread, 1e6);
  return Runner(batch, analysis).run(worker.limited_to(std::size_t(threads)));
}

}  // namespace rankroc
