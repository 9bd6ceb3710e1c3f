// Screening the features of a matrix.
#include "bindings/bindings.hpp"
#include "kernel/features/screening.hpp"

namespace rankroc::bindings {
namespace {

Execution without_progress(const Execution& execution) {
  return py::make_tuple(execution[0], py::none());
}

const FieldNames kScreened{"n_positives",   "n_negatives", "auc",       "variance",
                           "null_variance", "score",       "top_shares"};

// scipy's indptr, indices and data, and whether they go by rows.
using Compressed =
    std::tuple<py::array_t<std::size_t, py::array::c_style>, py::array, py::array, bool>;

// What bounds an index is copied, so that no edit can undo a check.
Features read_features(const py::tuple& sample, const Execution& execution, const Rows& codes,
                       Row n_classes, const std::optional<Compressed>& compressed) {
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
  if (!compressed) return features;
  const auto& [starts, indices, values, by_sample] = *compressed;
  SparseMatrix& sparse = features.sparse.emplace();
  sparse.starts.assign(starts.data(), starts.data() + starts.size());
  if (sparse.starts.size() != (by_sample ? batch.rows : batch.vectors) + 1 || sparse.starts[0] ||
      !std::ranges::is_sorted(sparse.starts))
    throw py::value_error("X has index pointers out of order; the sparse matrix is corrupt");
  sparse.indices = checked_column(indices, sparse.starts.back());
  sparse.values = checked_column(values, sparse.starts.back());
  if (by_sample) {
    execute(without_progress(execution), 4 * features.cost(), 1,
            [&](const Worker& worker) { sparse = transposed(worker, sparse, batch.vectors); });
  }
  return features;
}

// The result is (table, top_shares). The table has the other fields of kScreened along its last
// axis, for each class and feature. The shares are None without a plan of (top, replicates, seed).
py::tuple screen(const py::tuple& sample, const Execution& execution, const Rows& codes,
                 Row n_classes, const std::optional<Compressed>& compressed,
                 const Statistic& statistic, Screen::Side side, std::size_t first_class,
                 const std::optional<std::array<std::uint64_t, 3>>& plan) {
  const Features features = read_features(sample, execution, codes, n_classes, compressed);
  const Screen screen{statistic, side, first_class};
  if (screen.first_class >= features.classes.sizes.size()) throw py::value_error("bad class");
  const auto classes = py::ssize_t(features.classes.sizes.size() - screen.first_class);
  const auto count = py::ssize_t(features.batch.vectors);
  Buffer<Screened> screened(classes * count);
  // With a plan, progress is that of the resampling, which takes nearly all the time.
  execute(
      plan ? without_progress(execution) : execution, 4 * features.cost(), double(count),
      [&](const Worker& worker) { screen_features(worker, features, screen, screened.data()); });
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

}  // namespace

void bind_features(py::module_& module) {
  py::native_enum<Screen::Side>(module, "Side", "enum.IntEnum")
      .value("EITHER", Screen::kEither)
      .value("HIGHER", Screen::kHigher)
      .value("LOWER", Screen::kLower)
      .finalize();
  module.def("screen", &screen);
  export_fields(module, "ScreenFields", kScreened);
}

}  // namespace rankroc::bindings
