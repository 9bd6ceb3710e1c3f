// What the binding files share.
#pragma once

#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <bit>
#include <optional>

#include "kernel/batch/batch.hpp"
#include "kernel/curve/statistics.hpp"
#include "kernel/design/units.hpp"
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
BatchArgument read_argument(py::handle object, const Input& input);

using Doubles = py::array_t<double, py::array::c_style>;
using Rows = py::array_t<Row, py::array::c_style>;

// A copy of codes that are all below `bound`, so that no later edit can undo the check.
Buffer<Row> checked_codes(const Rows& codes, std::size_t bound);

// Units that own their strata.
struct CheckedUnits {
  CheckedUnits(std::size_t count, const std::optional<Rows>& given_strata);

  Buffer<Row> strata;
  Units units;
};

constexpr bool is_rate(double value) { return 0 <= value && value <= 1; }

// Team in rankroc._kernel.execution: (threads, progress). `progress` is None, or is called with
// the share of the work that is done.
using Execution = py::tuple;

// Runs `work` on a team, without the GIL unless it is brief, and stops it on Ctrl-C.
void execute(const Execution& execution, double cost, double units,
             const std::function<void(const Worker&)>& work);

// Runs an analysis over a batch. Returns how many vectors lack a class. Every function of the
// module that takes a sample returns the pair (its result, that number).
std::size_t execute(const Execution& execution, const Batch& batch, const Analysis& analysis);

// The names of a tuple's fields, in order.
using FieldNames = std::vector<const char*>;

// The three sizes that Fields::set() writes first, and then `rest`.
FieldNames sizes_and(const FieldNames& rest);

// Enters them in `_core.FIELDS`, under the name of the Python class that must have the same.
void export_fields(py::module_& module, const char* python_class, const FieldNames& names);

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

  // Floats for one vector, and arrays for a batch.
  py::object values() const;
  py::tuple result(std::size_t one_class) const { return py::make_tuple(values(), one_class); }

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

// For bound classes: pybind11's own metaclass has no name that the stub could give.
inline py::metaclass plain_metaclass() {
  return py::metaclass(reinterpret_cast<PyObject*>(&PyType_Type));
}

void bind_config(py::module_& module);
void bind_records(py::module_& module);
void bind_scalars(py::module_& module);
void bind_sample(py::module_& module);
void bind_options(py::module_& module);
void bind_measures(py::module_& module);
void bind_delong(py::module_& module);
void bind_bootstrap(py::module_& module);
void bind_generators(py::module_& module);
void bind_groups(py::module_& module);
void bind_points(py::module_& module);
void bind_smoothing(py::module_& module);
void bind_lists(py::module_& module);
void bind_risks(py::module_& module);
void bind_regression(py::module_& module);
void bind_features(py::module_& module);
void bind_curves(py::module_& module);

}  // namespace rankroc::bindings
