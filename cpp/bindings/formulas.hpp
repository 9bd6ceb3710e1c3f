#pragma once

#include "bindings/bindings.hpp"

namespace rankroc::bindings {

using Converted = py::array_t<double, py::array::c_style | py::array::forcecast>;

void bind_formulas(py::module_& module);
void bind_performance(py::module_& module);

}  // namespace rankroc::bindings
