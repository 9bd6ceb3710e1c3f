#include "kernel/risk/regression.hpp"

#include <bit>
#include <cstring>

#include "kernel/risk/logistic.hpp"
#include "kernel/risk/separation.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Beyond this variance inflation factor, rounding would decide the coefficients.
constexpr double kMostInflation = 1e9;
// The error left in the log odds is about 1e-9.
constexpr double kSettled = 1e-5, kNearlySettled = 1e-2;
// Few fits need more passes than this, unless the classes are separated.
constexpr int kUsualPasses = 10;

// Up to kBlockRows values, less `centre`.
void read_numbers(const Column& column, std::size_t first, std::size_t n, double centre,
                  double* __restrict numbers) {
  if (column.type == Dtype::kFloat64 && !column.swapped) {
    const char* from = column.at(first);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < n; ++i, from += column.stride) {
      double value;
      std::memcpy(&value, from, sizeof value);
      numbers[i] = value - centre;
    }
    return;
  }
  alignas(64) Key keys[kBlockRows];
  read_keys(column, first, n, false, keys);
  keys_to_numbers(column.type, keys, n, numbers);
  for (std::size_t i = 0; i < n; ++i) numbers[i] -= centre;
}

// So many rows stay in the nearest cache while one predictor after another is read from them.
std::size_t rows_per_read(std::size_t predictors) {
  return std::bit_floor(std::clamp<std::size_t>(3072 / (predictors + 1), 32, kBlockRows));
}

// The median of three rows. Unlike the mean it ignores an outlier, and leaves whole numbers exact.
double central_value(const Column& column, std::size_t rows) {
  double x[3];
  for (std::size_t k = 0; k < 3; ++k) read_numbers(column, (2 * k + 1) * rows / 6, 1, 0, x + k);
  return std::max(std::min(x[0], x[1]), std::min(std::max(x[0], x[1]), x[2]));
}

// A column of doubles for each predictor.
class Covariates {
 public:
  Covariates(std::size_t count, std::size_t rows) : columns_(count) {
    const std::size_t pitch = ((rows + 7) / 8 | 1) * 8;  // Odd, to spread over the cache's sets.
    values_ = Buffer<double>(count * pitch);
    for (std::size_t k = 0; k < count; ++k) columns_[k] = values_.data() + k * pitch;
  }

  double* operator[](std::size_t k) const { return columns_[k]; }
  LogisticModel model(const Class* classes, std::size_t rows) const {
    return {classes, rows, columns_.size() + 1, columns_.data(), nullptr};
  }

 private:
  Buffer<double> values_;
  Buffer<double*> columns_;
};

// A covariate is (predictor - centre) * scale, so that neither origin nor unit upsets the fit.
struct Standard {
  double centre, magnitude, scale;
};

// Returns false if a value is not finite.
bool standardise(const Worker& worker, std::span<const Column> predictors, std::size_t rows,
                 const Covariates& covariates, Standard* standards) {
  for (std::size_t k = 0; k < predictors.size(); ++k)
    standards[k] = {central_value(predictors[k], rows), 0, 1};
  const std::size_t step = rows_per_read(predictors.size());
  for (std::size_t first = 0; first < rows; first += step) {
    if (first && first % kMaxLeaf == 0) worker.check();
    const std::size_t n = std::min(step, rows - first);
    for (std::size_t k = 0; k < predictors.size(); ++k) {
      read_numbers(predictors[k], first, n, standards[k].centre, covariates[k] + first);
      const double most = routines().largest_magnitude(covariates[k] + first, n);
      if (!std::isfinite(most)) return false;
      standards[k].magnitude = std::max(standards[k].magnitude, most);
    }
  }
  for (std::size_t k = 0; k < predictors.size(); ++k) {
    Standard& own = standards[k];
    if (own.magnitude == 0 || (0x1p-30 < own.magnitude && own.magnitude < 0x1p30)) continue;
    own.scale = std::ldexp(1, -std::max(std::ilogb(own.magnitude), -1000));
    worker.in_order(rows, [&](std::size_t i) { covariates[k][i] *= own.scale; });
  }
  return true;
}

// Fisher's linear discriminant, which is near the fit if the predictors are roughly normal. It is a
// multiple of the least-squares line, of which Newton's step from zero is four times.
void discriminant(const LogisticFitter& at_zero, Counts counts, double* coefficients) {
  const double n = double(total(counts)), share = counts.of[kPositive] / n;
  const double variance = share * (1 - share);
  const double unexplained = std::max((1 - at_zero.ascent() / n) / (4 * variance), 0.1);
  const double midpoint = share * unexplained + (1 - unexplained) / 2;
  const double gain = 1 / (variance * unexplained);
  std::ranges::transform(at_zero.step(), coefficients, [=](double x) { return gain * x / 4; });
  alignas(64) double shares[8] = {share, share, share, share, share, share, share, share};
  routines().logits(shares, 1, shares);
  coefficients[0] += shares[0] + gain * (0.5 - midpoint);
}

FitStatus fit(const Worker& worker, const LogisticModel& model, Counts counts,
              double* coefficients) {
  if (!counts.of[kNegative] || !counts.of[kPositive]) return FitStatus::kSeparated;
  LogisticFitter fitter(worker, model);
  fitter.start_at();
  if (fitter.is_inflated(kMostInflation)) return FitStatus::kCollinear;
  discriminant(fitter, counts, coefficients);
  fitter.start_at({coefficients, model.terms});
  if (!fitter.climb({kUsualPasses, kSettled, kNearlySettled})) {
    if (is_separated(worker, model)) return FitStatus::kSeparated;
    fitter.start_at();
    if (!fitter.climb({200, kSettled, 0})) return FitStatus::kNotConverged;
  }
  std::ranges::copy(fitter.coefficients(), coefficients);
  return FitStatus::kConverged;
}

FitStatus fit_standardised(const Worker& worker, const Subjects& subjects,
                           std::span<const Column> predictors, double* coefficients) {
  const std::size_t rows = subjects.size();
  if (subjects.used() < rows) return FitStatus::kMissingLabel;
  const Covariates covariates(predictors.size(), rows);
  const Buffer<Standard> standards(predictors.size());
  if (!standardise(worker, predictors, rows, covariates, standards.data()))
    return FitStatus::kNotFinite;
  const FitStatus status =
      fit(worker, covariates.model(subjects.classes.data(), rows), subjects.counts, coefficients);
  if (status != FitStatus::kConverged) return status;
  for (std::size_t k = 0; k < predictors.size(); ++k) {
    coefficients[k + 1] *= standards[k].scale;
    coefficients[0] -= coefficients[k + 1] * standards[k].centre;
  }
  return std::isfinite(coefficients[0]) ? status : FitStatus::kNotConverged;
}

}  // namespace

FitStatus regress(const Worker& worker, const Subjects& subjects,
                  std::span<const Column> predictors, double* coefficients) {
  const FitStatus status = fit_standardised(worker, subjects, predictors, coefficients);
  if (status != FitStatus::kConverged) std::fill_n(coefficients, predictors.size() + 1, NAN);
  return status;
}

bool predict_risks(const Worker& worker, std::size_t rows, std::span<const Column> predictors,
                   const double* coefficients, double* risks) {
  const std::size_t step = rows_per_read(predictors.size());
  const Covariates covariates(predictors.size(), std::min(rows, step));
  alignas(64) double block[kBlockRows];
  for (std::size_t first = 0; first < rows; first += step) {
    if (first && first % kMaxLeaf == 0) worker.check();
    const std::size_t n = std::min(step, rows - first);
    for (std::size_t k = 0; k < predictors.size(); ++k) {
      read_numbers(predictors[k], first, n, 0, covariates[k]);
      if (!std::isfinite(routines().largest_magnitude(covariates[k], n))) return false;
    }
    routines().logistic_risks(covariates.model(nullptr, n), coefficients, block);
    std::copy_n(block, n, risks + first);
  }
  return true;
}

}  // namespace rankroc
