// The rows of one batch of a stream, and their tally.
#include "bindings/streams.hpp"

#include "kernel/order/tally.hpp"

namespace rankroc::bindings {
namespace {

const FieldNames kKeptRows{"positive",  "scores",       "weights",      "n_positives",
                           "n_omitted", "total_weight", "negative_row", "positive_row"};

// The first row of a class, or -1.
py::ssize_t first_row(const Subjects& subjects, Class wanted) {
  if (!subjects.counts.of[wanted]) return -1;
  const Class* classes = subjects.classes.data();
  return std::find(classes, classes + subjects.size(), wanted) - classes;
}

// Checks one vector, which may lack a class, and copies the rows that count.
py::tuple kept_rows(const py::tuple& sample, const Execution& execution, const py::dtype& dtype) {
  const Input input = read_one_vector(sample);
  const Batch& batch = input.batch;
  const Column &labels = batch.subjects[kLabels].first, &mask = batch.subjects[kLabelMask].first;
  const Column &weights = batch.subjects[kWeights].first, &scores = batch.scores[0].first;
  if (std::size_t(dtype.itemsize()) != size_of(scores.type))
    throw py::value_error("the dtype is not that of the scores");
  const double cost = double(batch.rows);
  Subjects subjects;
  py::ssize_t first[2];
  execute(execution, cost, 1, [&](const Worker& team) {
    const Worker worker = team.limited_to(batch.rows / (8 * kPassRows));
    const LabelRule rule(labels.type, batch.positive_label);
    subjects =
        read_subjects(worker, batch.rows, rule,
                      {labels, weights, mask, batch.subjects[kScoreMask].first}, batch.frequencies);
    if (auto rest = without_nan_scores(worker, subjects, scores)) subjects = std::move(*rest);
    if (subjects.missing && batch.nan_policy == NanPolicy::kRaise)
      throw BadInput(BadInput::kMissing);
    // The label of a dropped row must be one of the two as well.
    std::optional<Subjects> labelled;
    if (subjects.used() < batch.rows)
      labelled = read_subjects(worker, batch.rows, rule, {labels, {}, mask});
    for (Class c : {kNegative, kPositive}) first[c] = first_row(labelled ? *labelled : subjects, c);
  });

  const auto used = py::ssize_t(subjects.used());
  py::array_t<bool> positive(used);
  py::array own_scores(dtype, used);
  std::optional<py::array_t<double>> own_weights;
  if (weights) own_weights.emplace(used);
  const auto bytes = [](py::array& array) { return static_cast<char*>(array.mutable_data()); };
  char* const out[] = {bytes(positive), bytes(own_scores), weights ? bytes(*own_weights) : nullptr};
  execute(execution, cost, 1, [&](const Worker& worker) {
    const auto* classes = reinterpret_cast<const char*>(subjects.classes.data());
    const auto* doubles = reinterpret_cast<const char*>(subjects.weights.data());
    copy_used(worker, subjects, {classes, 1, Dtype::kUInt8}, out[0]);
    copy_used(worker, subjects, scores, out[1]);
    if (weights) copy_used(worker, subjects, {doubles, sizeof(double), Dtype::kFloat64}, out[2]);
  });
  const double weight = weights ? subjects.total_weights.of[0] + subjects.total_weights.of[1] : 0;
  return py::make_tuple(
      py::make_tuple(positive, own_scores, own_weights, subjects.counts.of[kPositive],
                     subjects.missing, weight, first[kNegative], first[kPositive]),
      0);
}

py::tuple tally(const py::tuple& sample, const Execution& execution) {
  const Input input = read_one_vector(sample);
  Tally made(0);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    made = make_tally(worker, vector.subjects, vector.scores[0]);
  };
  const Analysis analysis{.run = std::ref(run), .passes = 2, .takes_light_weights = true};
  const std::size_t one_class = execute(execution, input.batch, analysis);
  const auto size = py::ssize_t(made.entries);
  return py::make_tuple(py::make_tuple(adopt<Row>(std::move(made.examples), {size}),
                                       adopt<bool>(std::move(made.classes), {size}),
                                       adopt<double>(std::move(made.amounts), {size})),
                        one_class);
}

}  // namespace

void bind_streams(py::module_& module) {
  export_fields(module, "KeptRows", kKeptRows);
  module.def("kept_rows", &kept_rows);
  module.def("tally", &tally);
  bind_inbox(module);
}

}  // namespace rankroc::bindings
