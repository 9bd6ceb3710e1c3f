// Columns of text as codes.
#pragma once

#include "bindings/bindings.hpp"

namespace rankroc::bindings {

void bind_texts(py::module_& module);

}  // namespace rankroc::bindings
