// The inbox of a stream, which reads numpy arrays and torch tensors where they lie.
#include "kernel/input/inbox.hpp"

#include "bindings/streams.hpp"

namespace rankroc::bindings {
namespace {

// The layout of two structures in major version 1 of DLPack's C interface. Through it a tensor is
// read in a twentieth of the time that its numpy() takes.
struct DlpackTensor {
  void* data;
  std::int32_t device_type, device_id, ndim;
  std::uint8_t code, bits;
  std::uint16_t lanes;
  std::int64_t *shape, *strides;
  std::uint64_t byte_offset;
};
struct DlpackExchange {
  std::uint32_t major, minor;
  void *earlier_version, *allocate, *export_owned, *import_owned;
  int (*view)(void* object, DlpackTensor* tensor);  // May be null.
};
enum DlpackCode { kInt = 0, kUInt = 1, kFloat = 2, kBrainFloat = 4, kBool = 6 };
constexpr int kCpu = 1;

PyObject *exchange_name, *is_negated_name;

struct Argument {
  Tensor tensor;
  std::size_t rows;
};

std::optional<Argument> of_numpy(const py::array& array) {
  if (array.ndim() != 1 && (array.ndim() != 2 || array.shape(1) != 1)) return {};
  auto column = last_axis(array);
  if (!column) return {};
  column->stride = array.strides(0);
  return Argument{{*column}, std::size_t(array.shape(0))};
}

std::optional<Dtype> type_of(const DlpackTensor& tensor) {
  if (tensor.lanes != 1 || tensor.bits < 8 || tensor.bits > 64 || !std::has_single_bit(tensor.bits))
    return {};
  const int order = std::countr_zero(tensor.bits) - 3;
  if (tensor.code == kInt) return Dtype(int(Dtype::kInt8) + order);
  if (tensor.code == kUInt) return Dtype(int(Dtype::kUInt8) + order);
  if (tensor.code == kFloat && order > 0) return Dtype(int(Dtype::kFloat16) + order - 1);
  if (tensor.code == kBrainFloat && order == 1) return Dtype::kUInt16;
  if (tensor.code == kBool && order == 0) return Dtype::kBool;
  return {};
}

// Only torch.Tensor itself: a subclass may mean something else by its memory.
std::optional<Argument> of_torch(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  if (std::strcmp(type->tp_name, "Tensor") != 0 || !type->tp_base ||
      std::strcmp(type->tp_base->tp_name, "torch._C.TensorBase") != 0) {
    return {};
  }
  const py::object capsule =
      py::getattr(reinterpret_cast<PyObject*>(type), exchange_name, py::none());
  if (!PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api")) return {};
  const auto* exchange = static_cast<const DlpackExchange*>(
      PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  if (exchange->major != 1 || !exchange->view) return {};
  // torch may keep a negation as a flag, which DLPack does not carry.
  if (py::handle(object).attr(is_negated_name)().ptr() != Py_False) return {};
  DlpackTensor view;
  if (exchange->view(object, &view) != 0) {
    PyErr_Clear();  // The general path meets the same fault, and reports it.
    return {};
  }
  const auto dtype = type_of(view);
  const bool column = view.ndim == 1 || (view.ndim == 2 && view.shape[1] == 1);
  if (view.device_type != kCpu || !view.data || !view.strides || !column || !dtype) return {};
  const Column values{static_cast<const char*>(view.data) + view.byte_offset,
                      std::ptrdiff_t(view.strides[0] * view.bits / 8), *dtype};
  return Argument{{values, view.code == kBrainFloat}, std::size_t(view.shape[0])};
}

std::optional<Argument> vector_of(py::handle object) {
  if (Py_TYPE(object.ptr()) != py::detail::npy_api::get().PyArray_Type_)
    return of_torch(object.ptr());
  return of_numpy(py::reinterpret_borrow<py::array>(object));
}

bool add(Inbox& inbox, py::handle y_true, py::handle y_score) {
  const auto labels = vector_of(y_true);
  const auto scores = labels ? vector_of(y_score) : std::nullopt;
  if (!scores || scores->rows != labels->rows) return false;
  const KeepSubnormals exact;
  return inbox.add(labels->tensor, scores->tensor, scores->rows);
}

// None if it is empty.
py::object rows(const Inbox& inbox) {
  static constexpr const char* kCodes[] = {"?",  "i1", "i2", "i4", "i8", "u1",
                                           "u2", "u4", "u8", "f2", "f4", "f8"};
  const Inbox::Content content = inbox.content();
  if (!content.rows) return py::none();
  py::array_t<bool> positive(py::ssize_t(content.rows));
  py::array scores(py::dtype(kCodes[int(content.type)]), py::ssize_t(content.rows));
  inbox.copy(content, reinterpret_cast<Class*>(positive.mutable_data()),
             static_cast<char*>(scores.mutable_data()));
  return py::make_tuple(positive, scores, content.positives, content.brain);
}

}  // namespace

void bind_inbox(py::module_& module) {
  exchange_name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  is_negated_name = PyUnicode_InternFromString("is_neg");
  py::class_<Inbox>(module, "Inbox", plain_metaclass(), py::is_final())
      .def("add", &add)
      .def("close", &Inbox::close)
      .def("rows", &rows);
  module.def("inbox", [] { return std::make_unique<Inbox>(); });
}

}  // namespace rankroc::bindings
