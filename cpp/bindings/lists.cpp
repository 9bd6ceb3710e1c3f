// Lists of plain numbers as arrays, several times faster than numpy makes them.
#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

// `convert` writes one item, and returns whether it could.
template <class T, class Convert>
py::object filled(PyObject* sequence, Convert convert) {
  const py::ssize_t size = PySequence_Fast_GET_SIZE(sequence);
  py::array_t<T> array(size);
  T* out = array.mutable_data();
  constexpr py::ssize_t kBlock = 1 << 20;
  for (py::ssize_t first = 0; first < size; first += kBlock) {
    if (first && PyErr_CheckSignals() != 0) throw py::error_already_set();
    // A signal handler, or a finaliser during the allocation, may have changed the list.
    if (PySequence_Fast_GET_SIZE(sequence) != size) return py::none();
    PyObject** items = PySequence_Fast_ITEMS(sequence);
    for (py::ssize_t i = first; i < std::min(size, first + kBlock); ++i) {
      if (!convert(items[i], out[i])) return py::none();
    }
  }
  return array;
}

// A list or tuple of only floats, only integers or only bools as an array. Anything else is None.
py::object plain_list(py::object given) {
  if (!PyList_CheckExact(given.ptr()) && !PyTuple_CheckExact(given.ptr())) return py::none();
#ifdef Py_GIL_DISABLED
  given = py::tuple(given);  // Another thread could resize a list.
#endif
  PyObject* sequence = given.ptr();
  if (PySequence_Fast_GET_SIZE(sequence) == 0) return py::none();
  PyObject* first = PySequence_Fast_GET_ITEM(sequence, 0);
  if (PyFloat_Check(first)) {
    return filled<double>(sequence, [](PyObject* item, double& value) {
      return PyFloat_Check(item) && (value = PyFloat_AS_DOUBLE(item), true);
    });
  }
  if (PyBool_Check(first)) {
    return filled<bool>(sequence, [](PyObject* item, bool& value) {
      return (value = item == Py_True) | (item == Py_False);
    });
  }
  if (!PyLong_CheckExact(first)) return py::none();
  return filled<std::int64_t>(sequence, [](PyObject* item, std::int64_t& value) {
    int overflow = 1;
    if (PyLong_CheckExact(item)) value = PyLong_AsLongLongAndOverflow(item, &overflow);
    return !overflow;
  });
}

}  // namespace

void bind_lists(py::module_& module) { module.def("plain_list", &plain_list); }

}  // namespace rankroc::bindings
