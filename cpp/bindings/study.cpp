#include "bindings/study.hpp"

#include "kernel/infra/seeds.hpp"
#include "kernel/survival/epochs.hpp"

namespace rankroc::bindings {
namespace {

template <class T>
bool same_values(const Buffer<T>& a, const Buffer<T>& b) {
  return std::equal(a.data(), a.data() + a.size(), b.data(), b.data() + b.size());
}

void read_outcome(const py::tuple& outcome, DrawnInput& input) {
  input.timeline = &outcome[0].cast<const Timeline&>();
  input.reaches = outcome[1].cast<std::vector<std::size_t>>();
  input.counted = read_argument(outcome[2], input);
  input.frequencies = outcome[3].cast<bool>();
  if (input.timeline->size() != input.batch.rows || input.reaches.size() != input.batch.vectors)
    throw py::value_error("the outcome does not fit the sample");
}

}  // namespace

std::optional<DrawnFollowUp> DrawnInput::follow_up(const Worker& worker, std::size_t vector) const {
  if (!timeline) return {};
  return follow_up_to(worker, *timeline, reaches[vector], counted.column(vector), frequencies);
}

Plan::Plan(std::size_t n_resamples, std::optional<bool> stratified, std::uint64_t seed,
           const std::optional<std::vector<Rows>>& units, std::size_t n_units,
           const std::optional<Rows>& strata, Outcomes outcomes)
    : units_(units ? n_units : 0, strata),
      plan_{n_resamples, stratified, child_seed(seed, 0), units_.units},
      outcomes_(std::move(outcomes)) {
  if (n_resamples < 2) throw py::value_error("too few resamples");
  if (!units) return;
  for (const Rows& codes : *units) unit_of_row_.push_back(checked_codes(codes, n_units));
}

std::vector<DrawnInput> Plan::read_samples(const py::tuple& first,
                                           const std::vector<py::tuple>& others) const {
  std::vector<DrawnInput> inputs{{read_sample(first)}};
  for (const py::tuple& other : others) inputs.push_back({read_sample(other)});
  for (std::size_t k = 0; outcomes_ && k < inputs.size(); ++k)
    read_outcome(outcomes_->at(k), inputs[k]);
  const auto fits = [](const Input& input, const Buffer<Row>& codes) {
    return input.batch.rows == codes.size();
  };
  if (plan_.units.count && !std::ranges::equal(inputs, unit_of_row_, fits))
    throw py::value_error("expected a unit for each row of each sample");
  return inputs;
}

void Study::add_vector(const Worker& worker, const DrawnInput& input, const Vector& vector) {
  cohorts.push_back(
      {{&vector.subjects, plan_.unit_of_row(0)}, keep(input.follow_up(worker, vector.index))});
  for (std::size_t k = 0; k < input.batch.markers; ++k)
    markers.push_back(sort_marker(worker, statistic_, vector.subjects, vector.scores[k], true));
}

Study::Added Study::add_batch(const Worker& worker, const DrawnInput& input, std::size_t sample,
                              std::optional<std::size_t> only) {
  const Batch batch = only ? single_vector(input.batch, *only) : input.batch;
  std::size_t usable = 0;
  std::vector<SortedMarker> sorted(batch.vectors * batch.markers);
  const Subjects* shared = nullptr;
  std::mutex mutex;
  const auto run = [&](const Worker& task, const Vector& vector) {
    if (!vector.usable) return;
    {
      const std::lock_guard lock(mutex);
      // A worker with no team never polls, so this thread cannot wait for the GIL under the lock.
      if (!shared) shared = &copies_.emplace_back(copy_of(Worker(), vector.subjects));
      usable = vector.index;
    }
    if (!same_values(shared->classes, vector.subjects.classes) ||
        !same_values(shared->weights, vector.subjects.weights)) {
      throw std::invalid_argument("markers that are resampled together must have the same rows");
    }
    for (std::size_t k = 0; k < batch.markers; ++k) {
      sorted[vector.index * batch.markers + k] =
          sort_marker(task, statistic_, *shared, vector.scores[k], true);
    }
  };
  Added added{{}, run_batch(worker, batch, {std::ref(run), 2, true})};
  if (shared) {
    const std::size_t vector = only && !input.shape.empty() ? *only : usable;
    cohorts.push_back({{shared, plan_.unit_of_row(sample)}, keep(input.follow_up(worker, vector))});
  }
  for (SortedMarker& marker : sorted) {
    added.usable.push_back(marker.subjects);
    if (marker.subjects) markers.push_back(std::move(marker));
  }
  return added;
}

}  // namespace rankroc::bindings
