#pragma once

#include "bindings/bindings.hpp"

namespace rankroc::bindings {

void bind_inbox(py::module_& module);
void bind_streams(py::module_& module);

}  // namespace rankroc::bindings
