// Rows grouped by a key.
#include "bindings/bindings.hpp"
#include "kernel/curve/delong.hpp"
#include "kernel/curve/influence.hpp"
#include "kernel/design/corrected_variance.hpp"
#include "kernel/design/effective_sizes.hpp"
#include "kernel/design/unit_totals.hpp"
#include "kernel/order/dense_codes.hpp"
#include "kernel/order/group_rows.hpp"

namespace rankroc::bindings {
namespace {

Segments segment(const Execution& execution, const py::array& keys, const py::object& missing,
                 std::size_t rows, bool stable) {
  if (rows > kMaxRows) throw py::value_error("the row count is out of range");
  const Column column = checked_column(keys, rows);
  const Column mask = missing.is_none() ? Column{} : checked_column(missing, rows);
  Segments segments;
  execute(execution, 5.0 * double(rows), 1, [&](const Worker& worker) {
    segments = segment_rows(worker.limited_to(rows / kPassRows), column, mask, rows, stable);
  });
  return segments;
}

// Returns each key's code, and the number of codes.
py::tuple codes_of(const py::array& keys) {
  const auto rows = std::size_t(keys.size());
  if (rows > kMaxRows) throw py::value_error("the row count is out of range");
  const Column column = checked_column(keys, rows);
  DenseCodes codes;
  execute(py::make_tuple(1, py::none()), 5.0 * double(rows), 1,
          [&](const Worker& worker) { codes = dense_codes(worker, column, rows); });
  return py::make_tuple(adopt<Row>(std::move(codes.of_row), {py::ssize_t(rows)}), codes.count);
}

// A call gives as many of the leading fields as it has use for.
const FieldNames kGroupFields = sizes_and(
    {"auc", "positive_weight", "negative_weight", "positive_variance", "negative_variance",
     "corrected_variance", "effective_positives", "effective_negatives", "cautious_positives",
     "cautious_negatives", "kish_positives", "kish_negatives", "squares", "positive_squares",
     "negative_squares", "n_units", "positive_units", "negative_units"});
enum GroupField : std::size_t {
  kAuc = 3,
  kClassWeights,
  kVariances = kClassWeights + 2,
  kCorrected = kVariances + 2,
  kEffective,
  kUnitSquares = kEffective + 6,
  kAllFields = kUnitSquares + 6
};

// The fields of one model in one group.
struct GroupOutput {
  const Fields& fields;
  std::size_t index;

  void set(std::size_t field, std::initializer_list<double> values) const {
    for (double value : values) fields.set(index, field++, value);
  }
  void set(std::size_t field, Weights pair) const {
    set(field, {pair.of[kPositive], pair.of[kNegative]});
  }
};

// For rows that are independent and alike, with or without frequencies.
void set_plain_variances(const Worker& worker, const Vector& group, const GroupOutput& out) {
  const Subjects& subjects = group.subjects;
  const bool weighted = subjects.weights.data();
  const Weights sizes = subjects.sizes();
  const double m = sizes.of[kPositive], n = sizes.of[kNegative];
  AucVariance one;
  double tied_pairs = 0;
  bool needs_table = weighted || subjects.size() > kMaxLeaf;
  if (!needs_table) {
    one = delong(worker, subjects, group.scores[0]);
    // One tied pair lowers this variance by more than rounding could.
    const bool has_ties = one.null_variance * 12 * m * n < (m + n + 1) * (1 - 1e-13);
    needs_table = has_ties && m > 1 && n > 1;
  }
  if (needs_table) {
    const TieTable table = make_tie_table(worker, subjects, group.scores[0], weighted);
    one = delong(worker, subjects, table);
    if (weighted || table.tie_groups < subjects.used()) tied_pairs = tie_sums(worker, table)[0];
  }
  out.set(kAuc, {one.auc});
  out.set(kVariances, one.variance);
  out.set(kCorrected, {unbiased_variance(one.auc, one.variance, sizes, tied_pairs)});
}

// For sampling weights or units. `rows` are the group's, and the pointers may be null.
void set_design_variances(const Worker& worker, const Vector& group, std::span<const Row> rows,
                          const Row* unit_of_row, double* influence_of_row,
                          const GroupOutput& out) {
  const Subjects& subjects = group.subjects;
  const TieTable table = make_tie_table(worker, subjects, group.scores[0], true);
  const AucVariance one = delong(worker, subjects, table);
  const Buffer<Row> places(rows.size());
  const Buffer<double> influences(rows.size());
  worker.in_order(rows.size(), [&](std::size_t i) { places[i] = Row(i); });
  auc_influences(worker, subjects, table, one.auc, {places.data(), rows.size()}, influences.data());
  if (influence_of_row)
    worker.in_order(rows.size(), [&](std::size_t i) { influence_of_row[rows[i]] = influences[i]; });
  DenseCodes units;
  if (unit_of_row) {
    worker.in_order(rows.size(), [&](std::size_t i) { places[i] = unit_of_row[rows[i]]; });
    const Column own{reinterpret_cast<const char*>(places.data()), sizeof(Row), Dtype::kUInt32};
    units = dense_codes(worker, own, rows.size());
  }
  const Cohort cohort{&subjects, units.of_row.data()};
  const auto [heavy, kish] = cautious_sizes(worker, cohort, units.count);
  out.set(kAuc, {one.auc});
  out.set(kVariances, one.variance);
  out.set(kCorrected,
          {leverage_corrected_variance(worker, cohort, units.count, influences.data())});
  out.set(kEffective, effective_sizes(worker, subjects));
  out.set(kEffective + 2, heavy);
  out.set(kEffective + 4, kish);
  if (!unit_of_row) return;
  const UnitSquares sums = unit_squares(worker, cohort, {units.count}, influences.data());
  out.set(kUnitSquares,
          {sums.squares, sums.class_squares.of[kPositive], sums.class_squares.of[kNegative],
           double(sums.units), double(sums.class_units.of[kPositive]),
           double(sums.class_units.of[kNegative])});
}

// The result is (fields, a row of each group, each row's influence on its group's AUC or None, how
// many AUCs lack a class). The last axis of the fields is the groups'.
py::tuple aucs_by_key(const py::tuple& sample, const Execution& execution, const py::array& keys,
                      const py::object& missing_keys, bool variances,
                      const std::optional<Rows>& clusters, bool with_influences) {
  const Input input = read_sample(sample);
  const Batch& models = input.batch;
  if (clusters && std::size_t(clusters->size()) != models.rows)
    throw py::value_error("expected a unit for each row");
  const BatchArgument& weights = models.subjects[kWeights];
  const bool weighted = weights.first || !weights.table.empty();
  const bool has_design =
      variances && (clusters || with_influences || (weighted && !models.frequencies));
  // Sums of weights and of influences depend on the order of the rows.
  const Segments segments =
      segment(execution, keys, missing_keys, models.rows, weighted || has_design);
  Input all = input;
  all.batch.vectors *= segments.count;
  all.batch.rows = 1 + models.rows / std::max<std::size_t>(1, segments.count);
  all.shape.push_back(py::ssize_t(segments.count));
  const std::size_t count = has_design  ? (clusters ? kAllFields : kUnitSquares)
                            : variances ? kEffective
                            : weighted  ? kVariances
                                        : kClassWeights;
  const Fields fields(all, count);

  py::object influences = py::none();
  double* influence_of_row = nullptr;
  if (with_influences) {
    influences =
        py::module_::import("numpy").attr("zeros")(py::make_tuple(models.vectors, models.rows));
    influence_of_row = influences.cast<Doubles>().mutable_data();
  }
  const Row* unit_of_row = clusters ? clusters->data() : nullptr;
  const Statistic bare_auc{Auc{}};
  std::atomic<std::size_t> one_class = 0;
  const auto run_model = [&](std::size_t model, const Worker& leader) {
    const auto run = [&](const Worker& worker, const Vector& group) {
      const GroupOutput out{fields, model * segments.count + group.index};
      const Subjects& subjects = group.subjects;
      out.set(0, subjects.sizes());
      out.set(2, {double(subjects.missing)});
      for (std::size_t field = kAuc; !group.usable && field < count; ++field) out.set(field, {NAN});
      if (count > kClassWeights)
        out.set(kClassWeights, weighted ? subjects.total_weights : subjects.sizes());
      if (!group.usable) return;
      if (has_design) {
        const std::span rows(&segments.order[segments.starts[group.index]], subjects.size());
        double* own = influence_of_row ? influence_of_row + model * models.rows : nullptr;
        set_design_variances(worker, group, rows, unit_of_row, own, out);
      } else if (variances) {
        set_plain_variances(worker, group, out);
      } else {
        out.set(kAuc, {evaluate(worker, bare_auc, subjects, group.scores[0])});
      }
    };
    Batch groups = single_vector(models, model);
    groups.segments = &segments;
    groups.vectors = segments.count;
    groups.rows = all.batch.rows;
    one_class += run_batch(leader, groups, {std::ref(run), 2});
  };
  Buffer<Row> examples(segments.count);
  const double cost = estimated_cost(all.batch, 2);
  execute(execution, cost, double(all.batch.vectors), [&](const Worker& worker) {
    worker.in_order(segments.count,
                    [&](std::size_t k) { examples[k] = segments.order[segments.starts[k]]; });
    if (models.vectors >= 4 * worker.width()) return worker.each(models.vectors, run_model);
    for (std::size_t model = 0; model < models.vectors; ++model) run_model(model, worker);
  });
  const py::array rows = adopt<Row>(std::move(examples), {all.shape.back()});
  return py::make_tuple(py::make_tuple(fields.values(), rows, influences, one_class.load()),
                        one_class.load());
}

}  // namespace

void bind_groups(py::module_& module) {
  module.def("unit_codes", &codes_of);
  export_fields(module, "GroupFields", kGroupFields);
  module.def("aucs_by_key", &aucs_by_key);
}

}  // namespace rankroc::bindings
