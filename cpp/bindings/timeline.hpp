#pragma once

#include "bindings/bindings.hpp"
#include "kernel/survival/timeline.hpp"

namespace rankroc::bindings {

// Binds Timeline as a class, so that any function of the module may take a const Timeline&.
void bind_timeline(py::module_& module);

}  // namespace rankroc::bindings
