// Instruction sets, limits and errors.
#include "bindings/bindings.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc::bindings {
namespace {

// BadInput becomes a BadInputError with a `cause`, for which Python finds better words. Where the
// input was checked before, nothing catches it, and its own message holds.
void bind_errors(py::module_& module) {
  py::native_enum<BadInput::Cause>(module, "Cause", "enum.IntEnum")
      .value("MISSING", BadInput::kMissing)
      .value("LABELS", BadInput::kLabels)
      .value("WEIGHTS", BadInput::kWeights)
      .value("PROBABILITIES", BadInput::kProbabilities)
      .finalize();
  static const py::handle type =
      py::exception<BadInput>(module, "BadInputError", PyExc_ValueError).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const BadInput& error) {
      const py::object raised =
          type("the input changed during the call; do not edit it from another thread");
      raised.attr("cause") = error.cause;
      py::set_error(type, raised);
    }
  });
}

}  // namespace

void bind_config(py::module_& module) {
  module.attr("MAX_ROWS") = kMaxRows;
  module.attr("VERSION") = RANKROC_VERSION;
  module.attr("COMPILER") = RANKROC_COMPILER;
  module.def("instruction_set", [] { return routines().name; });
  // For the Python layer's own conversions and comparisons of scores.
  struct Context {
    std::optional<KeepSubnormals> scope;
  };
  py::class_<Context>(module, "KeepSubnormals", plain_metaclass())
      .def(py::init())
      .def("__enter__", [](Context& context) { context.scope.emplace(); })
      .def("__exit__", [](Context& context, const py::args&) { context.scope.reset(); });
  module.def("cap_instruction_set", &cap_instruction_set);
  module.def("supported_instruction_sets", [] {
    py::list names;
    for (const Routines* supported : supported_routines()) names.append(supported->name);
    return names;
  });
  bind_errors(module);
}

}  // namespace rankroc::bindings
