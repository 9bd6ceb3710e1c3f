#pragma once

#include "bindings/bindings.hpp"

namespace rankroc::bindings {

void bind_pooled_squares(py::module_& module);

}  // namespace rankroc::bindings
