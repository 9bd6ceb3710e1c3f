// By Stiemke's lemma, the classes overlap if and only if positive weights on the rows make each
// term's total the same in both. The first phase of the simplex method looks for such weights.
#include "kernel/risk/separation.hpp"

#include <bit>
#include <cmath>

#include "kernel/infra/buffer.hpp"

namespace rankroc {
namespace {

constexpr double kRounding = 1e-11;

// A power of two near the geometric mean of the magnitudes that are not 0. Outliers hardly move it.
double typical_magnitude(const Worker& worker, const double* values, std::size_t n) {
  std::uint64_t exponents = 0, count = 0;
  worker.in_order(n, [&](std::size_t i) {
    const std::uint64_t exponent = std::bit_cast<std::uint64_t>(values[i]) >> 52 & 0x7ff;
    exponents += exponent;
    count += exponent != 0;
  });
  return count ? std::bit_cast<double>(exponents / count << 52) : 1;
}

// A line for each term's equation, then one for the sum of those that are still unmet. A line has
// an entry for each row, and then its right-hand side.
class Tableau {
 public:
  Tableau(const Worker& worker, const LogisticModel& model)
      : worker_(worker),
        rows_(model.rows),
        terms_(model.terms),
        cells_((terms_ + 1) * (rows_ + 1)) {
    double* scales = line(terms_);  // They bring each row's largest term to 1 or -1.
    worker.in_order(rows_, [&](std::size_t i) { line(0)[i] = scales[i] = 1; });
    for (std::size_t k = 1; k < terms_; ++k) {
      const double* values = model.covariates[k - 1];
      const double unit = 1 / typical_magnitude(worker, values, rows_);
      each_row(k, [&](double& cell, std::size_t i) {
        cell = values[i] * unit;
        scales[i] = std::max(scales[i], std::abs(cell));
      });
    }
    each_row(terms_,
             [&](double& cell, std::size_t i) { cell = (2 * model.classes[i] - 1) / cell; });
    for (std::size_t k = 0; k < terms_; ++k) {
      // The unknowns are what is added to least weights, whose irregularity prevents cycling.
      double total = 0;
      each_row(k, [&](double& cell, std::size_t i) {
        cell *= scales[i];
        total -= cell * (1 + double(std::uint32_t(i * 0x9e3779b9)) * 0x1p-32);
      });
      if (total < 0) each_row(k, [](double& cell, std::size_t) { cell = -cell; });
      line(k)[rows_] = std::abs(total);
    }
    worker.in_order(rows_ + 1, [&](std::size_t i) { line(terms_)[i] = 0; });
    for (std::size_t k = 0; k < terms_; ++k) subtract(terms_, -1, k);
  }

  double shortfall() const { return line(terms_)[rows_]; }

  // Raises the weight of the row that lessens the shortfall fastest. Returns false if none does.
  bool improve() {
    std::size_t row = rows_, equation = terms_;
    double fastest = kRounding, least = HUGE_VAL;
    each_row(terms_, [&](double rate, std::size_t i) {
      if (rate > fastest) fastest = rate, row = i;
    });
    if (row == rows_) return false;
    for (std::size_t k = 0; k < terms_; ++k) {
      const double rate = line(k)[row], room = std::max(line(k)[rows_], 0.0);
      if (rate > fastest * 1e-9 && room / rate < least) least = room / rate, equation = k;
    }
    if (equation == terms_) return false;
    const double scale = 1 / line(equation)[row];
    each_row(equation, [=](double& cell, std::size_t) { cell *= scale; });
    line(equation)[row] = 1;
    line(equation)[rows_] = least;
    for (std::size_t k = 0; k <= terms_; ++k) {
      if (k != equation) subtract(k, line(k)[row], equation);
    }
    return true;
  }

 private:
  double* line(std::size_t k) const { return cells_.data() + k * (rows_ + 1); }

  template <class Body>
  void each_row(std::size_t k, Body body) const {
    if (rows_ * terms_ > kPassRows) worker_.check();
    worker_.in_order(rows_, [&, cells = line(k)](std::size_t i) { body(cells[i], i); });
  }

  void subtract(std::size_t k, double times, std::size_t other) {
    each_row(k,
             [times, from = line(other)](double& cell, std::size_t i) { cell -= times * from[i]; });
    line(k)[rows_] -= times * line(other)[rows_];
  }

  const Worker& worker_;
  std::size_t rows_, terms_;
  Buffer<double> cells_;
};

}  // namespace

bool is_separated(const Worker& worker, const LogisticModel& model) {
  Tableau tableau(worker, model);
  const double negligible = 1e-7 + kRounding * double(model.rows);
  for (std::size_t step = 0; step < 100 * model.terms && tableau.shortfall() > negligible; ++step) {
    if (!tableau.improve()) return true;
  }
  return false;
}

}  // namespace rankroc
