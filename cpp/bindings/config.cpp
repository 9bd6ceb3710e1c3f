// Instruction sets, limits and errors.
#include "bindings/bindings.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc::bindings {

void bind_config(py::module_& module) {
  module.attr("MAX_ROWS") = kMaxRows;
  module.attr("VERSION") = RANKROC_VERSION;
  module.attr("COMPILER") = RANKROC_COMPILER;
  module.def("instruction_set", [] { return routines().name; });
  // For the Python layer's own conversions and comparisons of scores.
  struct Context {
    std::optional<KeepSubnormals> scope;
  };
  // pybind11's own metaclass has no name that the stub could give.
  const py::metaclass plain(reinterpret_cast<PyObject*>(&PyType_Type));
  py::class_<Context>(module, "KeepSubnormals", plain)
      .def(py::init())
      .def("__enter__", [](Context& context) { context.scope.emplace(); })
      .def("__exit__", [](Context& context, const py::args&) { context.scope.reset(); });
  module.def("cap_instruction_set", &cap_instruction_set);
  module.def("supported_instruction_sets", [] {
    py::list names;
    for (const Routines* supported : supported_routines()) names.append(supported->name);
    return names;
  });
  py::register_exception<BadInput>(module, "BadInputError");
}

}  // namespace rankroc::bindings
