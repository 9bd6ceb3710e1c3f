// Named tuples that are made, read and copied without Python code. A small call makes a dozen of
// them, and their own constructor would take longer than its counting.
#include "bindings/bindings.hpp"

// After Python.h, which the header above includes.
#include <structmember.h>

namespace rankroc::bindings {
namespace {

PyObject *fields_name = nullptr, *defaults_name = nullptr;

PyObject* construct_slowly(PyObject* type, PyObject* const* values, Py_ssize_t n, PyObject* names) {
  const Py_ssize_t named = names ? PyTuple_GET_SIZE(names) : 0;
  PyObject *arguments = PyTuple_New(n), *keywords = PyDict_New();
  bool complete = arguments && keywords;
  for (Py_ssize_t k = 0; complete && k < n; ++k)
    PyTuple_SET_ITEM(arguments, k, Py_NewRef(values[k]));
  for (Py_ssize_t k = 0; complete && k < named; ++k) {
    complete = PyDict_SetItem(keywords, PyTuple_GET_ITEM(names, k), values[n + k]) == 0;
  }
  PyObject* record = complete ? PyType_Type.tp_call(type, arguments, keywords) : nullptr;
  Py_XDECREF(arguments);
  Py_XDECREF(keywords);
  return record;
}

// Calls with keywords, and wrong ones, go to the class's own constructor.
PyObject* construct(PyObject* type, PyObject* const* values, std::size_t flags, PyObject* names) {
  auto* kind = reinterpret_cast<PyTypeObject*>(type);
  PyObject* fields = PyDict_GetItem(kind->tp_dict, fields_name);
  const Py_ssize_t n = PyVectorcall_NARGS(flags), size = PyTuple_GET_SIZE(fields);
  PyObject* defaults = n < size ? PyDict_GetItem(kind->tp_dict, defaults_name) : nullptr;
  if (names || n > size || (defaults && size - n > PyDict_Size(defaults))) {
    return construct_slowly(type, values, n, names);
  }
  PyObject* record = kind->tp_alloc(kind, size);
  for (Py_ssize_t k = 0; record && k < size; ++k) {
    PyObject* value = k < n ? values[k] : PyDict_GetItem(defaults, PyTuple_GET_ITEM(fields, k));
    PyTuple_SET_ITEM(record, k, Py_NewRef(value));
  }
  return record;
}

// A name in the source is the very object that `fields` holds, so text is seldom compared.
Py_ssize_t place_of(PyObject* fields, PyObject* name) {
  for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(fields); ++k) {
    if (PyTuple_GET_ITEM(fields, k) == name) return k;
  }
  const Py_ssize_t place = PySequence_Index(fields, name);
  if (place < 0) PyErr_Format(PyExc_ValueError, "Got unexpected field name: %R", name);
  return place;
}

// The method _replace.
PyObject* replace(PyObject* self, PyObject* const* values, Py_ssize_t n, PyObject* names) {
  if (n) return PyErr_Format(PyExc_TypeError, "_replace() takes only keywords");
  PyObject* fields = PyObject_GetAttr(self, fields_name);
  if (!fields) return nullptr;
  const Py_ssize_t size = PyTuple_GET_SIZE(self);
  PyObject* record = Py_TYPE(self)->tp_alloc(Py_TYPE(self), size);
  for (Py_ssize_t k = 0; record && k < size; ++k)
    PyTuple_SET_ITEM(record, k, Py_NewRef(PyTuple_GET_ITEM(self, k)));
  for (Py_ssize_t k = 0; record && names && k < PyTuple_GET_SIZE(names); ++k) {
    const Py_ssize_t place = place_of(fields, PyTuple_GET_ITEM(names, k));
    if (place < 0 || PyTuple_SetItem(record, place, Py_NewRef(values[k])) < 0) Py_CLEAR(record);
  }
  Py_DECREF(fields);
  return record;
}

void add_replace(const py::type& type) {
  static PyMethodDef method{"_replace",
                            reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(replace)),
                            METH_FASTCALL | METH_KEYWORDS, nullptr};
  PyObject* descriptor = PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method);
  if (!descriptor) throw py::error_already_set();
  py::setattr(type, "_replace", py::reinterpret_steal<py::object>(descriptor));
}

// Makes each field a read-only slot, which the interpreter reads without a call.
void make_slots(const py::type& type) {
  std::size_t offset = offsetof(PyTupleObject, ob_item);
  for (const py::handle name : type.attr(fields_name)) {
    // A descriptor points to its definition, which is kept for good, as the class is.
    const char* text = PyUnicode_AsUTF8(name.ptr());
    if (!text) throw py::error_already_set();
    auto* member = new PyMemberDef{text, T_OBJECT_EX, Py_ssize_t(offset), READONLY, nullptr};
    PyObject* slot = PyDescr_NewMember(reinterpret_cast<PyTypeObject*>(type.ptr()), member);
    if (!slot) throw py::error_already_set();
    py::setattr(type, name, py::reinterpret_steal<py::object>(slot));
    offset += sizeof(PyObject*);
  }
}

py::type record(const py::type& type) {
  auto* kind = reinterpret_cast<PyTypeObject*>(type.ptr());
  if (kind->tp_base != &PyTuple_Type || !py::hasattr(type, "_field_defaults")) {
    throw py::type_error("expected a named tuple");
  }
  make_slots(type);
  add_replace(type);
  kind->tp_vectorcall = construct;
  return type;
}

// Copies nested tuples, and changes each other field that is of some kind and is not None.
py::object map_fields(py::handle given, py::handle kind, py::handle change) {
  if (!PyTuple_Check(given.ptr())) {
    if (given.is_none() || !py::isinstance(given, kind))
      return py::reinterpret_borrow<py::object>(given);
    PyObject* changed = PyObject_CallOneArg(change.ptr(), given.ptr());
    if (!changed) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(changed);
  }
  PyTypeObject* type = Py_TYPE(given.ptr());
  const Py_ssize_t size = PyTuple_GET_SIZE(given.ptr());
  const auto copy = py::reinterpret_steal<py::object>(
      type == &PyTuple_Type ? PyTuple_New(size) : type->tp_alloc(type, size));
  if (!copy) throw py::error_already_set();
  for (Py_ssize_t k = 0; k < size; ++k) {
    py::object field = map_fields(PyTuple_GET_ITEM(given.ptr(), k), kind, change);
    PyTuple_SET_ITEM(copy.ptr(), k, field.release().ptr());
  }
  return copy;
}

}  // namespace

void bind_records(py::module_& module) {
  fields_name = PyUnicode_InternFromString("_fields");
  defaults_name = PyUnicode_InternFromString("_field_defaults");
  module.def("record", &record);
  module.def("map_fields", &map_fields);
}

}  // namespace rankroc::bindings
