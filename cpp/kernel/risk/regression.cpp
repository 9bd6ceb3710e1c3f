#include "kernel/risk/regression.hpp"

#include <bit>
#include <cstring>
#include <optional>

#include "kernel/risk/logistic.hpp"
#include "kernel/risk/separation.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Beyond this variance inflation factor, rounding would decide the coefficients.
constexpr double kMostInflation = 1e9;
// Up to this one, information in single precision still gives steps that are right to about 1e-3.
constexpr double kMostRoughInflation = 1000;
// With fewer terms, the information is too little of the work to be worth rounding.
constexpr std::size_t kFewestRoughTerms = 10;
// The error left in the log odds is about 1e-9.
constexpr double kSettled = 1e-5, kNearlySettled = 1e-2;
// Few fits need more passes than this, unless the classes are separated.
constexpr int kUsualPasses = 10;
// More would push the study being fitted out of the second cache.
constexpr std::size_t kMostFetchedBytes = 256 << 10;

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

// A column of numbers for each predictor.
template <class T>
class Covariates {
 public:
  Covariates(std::size_t count, std::size_t rows) : columns_(count) {
    constexpr std::size_t kLine = 64 / sizeof(T);
    // An odd number of cache lines, to spread over the cache's sets.
    const std::size_t pitch = ((rows + kLine - 1) / kLine | 1) * kLine;
    values_ = Buffer<T>(count * pitch);
    for (std::size_t k = 0; k < count; ++k) columns_[k] = values_.data() + k * pitch;
  }

  T* operator[](std::size_t k) const { return columns_[k]; }
  T* const* columns() const { return columns_.data(); }

 private:
  Buffer<T> values_;
  Buffer<T*> columns_;
};

// Whether the predictors are a matrix of doubles, with its rows end to end.
bool is_matrix(std::span<const Column> predictors) {
  for (std::size_t k = 0; k < predictors.size(); ++k) {
    const Column& column = predictors[k];
    if (column.type != Dtype::kFloat64 || column.swapped ||
        column.stride != std::ptrdiff_t(predictors.size() * sizeof(double)) ||
        column.data != predictors[0].data + k * sizeof(double))
      return false;
  }
  return !predictors.empty();
}

// A batch's next matrix mostly follows this one. Fetching memory that is not there does no harm.
Upcoming next_study(std::span<const Column> predictors, std::size_t rows) {
  const std::size_t bytes = rows * predictors.size() * sizeof(double);
  if (!is_matrix(predictors) || rows > kMaxLeaf || bytes > kMostFetchedBytes) return {};
  const auto end = reinterpret_cast<std::uintptr_t>(predictors[0].at(rows));
  return {end, end + bytes};
}

// Reads the predictors, less their centres, a few rows at a time.
class PredictorReader {
 public:
  PredictorReader(std::span<const Column> predictors, std::size_t rows, const double* centres)
      : predictors_(predictors),
        rows_(rows),
        centres_(centres),
        is_matrix_(is_matrix(predictors)) {}

  // Rows [first, first + n) go to the covariates from row `to` on.
  void read(std::size_t first, std::size_t n, const Covariates<double>& covariates,
            std::size_t to) const {
    const std::size_t count = predictors_.size();
    std::size_t done = 0;
    if (is_matrix_) {
      const std::size_t spare_rows = (7 + count - 1) / count, left = rows_ - first;
      done = std::min(n, left - std::min(left, spare_rows)) / 8 * 8;
      routines().centre_columns(predictors_[0].at(first), done, count, centres_,
                                covariates.columns(), to);
    }
    for (std::size_t k = 0; k < count && done < n; ++k)
      read_numbers(predictors_[k], first + done, n - done, centres_[k], covariates[k] + to + done);
  }

 private:
  std::span<const Column> predictors_;
  std::size_t rows_;
  const double* centres_;
  bool is_matrix_;
};

// A covariate is (predictor - centre) * scale, so that neither origin nor unit upsets the fit.
struct Standards {
  double *centres, *scales;
  double* magnitudes;  // The largest of each covariate.
};

// Returns false if a value is not finite.
bool standardise(const Worker& worker, std::span<const Column> predictors, std::size_t rows,
                 const Covariates<double>& covariates,
                 const std::optional<Covariates<float>>& rough, const Standards& standards) {
  const auto& [centres, scales, magnitudes] = standards;
  for (std::size_t k = 0; k < predictors.size(); ++k)
    centres[k] = central_value(predictors[k], rows), scales[k] = 1, magnitudes[k] = 0;
  const PredictorReader reader(predictors, rows, centres);
  const std::size_t step = rows_per_read(predictors.size());
  for (std::size_t first = 0; first < rows; first += step) {
    if (first && first % kMaxLeaf == 0) worker.check();
    const std::size_t n = std::min(step, rows - first);
    reader.read(first, n, covariates, first);
    for (std::size_t k = 0; k < predictors.size(); ++k) {
      const double most = routines().largest_magnitude(covariates[k] + first, n);
      if (!std::isfinite(most)) return false;
      magnitudes[k] = std::max(magnitudes[k], most);
      if (rough) routines().round_to_floats(covariates[k] + first, n, (*rough)[k] + first);
    }
  }
  for (std::size_t k = 0; k < predictors.size(); ++k) {
    if (magnitudes[k] == 0 || (0x1p-30 < magnitudes[k] && magnitudes[k] < 0x1p30)) continue;
    const double scale = scales[k] = std::ldexp(1, -std::max(std::ilogb(magnitudes[k]), -1000));
    magnitudes[k] *= scale;
    worker.in_order(rows, [&](std::size_t i) {
      covariates[k][i] *= scale;
      if (rough) (*rough)[k][i] = float(covariates[k][i]);
    });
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

// Climbs from the discriminant, for the usual number of passes at most. For a model with rough
// covariates, kCollinear means only that they are too coarse.
FitStatus fit_quickly(const Worker& worker, const LogisticModel& model, const double* magnitudes,
                      Counts counts, double* coefficients) {
  const bool is_rough = model.rough_covariates;
  LogisticFitter fitter(worker, model, magnitudes);
  fitter.start_at();
  if (fitter.is_inflated(is_rough ? kMostRoughInflation : kMostInflation))
    return FitStatus::kCollinear;
  discriminant(fitter, counts, coefficients);
  fitter.start_at({coefficients, model.terms});
  if (!fitter.climb({kUsualPasses, kSettled, kNearlySettled})) return FitStatus::kNotConverged;
  if (is_rough && fitter.is_inflated(kMostRoughInflation)) return FitStatus::kCollinear;
  std::ranges::copy(fitter.coefficients(), coefficients);
  return FitStatus::kConverged;
}

FitStatus fit(const Worker& worker, LogisticModel model, const double* magnitudes, Counts counts,
              double* coefficients) {
  if (!counts.of[kNegative] || !counts.of[kPositive]) return FitStatus::kSeparated;
  FitStatus status = fit_quickly(worker, model, magnitudes, counts, coefficients);
  const bool was_rough = std::exchange(model.rough_covariates, nullptr);
  if (was_rough && status == FitStatus::kCollinear)
    status = fit_quickly(worker, model, magnitudes, counts, coefficients);
  if (status != FitStatus::kNotConverged) return status;
  if (is_separated(worker, model)) return FitStatus::kSeparated;
  LogisticFitter fitter(worker, model, magnitudes);
  fitter.start_at();
  if (!fitter.climb({200, kSettled, 0})) return FitStatus::kNotConverged;
  std::ranges::copy(fitter.coefficients(), coefficients);
  return FitStatus::kConverged;
}

FitStatus fit_standardised(const Worker& worker, const Subjects& subjects,
                           std::span<const Column> predictors, double* coefficients) {
  const std::size_t rows = subjects.size(), count = predictors.size();
  if (subjects.used() < rows) return FitStatus::kMissingLabel;
  const Covariates<double> covariates(count, rows);
  const Buffer<double> memory(3 * count);
  const Standards standards{&memory[0], &memory[count], &memory[2 * count]};
  std::optional<Covariates<float>> rough;
  if (count + 1 >= kFewestRoughTerms) rough.emplace(count, rows);
  if (!standardise(worker, predictors, rows, covariates, rough, standards))
    return FitStatus::kNotFinite;
  LogisticModel model{subjects.classes.data(), rows, count + 1, covariates.columns(), nullptr};
  if (rough) model.rough_covariates = rough->columns();
  Upcoming upcoming = next_study(predictors, rows);
  if (upcoming.end) model.upcoming = &upcoming;
  const FitStatus status = fit(worker, model, standards.magnitudes, subjects.counts, coefficients);
  if (status != FitStatus::kConverged) return status;
  for (std::size_t k = 0; k < predictors.size(); ++k) {
    coefficients[k + 1] *= standards.scales[k];
    coefficients[0] -= coefficients[k + 1] * standards.centres[k];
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
  const Covariates<double> covariates(predictors.size(), std::min(rows, step));
  const Buffer<double> zeros(predictors.size());
  std::fill_n(zeros.data(), zeros.size(), 0);
  const PredictorReader reader(predictors, rows, zeros.data());
  alignas(64) double block[kBlockRows];
  for (std::size_t first = 0; first < rows; first += step) {
    if (first && first % kMaxLeaf == 0) worker.check();
    const std::size_t n = std::min(step, rows - first);
    reader.read(first, n, covariates, 0);
    for (std::size_t k = 0; k < predictors.size(); ++k) {
      if (!std::isfinite(routines().largest_magnitude(covariates[k], n))) return false;
    }
    routines().logistic_risks({nullptr, n, predictors.size() + 1, covariates.columns(), nullptr},
                              coefficients, block);
    std::copy_n(block, n, risks + first);
  }
  return true;
}

}  // namespace rankroc
