// Logistic regressions, one for each study of a batch.
#include "kernel/risk/regression.hpp"

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

// An array for each predictor, whose leading axes broadcast to the batch's shape.
class Predictors {
 public:
  Predictors(const std::vector<py::array>& arrays, const Input& input) {
    for (const py::array& array : arrays) arguments_.push_back(read_argument(array, input));
  }

  std::vector<Column> of_study(std::size_t study) const {
    std::vector<Column> columns(arguments_.size());
    for (std::size_t k = 0; k < columns.size(); ++k) columns[k] = arguments_[k].column(study);
    return columns;
  }

 private:
  std::vector<BatchArgument> arguments_;
};

std::vector<py::ssize_t> with_last_axis(std::vector<py::ssize_t> shape, std::size_t length) {
  shape.push_back(py::ssize_t(length));
  return shape;
}

// The result is (coefficients, statuses). The sample's scores are not read.
py::tuple logistic(const py::tuple& sample, const Execution& execution,
                   const std::vector<py::array>& arrays) {
  const Input input = read_sample(sample);
  const Predictors predictors(arrays, input);
  const std::size_t terms = arrays.size() + 1;
  Doubles coefficients(with_last_axis(input.shape, terms));
  py::array_t<std::uint8_t> statuses(input.shape);
  const auto run = [&, out = coefficients.mutable_data(), status = statuses.mutable_data()](
                       const Worker& worker, const Vector& vector) {
    status[vector.index] = std::uint8_t(regress(
        worker, vector.subjects, predictors.of_study(vector.index), out + vector.index * terms));
  };
  execute(execution, input.batch, {std::ref(run), 4 + terms / 2 + terms * terms / 30});
  return py::make_tuple(py::make_tuple(coefficients, statuses), 0);
}

// The leading axes of the coefficients are the batch's. None if a predictor is not finite.
std::optional<Doubles> logistic_risks(const Execution& execution, const Doubles& coefficients,
                                      const std::vector<py::array>& arrays, std::size_t rows) {
  const std::size_t terms = arrays.size() + 1;
  const py::ssize_t axes = coefficients.ndim() - 1;
  if (axes < 0 || std::size_t(coefficients.shape(axes)) != terms)
    throw py::value_error("expected a coefficient for each term");
  Input input{{}, {coefficients.shape(), coefficients.shape() + axes}};
  const std::size_t studies = input.batch.vectors = std::size_t(coefficients.size()) / terms;
  input.batch.rows = rows;
  const Predictors predictors(arrays, input);
  Doubles risks(with_last_axis(input.shape, rows));
  std::atomic<bool> finite = true;
  const auto predict = [&, given = coefficients.data(), out = risks.mutable_data()](
                           std::size_t first, std::size_t n, const Worker& task) {
    for (std::size_t k = first; k < first + n; ++k) {
      if (!predict_risks(task, rows, predictors.of_study(k), given + k * terms, out + k * rows))
        finite = false;
    }
  };
  const std::size_t cost = 50 + rows * terms;
  execute(execution, double(studies) * double(cost), 1,
          [&](const Worker& worker) { worker.each_range(studies, 1 + 200'000 / cost, predict); });
  return finite ? std::optional(risks) : std::nullopt;
}

}  // namespace

void bind_regression(py::module_& module) {
  py::native_enum<FitStatus>(module, "FitStatus", "enum.IntEnum")
      .value("CONVERGED", FitStatus::kConverged)
      .value("SEPARATED", FitStatus::kSeparated)
      .value("COLLINEAR", FitStatus::kCollinear)
      .value("NOT_CONVERGED", FitStatus::kNotConverged)
      .value("MISSING_LABEL", FitStatus::kMissingLabel)
      .value("NOT_FINITE", FitStatus::kNotFinite)
      .finalize();
  module.def("logistic", &logistic);
  module.def("logistic_risks", &logistic_risks);
}

}  // namespace rankroc::bindings
