// DeLong's variance: fused for independent rows, summed by unit, or as the influences of rows.
#include "kernel/curve/delong.hpp"

#include "bindings/bindings.hpp"
#include "kernel/curve/influence.hpp"
#include "kernel/curve/operating_points.hpp"
#include "kernel/design/effective_sizes.hpp"
#include "kernel/design/unit_totals.hpp"

namespace rankroc::bindings {
namespace {

const FieldNames kDeLong =
    sizes_and({"auc", "positive_variance", "negative_variance", "null_variance",
               "effective_positives", "effective_negatives"});
const FieldNames kTieSums{"pairs", "by_positives", "by_negatives"};
const FieldNames kBestPoint{"accuracy", "fpr", "tpr", "row"};
const FieldNames kPaired =
    sizes_and({"auc_a", "auc_b", "difference", "positive_variance", "negative_variance",
               "effective_positives", "effective_negatives"});
const FieldNames kByUnit = sizes_and(
    {"auc_a", "auc_b", "difference", "squares", "positive_squares", "negative_squares", "n_units",
     "positive_units", "negative_units", "n_strata", "effective_positives", "effective_negatives"});

const FieldNames kDesignSizes = sizes_and({"effective_positives", "effective_negatives", "n_units",
                                           "positive_units", "negative_units", "n_strata"});
const FieldNames kCautious =
    sizes_and({"positives", "negatives", "kish_positives", "kish_negatives"});

// What the fields of kDeLong and kPaired say of a vector's subjects.
struct Sizes {
  Weights given;
  std::size_t missing;
  Weights effective;
};

Sizes sizes_of(const Worker& worker, const Subjects& subjects) {
  return {subjects.sizes(), subjects.missing, effective_sizes(worker, subjects)};
}

Sizes sizes_of(Counts counts) {
  const Weights sizes{{double(counts.of[kNegative]), double(counts.of[kPositive])}};
  return {sizes, 0, sizes};
}

// Sets the fields of kDeLong or kPaired, in which the estimates stand between the sizes.
template <class... Estimates>
void set_fields(const Fields& fields, std::size_t index, const Sizes& sizes,
                Estimates... estimates) {
  std::size_t field = 0;
  const auto set = [&](auto... values) { (fields.set(index, field++, values), ...); };
  set(sizes.given.of[kPositive], sizes.given.of[kNegative], double(sizes.missing), estimates...,
      sizes.effective.of[kPositive], sizes.effective.of[kNegative]);
}

void set_delong(const Fields& fields, std::size_t index, const Sizes& sizes,
                const AucVariance& one) {
  set_fields(fields, index, sizes, one.auc, one.variance.of[kPositive], one.variance.of[kNegative],
             one.null_variance);
}

void set_delong(const Worker& worker, const Fields& fields, const Vector& vector,
                const AucVariance& one) {
  set_delong(fields, vector.index, sizes_of(worker, vector.subjects), one);
}

void set_paired(const Fields& fields, std::size_t index, const Sizes& sizes,
                const PairedAucs& pair) {
  set_fields(fields, index, sizes, pair.auc[0], pair.auc[1], pair.difference,
             pair.variance.of[kPositive], pair.variance.of[kNegative]);
}

py::tuple variance(const py::tuple& sample, const Execution& execution) {
  const Input input = read_sample(sample);
  if (input.batch.markers != 1) throw py::value_error("expected one marker");
  const Fields fields(input, kDeLong.size());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    set_delong(worker, fields, vector, delong(worker, vector.subjects, vector.scores[0]));
  };
  const auto use_sums = [&](std::size_t index, Counts counts, const PlacementSums& sums) {
    set_delong(fields, index, sizes_of(counts), delong(counts, sums));
  };
  return fields.result(
      execute(execution, input.batch, {.run = std::ref(run), .passes = 2, .use_sums = use_sums}));
}

// The fields of kDeLong, and then those of kTieSums.
py::tuple variance_with_ties(const py::tuple& sample, const Execution& execution) {
  const Input input = read_sample(sample);
  const Fields fields(input, kDeLong.size() + kTieSums.size());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    const bool weighted = vector.subjects.weights.data();
    const TieTable table = make_tie_table(worker, vector.subjects, vector.scores[0], weighted);
    set_delong(worker, fields, vector, delong(worker, vector.subjects, table));
    std::size_t field = kDeLong.size();
    for (const double sum : tie_sums(worker, table)) fields.set(vector.index, field++, sum);
  };
  return fields.result(execute(execution, input.batch, {std::ref(run), 2}));
}

py::tuple paired(const py::tuple& sample, const Execution& execution) {
  const Input input = read_sample(sample);
  if (input.batch.markers != 2) throw py::value_error("a paired test needs two markers");
  const Fields fields(input, kPaired.size());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    set_paired(fields, vector.index, sizes_of(worker, vector.subjects),
               paired_delong(worker, vector.subjects, vector.scores));
  };
  const auto use_sums = [&](std::size_t index, Counts counts, const PlacementSums& sums) {
    set_paired(fields, index, sizes_of(counts), paired_delong(counts, sums));
  };
  return fields.result(
      execute(execution, input.batch, {.run = std::ref(run), .passes = 2, .use_sums = use_sums}));
}

py::tuple by_unit(const py::tuple& sample, const Execution& execution, const Rows& of_row,
                  std::size_t count, const std::optional<Rows>& strata) {
  const Input input = read_sample(sample);
  if (std::size_t(of_row.size()) != input.batch.rows)
    throw py::value_error("expected a unit for each row");
  const CheckedUnits checked(count, strata);
  const Buffer<Row> unit_of_row = checked_codes(of_row, count);
  const Fields fields(input, kByUnit.size());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    const AucInfluences influences =
        auc_influences(worker, vector.subjects, {vector.scores, input.batch.markers});
    const UnitSquares sums = unit_squares(worker, {&vector.subjects, unit_of_row.data()},
                                          checked.units, influences.of_row.data());
    const Weights effective = effective_sizes(worker, vector.subjects);
    fields.set(vector, {influences.auc[0], influences.auc[1], influences.difference, sums.squares,
                        sums.class_squares.of[kPositive], sums.class_squares.of[kNegative],
                        double(sums.units), double(sums.class_units.of[kPositive]),
                        double(sums.class_units.of[kNegative]), double(sums.strata),
                        effective.of[kPositive], effective.of[kNegative]});
  };
  return fields.result(execute(execution, input.batch, {std::ref(run), 2}));
}

// The sizes that come with a variance, without sorting.
py::tuple design_sizes(const py::tuple& sample, const Execution& execution,
                       const std::optional<Rows>& of_row, std::size_t count,
                       const std::optional<Rows>& strata) {
  const Input input = read_sample(sample);
  if (of_row && std::size_t(of_row->size()) != input.batch.rows)
    throw py::value_error("expected a unit for each row");
  const CheckedUnits checked(count, strata);
  const Buffer<Row> unit_of_row = of_row ? checked_codes(*of_row, count) : Buffer<Row>();
  const std::vector<double> no_influences(unit_of_row.size());
  const Fields fields(input, kDesignSizes.size());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    const UnitSquares held = count ? unit_squares(worker, {&vector.subjects, unit_of_row.data()},
                                                  checked.units, no_influences.data())
                                   : UnitSquares{};
    const Weights effective = effective_sizes(worker, vector.subjects);
    fields.set(vector, {effective.of[kPositive], effective.of[kNegative], double(held.units),
                        double(held.class_units.of[kPositive]),
                        double(held.class_units.of[kNegative]), double(held.strata)});
  };
  return fields.result(execute(execution, input.batch, {std::ref(run)}));
}

py::tuple cautious(const py::tuple& sample, const Execution& execution,
                   const std::optional<Rows>& of_row, std::size_t count) {
  const Input input = read_sample(sample);
  if (of_row && std::size_t(of_row->size()) != input.batch.rows)
    throw py::value_error("expected a unit for each row");
  const Buffer<Row> unit_of_row = of_row ? checked_codes(*of_row, count) : Buffer<Row>();
  const Fields fields(input, kCautious.size());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    if (!vector.usable) return fields.set(vector, {});
    const auto [heavy, kish] =
        cautious_sizes(worker, {&vector.subjects, unit_of_row.data()}, of_row ? count : 0);
    fields.set(vector,
               {heavy.of[kPositive], heavy.of[kNegative], kish.of[kPositive], kish.of[kNegative]});
  };
  return fields.result(execute(execution, input.batch, {std::ref(run)}));
}

// The result is (fields, influences). The fields are those of kDeLong, and then those of kBestPoint
// if `best_point`.
py::tuple influences(const py::tuple& sample, const Execution& execution, const Rows& wanted,
                     bool best_point) {
  const Input input = read_sample(sample);
  const Buffer<Row> rows = checked_codes(wanted, input.batch.rows);
  std::vector<py::ssize_t> shape = input.shape;
  shape.push_back(py::ssize_t(rows.size()));
  Doubles matrix(shape);
  double* out = matrix.mutable_data();
  const Fields fields(input, kDeLong.size() + best_point * kBestPoint.size());
  const auto run = [&](const Worker& worker, const Vector& vector) {
    double* values = out + vector.index * rows.size();
    if (!vector.usable) {
      worker.in_order(rows.size(), [=](std::size_t j) { values[j] = NAN; });
      return fields.set(vector, {});
    }
    const TieTable table = make_tie_table(worker, vector.subjects, vector.scores[0], true);
    const AucVariance estimate = delong(worker, vector.subjects, table);
    set_delong(worker, fields, vector, estimate);
    auc_influences(worker, vector.subjects, table, estimate.auc, {rows.data(), rows.size()},
                   values);
    if (!best_point) return;
    const AccuratePoint best = most_accurate(worker, vector.subjects, table);
    std::size_t field = kDeLong.size();
    for (double value : {best.accuracy, best.fpr, best.tpr, best.row ? double(*best.row) : -1})
      fields.set(vector.index, field++, value);
  };
  const std::size_t one_class = execute(execution, input.batch, {std::ref(run), 2});
  return py::make_tuple(py::make_tuple(fields.values(), matrix), one_class);
}

}  // namespace

void bind_delong(py::module_& module) {
  module.def("delong", &variance);
  module.def("delong_with_ties", &variance_with_ties);
  module.def("paired_delong", &paired);
  module.def("unit_squares", &by_unit);
  module.def("design_sizes", &design_sizes);
  export_fields(module, "SizeFields", kDesignSizes);
  module.def("cautious_sizes", &cautious);
  export_fields(module, "CautiousFields", kCautious);
  module.def("influences", &influences);
  export_fields(module, "DeLongFields", kDeLong);
  export_fields(module, "TieSums", kTieSums);
  export_fields(module, "PairedFields", kPaired);
  export_fields(module, "UnitFields", kByUnit);
  export_fields(module, "BestPointFields", kBestPoint);
}

}  // namespace rankroc::bindings
