// What the binding files share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <bit>
#include <optional>

#include "kernel/batch/batch.hpp"
#include "kernel/curve/operating_points.hpp"
#include "kernel/curve/statistics.hpp"
#include "kernel/infra/subnormals.hpp"

namespace rankroc::bindings {

namespace py = pybind11;

// The values along an array's last axis, if the kernel reads their type.
std::optional<Column> last_axis(const py::array& array);

Column checked_column(const py::array& array, std::size_t rows);

// A rankroc._inputs.samples.Sample, which must outlive the result.
struct Input {
  Batch batch;
  std::vector<py::ssize_t> shape;  // Of the batch; empty for one vector.
};
Input read_sample(const py::tuple& sample);
Input read_one_vector(const py::tuple& sample);

// None, a tuple of columns, or an array whose leading axes broadcast to the batch's shape.
Operand read_operand(py::handle object, const Input& input);

// The tuple made by a statistic's _kernel_form().
Statistic read_statistic(const py::tuple& form);

// The tuple made by criterion_form().
Criterion read_criterion(const py::tuple& form);

constexpr bool is_rate(double value) { return 0 <= value && value <= 1; }

// The tuple (threads, progress) of rankroc._kernel.execution. `progress` is None, or is called with the
// share of the work that is done.
using Execution = py::tuple;

// Runs `work` on a team, without the GIL unless it is brief, and stops it on Ctrl-C.
void execute(const Execution& execution, double cost, double units,
             const std::function<void(const Worker&)>& work);

// Runs an analysis over a batch. Returns how many vectors lack a class.
std::size_t execute(const Execution& execution, const Batch& batch, const Analysis& analysis);

// The numbers that an analysis gives for each vector.
class Fields {
 public:
  Fields(const Input& input, std::size_t count);

  void set(std::size_t vector, std::size_t field, double value) const {
    data_[field * vectors_ + vector] = value;
  }
  // The numbers of positives, negatives and omitted rows, then `values`, then NaN.
  void set(const Vector& vector, std::initializer_list<double> values) const;
  double* first_field() const { return data_; }
  static constexpr std::size_t kSizes = 3;

  // (fields, one_class), where the fields are floats for one vector and arrays for a batch.
  py::tuple result(std::size_t one_class) const;

 private:
  std::size_t count_;
  std::size_t vectors_;
  py::object array_;
  mutable double few_[24];
  double* data_;
};

// An array that takes over a buffer.
template <class Element, class T>
py::array adopt(Buffer<T> buffer, std::vector<py::ssize_t> shape) {
  auto owned = std::make_unique<Buffer<T>>(std::move(buffer));
  const auto* data = reinterpret_cast<const Element*>(owned->data());
  const py::capsule owner(owned.get(), [](void* held) { delete static_cast<Buffer<T>*>(held); });
  owned.release();
  return py::array_t<Element>(std::move(shape), data, owner);
}

void bind_config(py::module_& module);
void bind_measures(py::module_& module);
void bind_delong(py::module_& module);
void bind_bootstrap(py::module_& module);
void bind_groups(py::module_& module);
void bind_points(py::module_& module);
void bind_smoothing(py::module_& module);
void bind_lists(py::module_& module);
void bind_risks(py::module_& module);
void bind_features(py::module_& module);
void bind_curves(py::module_& module);

}  // namespace rankroc::bindings
