#pragma once

#include "bindings/bindings.hpp"

namespace rankroc::bindings {

void bind_horizons(py::module_& module);

}  // namespace rankroc::bindings
