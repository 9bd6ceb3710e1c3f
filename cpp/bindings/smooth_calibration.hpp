#pragma once

#include "bindings/bindings.hpp"

namespace rankroc::bindings {

void bind_smooth_calibration(py::module_& module);

}  // namespace rankroc::bindings
