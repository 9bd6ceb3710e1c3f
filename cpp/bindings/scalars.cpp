// Arithmetic on Python floats that hands anything else to numpy. The formulas of an interval serve
// one vector and a batch alike, and a small call goes through dozens of these steps.
#include <cmath>

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

// Each step is given N floats, and returns a float. `self` is the numpy function for other cases.
template <Py_ssize_t N, double (*Step)(const double*)>
PyObject* on_floats(PyObject* self, PyObject* const* arguments, Py_ssize_t n) {
  double values[N];
  for (Py_ssize_t k = 0; k < N; ++k) {
    if (n != N || !PyFloat_CheckExact(arguments[k]))
      return PyObject_Vectorcall(self, arguments, std::size_t(n), nullptr);
    values[k] = PyFloat_AS_DOUBLE(arguments[k]);
  }
  return PyFloat_FromDouble(Step(values));
}

double root(const double* x) { return std::sqrt(x[0]); }
double lesser(const double* x) { return x[1] < x[0] || std::isnan(x[1]) ? x[1] : x[0]; }
double greater(const double* x) { return x[1] > x[0] || std::isnan(x[1]) ? x[1] : x[0]; }
double clip(const double* x) { return x[0] < x[1] ? x[1] : x[0] > x[2] ? x[2] : x[0]; }

PyObject* where(PyObject* self, PyObject* const* arguments, Py_ssize_t n) {
  if (n == 3 && PyBool_Check(arguments[0]))
    return Py_NewRef(arguments[arguments[0] == Py_True ? 1 : 2]);
  return PyObject_Vectorcall(self, arguments, std::size_t(n), nullptr);
}

PyObject* counts(PyObject* self, PyObject* const* arguments, Py_ssize_t n) {
  if (n == 1 && PyFloat_CheckExact(arguments[0]))
    return PyLong_FromDouble(PyFloat_AS_DOUBLE(arguments[0]));
  return PyObject_Vectorcall(self, arguments, std::size_t(n), nullptr);
}

template <auto Function>
void define(py::module_& module, const char* name, const char* in_numpy) {
  static PyMethodDef method{name,
                            reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(Function)),
                            METH_FASTCALL, nullptr};
  // Bound to a bare class, such as int64, the function would pass for a class method.
  const py::object fallback =
      py::module_::import("functools").attr("partial")(py::module_::import("numpy").attr(in_numpy));
  PyObject* function = PyCFunction_New(&method, fallback.ptr());
  if (!function) throw py::error_already_set();
  module.attr(name) = py::reinterpret_steal<py::object>(function);
}

}  // namespace

void bind_scalars(py::module_& module) {
  define<where>(module, "where", "where");
  define<counts>(module, "counts", "int64");
  define<on_floats<1, root>>(module, "sqrt", "sqrt");
  define<on_floats<2, lesser>>(module, "lesser", "minimum");
  define<on_floats<2, greater>>(module, "greater", "maximum");
  define<on_floats<3, clip>>(module, "clip", "clip");
}

}  // namespace rankroc::bindings
