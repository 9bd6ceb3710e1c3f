// Lists of plain numbers as arrays, several times faster than numpy makes them.
#include <span>
#include <utility>

#include "bindings/bindings.hpp"

namespace rankroc::bindings {
namespace {

bool is_sequence(py::handle item) {
  return PyList_CheckExact(item.ptr()) || PyTuple_CheckExact(item.ptr());
}

// A reference to a list or tuple whose items stay put while this thread runs no Python.
py::object held(py::handle sequence) {
#ifdef Py_GIL_DISABLED
  return py::tuple(py::reinterpret_borrow<py::object>(sequence));  // Another could resize a list.
#else
  return py::reinterpret_borrow<py::object>(sequence);
#endif
}

// `convert` writes one item, and returns whether it could.
template <class T, class Convert>
bool fill(py::handle sequence, std::span<const py::ssize_t> shape, T*& out,
          py::ssize_t& until_check, Convert convert) {
  constexpr py::ssize_t kBlock = 1 << 16;
  const py::ssize_t size = shape[0], step = shape.size() > 1 ? 1 : kBlock;
  for (py::ssize_t first = 0; first < size; first += step) {
    if (until_check <= 0 && (until_check = 16 * kBlock, PyErr_CheckSignals() != 0))
      throw py::error_already_set();
    // A signal handler, or a finaliser during an allocation, may have changed the list.
    if (PySequence_Fast_GET_SIZE(sequence.ptr()) != size) return false;
    PyObject** items = PySequence_Fast_ITEMS(sequence.ptr()) + first;
    if (shape.size() > 1) {
      if (!is_sequence(*items) || !fill(held(*items), shape.subspan(1), out, until_check, convert))
        return false;
      continue;
    }
    const py::ssize_t count = std::min(step, size - first);
    T* __restrict values = std::exchange(out, out + count);
    for (py::ssize_t i = 0; i < count; ++i) {
      if (!convert(items[i], values[i])) return false;
    }
    until_check -= count;
  }
  return true;
}

template <class T, class Convert>
py::object filled(py::handle sequence, const std::vector<py::ssize_t>& shape, Convert convert) {
  py::array_t<T> array(shape);
  T* out = array.mutable_data();
  py::ssize_t until_check = 1 << 20;
  if (!fill(sequence, shape, out, until_check, convert)) return py::none();
  return array;
}

// A list or tuple of only floats, only integers or only bools as an array, and likewise a list of
// such rows of one length. Anything else is None.
py::object plain_list(py::handle given) {
  if (!is_sequence(given)) return py::none();
  const py::object sequence = held(given);
  std::vector<py::ssize_t> shape{PySequence_Fast_GET_SIZE(sequence.ptr())};
  if (shape[0] == 0) return py::none();
  py::object row;
  PyObject* first = PySequence_Fast_GET_ITEM(sequence.ptr(), 0);
  if (is_sequence(first)) {
    row = held(first);
    shape.push_back(PySequence_Fast_GET_SIZE(row.ptr()));
    // Ragged rows are found out before their first asks for more memory than they all need.
    for (py::ssize_t i = 0; i < std::min(shape[0], PySequence_Fast_GET_SIZE(sequence.ptr())); ++i) {
      PyObject* other = PySequence_Fast_GET_ITEM(sequence.ptr(), i);
      if (!is_sequence(other) || PySequence_Fast_GET_SIZE(other) != shape[1]) return py::none();
    }
    if (shape[1] == 0) return py::none();
    first = PySequence_Fast_GET_ITEM(row.ptr(), 0);
  }
  if (PyFloat_Check(first)) {
    return filled<double>(sequence, shape, [](PyObject* item, double& value) {
      return PyFloat_Check(item) && (value = PyFloat_AS_DOUBLE(item), true);
    });
  }
  if (PyBool_Check(first)) {
    return filled<bool>(sequence, shape, [](PyObject* item, bool& value) {
      return (value = item == Py_True) | (item == Py_False);
    });
  }
  if (!PyLong_CheckExact(first)) return py::none();
  return filled<std::int64_t>(sequence, shape, [](PyObject* item, std::int64_t& value) {
    int overflow = 1;
    if (PyLong_CheckExact(item)) value = PyLong_AsLongLongAndOverflow(item, &overflow);
    return !overflow;
  });
}

}  // namespace

void bind_lists(py::module_& module) { module.def("plain_list", &plain_list); }

}  // namespace rankroc::bindings
