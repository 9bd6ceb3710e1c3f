#pragma once

#include "bindings/bindings.hpp"

namespace rankroc::bindings {

void bind_concordance_bootstrap(py::module_& module);

}  // namespace rankroc::bindings
