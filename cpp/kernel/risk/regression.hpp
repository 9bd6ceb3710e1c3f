// A logistic regression on a study's own predictors, with the reason if it has no fit.
#pragma once

#include <span>

#include "kernel/input/subjects.hpp"

namespace rankroc {

enum class FitStatus : std::uint8_t {
  kConverged,
  kSeparated,
  kCollinear,
  kNotConverged,
  kMissingLabel,
  kNotFinite
};

// Writes the intercept and then each predictor's coefficient, or NaN unless it converges.
FitStatus regress(const Worker& worker, const Subjects& subjects,
                  std::span<const Column> predictors, double* coefficients);

// Writes each row's risk. Returns false if a predictor is not finite.
bool predict_risks(const Worker& worker, std::size_t rows, std::span<const Column> predictors,
                   const double* coefficients, double* risks);

}  // namespace rankroc
