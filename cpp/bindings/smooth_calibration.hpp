#pragma once

#include "bindings/bindings.hpp"
#include "kernel/risk/smooth_calibration.hpp"

namespace rankroc::bindings {

// The fields of SplineFit, each with the batch's axes first. One vector's numbers are floats.
py::tuple spline_fit_fields(const Input& input, const Buffer<SmoothCalibration>& curves);

void bind_smooth_calibration(py::module_& module);

}  // namespace rankroc::bindings
