// Bare statistics.
#include <cmath>

#include "bindings/bindings.hpp"
#include "kernel/order/plain_auc.hpp"

namespace rankroc::bindings {
namespace {

py::tuple measure(const py::tuple& sample, const Execution& execution, const Statistic& statistic) {
  const Input input = read_sample(sample);
  const Fields fields(input, 1);
  const auto run = [&](const Worker& worker, const Vector& vector) {
    fields.set(
        vector.index, 0,
        vector.usable ? evaluate(worker, statistic, vector.subjects, vector.scores[0]) : NAN);
  };
  const bool bare = statistic.is<Auc>();
  const Analysis analysis{.run = std::ref(run),
                          .aucs = bare ? fields.first_field() : nullptr,
                          .takes_light_weights = bare};
  return fields.result(execute(execution, input.batch, analysis));
}

// Subclasses, such as masked arrays, need the Python layer.
std::optional<Column> plain_vector(PyObject* object, std::size_t& rows) {
  if (Py_TYPE(object) != py::detail::npy_api::get().PyArray_Type_) return {};
  const auto array = py::reinterpret_borrow<py::array>(object);
  if (array.ndim() != 1 || (rows && rows != std::size_t(array.shape()[0]))) return {};
  rows = std::size_t(array.shape()[0]);
  return rows > 0 && rows <= kMaxRows ? last_axis(array) : std::nullopt;
}

// These two use CPython's own calling convention: pybind11's costs as much as a small AUC.

PyObject* plain_rows(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  std::size_t rows = 0;
  for (Py_ssize_t k = 0; k < count; ++k) {
    if (!plain_vector(arguments[k], rows)) return PyLong_FromLong(0);
  }
  return PyLong_FromSize_t(rows);
}

// Interned, as are the same words in Python source, so that identity is enough.
PyObject *higher, *lower, *refuse;

// small_auc(labels, scores, direction, nan_policy, weights, *unset): the AUC of one short, clean
// vector under default options. Anything else gives None.
PyObject* small_auc(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  if (count < 5 || (arguments[2] != higher && arguments[2] != lower) || arguments[3] != refuse ||
      std::count(arguments + 5, arguments + count, Py_None) != count - 5) {
    Py_RETURN_NONE;
  }
  std::size_t rows = 0;
  const auto labels = plain_vector(arguments[0], rows);
  const auto scores = plain_vector(arguments[1], rows);
  if (!labels || !scores || rows > kMaxLeaf) Py_RETURN_NONE;
  const bool weighted = arguments[4] != Py_None;
  const Column weights = weighted ? plain_vector(arguments[4], rows).value_or(Column{}) : Column{};
  if (weighted && !weights) Py_RETURN_NONE;
  // Widening a float32 is the only step of an unweighted AUC that flushing can spoil.
  std::optional<KeepSubnormals> exact;
  if (weighted || scores->type == Dtype::kFloat32 || labels->type == Dtype::kFloat32)
    exact.emplace();
  try {
    const Subjects subjects =
        read_subjects({}, rows, LabelRule(labels->type, {}), {*labels, weights});
    if (subjects.missing || !subjects.has_both_classes()) Py_RETURN_NONE;
    return PyFloat_FromDouble(evaluate({}, {}, subjects, {*scores, arguments[2] == higher}));
  } catch (const std::exception&) {
    Py_RETURN_NONE;  // The general path meets the same fault, and reports it.
  }
}

template <auto Function>
PyMethodDef fast_call(const char* name) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(Function)),
          METH_FASTCALL, nullptr};
}

}  // namespace

void bind_measures(py::module_& module) {
  module.def("measure", &measure);
  module.attr("PLAIN_AUC_ADDRESS") = reinterpret_cast<std::uintptr_t>(&rankroc_plain_auc);
  py::detail::npy_api::get();  // Imports numpy now, where a failure can be reported.
  higher = PyUnicode_InternFromString("higher");
  lower = PyUnicode_InternFromString("lower");
  refuse = PyUnicode_InternFromString("raise");
  static PyMethodDef methods[] = {
      fast_call<plain_rows>("plain_rows"), fast_call<small_auc>("small_auc"), {}};
  if (PyModule_AddFunctions(module.ptr(), methods) != 0) throw py::error_already_set();
}

}  // namespace rankroc::bindings
