// Screening the features of a matrix.
#include "bindings/bindings.hpp"
#include "kernel/features/expression.hpp"
#include "kernel/features/screening.hpp"

namespace rankroc::bindings {
namespace {

Execution without_progress(const Execution& execution) {
  return py::make_tuple(execution[0], py::none());
}

const FieldNames kScreened{"n_positives",   "n_negatives", "auc",       "variance",
                           "null_variance", "score",       "top_shares"};

// scipy's indptr, indices and data.
using Compressed = std::tuple<py::array_t<std::size_t, py::array::c_style>, py::array, py::array>;

// What bounds an index is copied, here and below, so that no edit can undo a check.
SparseMatrix read_sparse(const Compressed& compressed, std::size_t lines) {
  const auto& [starts, indices, values] = compressed;
  SparseMatrix sparse;
  sparse.starts.assign(starts.data(), starts.data() + starts.size());
  if (sparse.starts.size() != lines + 1 || sparse.starts[0] ||
      !std::ranges::is_sorted(sparse.starts))
    throw py::value_error("X has index pointers out of order; the sparse matrix is corrupt");
  sparse.indices = checked_column(indices, sparse.starts.back());
  sparse.values = checked_column(values, sparse.starts.back());
  return sparse;
}

// A matrix that is stored by rows, stored by columns. The values come as bytes.
py::tuple by_columns(const Execution& execution, const Compressed& by_rows, std::size_t rows,
                     std::size_t columns) {
  SparseMatrix sparse = read_sparse(by_rows, rows);
  const auto entries = py::ssize_t(sparse.starts.back());
  execute(execution, 4 * double(entries), 1,
          [&](const Worker& worker) { sparse = transposed(worker, sparse, columns); });
  return py::make_tuple(
      py::array_t<std::size_t>(py::ssize_t(columns + 1), sparse.starts.data()),
      adopt<Row>(std::move(sparse.storage[0]), {entries}),
      adopt<std::uint8_t>(std::move(sparse.storage[1]), {entries * sparse.values.stride}));
}

// A sparse matrix is stored by columns.
Features read_features(const py::tuple& sample, const Rows& codes, Row n_classes,
                       const std::optional<Compressed>& compressed) {
  Features features{{}, read_sample(sample).batch, {}};
  const Batch& batch = features.batch;
  if (std::size_t(codes.size()) != batch.rows || batch.vectors == 0)
    throw py::value_error("bad codes");
  SampleClasses& classes = features.classes;
  classes.of_sample.assign(codes.data(), codes.data() + batch.rows);
  classes.sizes.resize(n_classes);
  for (const Row code : classes.of_sample) {
    if (code != SampleClasses::kUnlabelled) ++classes.sizes.at(code);
    classes.complete &= code != SampleClasses::kUnlabelled;
  }
  if (compressed) features.sparse = read_sparse(*compressed, batch.vectors);
  return features;
}

// The result is (table, top_shares). The table has the other fields of kScreened along its last
// axis, for each class and feature. The shares are None without a plan of (top, replicates, seed).
// If `max_t` is given, the features are added to it.
py::tuple screen(const py::tuple& sample, const Execution& execution, const Rows& codes,
                 Row n_classes, const std::optional<Compressed>& compressed,
                 const Statistic& statistic, Side side, std::size_t first_class,
                 bool against_reference, const std::optional<std::array<std::uint64_t, 3>>& plan,
                 MaxT* max_t) {
  const Features features = read_features(sample, codes, n_classes, compressed);
  const Screen screen{statistic, side, first_class, against_reference};
  if (screen.first_class >= features.classes.sizes.size()) throw py::value_error("bad class");
  const auto classes = py::ssize_t(features.classes.sizes.size() - screen.first_class);
  const auto count = py::ssize_t(features.batch.vectors);
  Buffer<Screened> screened(classes * count);
  if (against_reference && (plan || max_t || first_class == 0)) throw py::value_error("bad pair");
  if (max_t && (max_t->first_class() != first_class || py::ssize_t(max_t->n_classes()) != classes ||
                features.batch.rows >= MaxT::kSampleLimit))
    throw py::value_error("bad permutations");
  std::vector<CentredRanks> ranks(max_t ? count : 0);
  // Progress is that of the last resampling, if there is any, which takes nearly all the time.
  execute(plan || max_t ? without_progress(execution) : execution, 4 * features.cost(),
          double(count), [&](const Worker& worker) {
            screen_features(worker, features, screen, screened.data(),
                            max_t ? ranks.data() : nullptr);
          });
  if (max_t) {
    execute(plan ? without_progress(execution) : execution,
            features.cost() * double(max_t->tasks()), double(max_t->tasks()),
            [&](const Worker& worker) { max_t->add(worker, features.classes, ranks); });
  }
  const py::array table =
      adopt<double>(std::move(screened), {classes, count, sizeof(Screened) / sizeof(double)});
  if (!plan) return py::make_tuple(py::make_tuple(table, py::none()), 0);

  const std::size_t top = (*plan)[0], replicates = (*plan)[1];
  if (top == 0 || top > std::size_t(count) || replicates == 0 || features.batch.rows >> 31)
    throw py::value_error("bad plan");
  Buffer<double> shares(classes * count);
  execute(execution, features.cost() * double(replicates),
          double(count) * double(top_share_rounds(features, screen, replicates)),
          [&](const Worker& worker) {
            top_shares(worker, features, screen, top, replicates, (*plan)[2], shares.data());
          });
  return py::make_tuple(py::make_tuple(table, adopt<double>(std::move(shares), {classes, count})),
                        0);
}

py::array max_t_pvalues(const MaxT& max_t, const Execution& execution) {
  Buffer<double> pvalues(max_t.n_classes() * max_t.n_features());
  execute(execution, 100 * double(pvalues.size() + max_t.tasks() * kPermutationLanes), 1,
          [&](const Worker& worker) { max_t.pvalues(worker, pvalues.data()); });
  return adopt<double>(std::move(pvalues),
                       {py::ssize_t(max_t.n_classes()), py::ssize_t(max_t.n_features())});
}

// The result is (sums, ranges): the ClassSums of each feature and class, and each ValueRange.
py::tuple class_sums(const py::tuple& sample, const Execution& execution, const Rows& codes,
                     Row n_classes, const std::optional<Compressed>& compressed,
                     const std::optional<Doubles>& weights,
                     const std::optional<std::pair<double, bool>>& base) {
  const Features features = read_features(sample, codes, n_classes, compressed);
  if (weights && weights->size() != codes.size()) throw py::value_error("bad weights");
  std::optional<Logarithm> logarithm;
  if (base) logarithm = {base->first, base->second};
  const auto count = py::ssize_t(features.batch.vectors);
  Buffer<ClassSums> sums(count * n_classes);
  Buffer<ValueRange> ranges(count);
  const double* given = weights ? weights->data() : nullptr;
  execute(execution, 2 * features.cost(), double(count), [&](const Worker& worker) {
    sum_classes(worker, features, given, logarithm, sums.data(), ranges.data());
  });
  return py::make_tuple(py::make_tuple(adopt<double>(std::move(sums), {count, n_classes, 4}),
                                       adopt<double>(std::move(ranges), {count, 2})),
                        0);
}

}  // namespace

void bind_features(py::module_& module) {
  py::native_enum<Side>(module, "Side", "enum.IntEnum")
      .value("EITHER", Side::kEither)
      .value("HIGHER", Side::kHigher)
      .value("LOWER", Side::kLower)
      .finalize();
  py::class_<MaxT>(module, "MaxT", plain_metaclass())
      .def(py::init<std::size_t, std::size_t, Side, std::size_t, std::uint64_t>())
      .def("pvalues", &max_t_pvalues);
  module.def("by_columns", &by_columns);
  module.def("screen", &screen);
  module.def("class_sums", &class_sums);
  export_fields(module, "ScreenFields", kScreened);
}

}  // namespace rankroc::bindings
