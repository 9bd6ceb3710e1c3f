// A few weighted rows that stand in for many in a logistic fit, to start it near its maximum.
#pragma once

#include "kernel/infra/buffer.hpp"
#include "kernel/infra/parallel.hpp"

namespace rankroc {

// From so many rows on, condensing them saves time.
inline constexpr std::size_t kFewestCondensed = 600;

// Rows by their predicted log odds. The weights may be null.
struct LogitRows {
  const double* logits;
  const Class* classes;
  const double* weights;
  std::size_t size;
};

// Each class's rows in a narrow bin become two, with the same weight, mean and variance. So the
// sum of a smooth function of the log odds is right to the third power of the bins' width.
class CondensedRows {
 public:
  // The bins span [low, high], and the outer two take the rows beyond.
  CondensedRows(const Worker& worker, const LogitRows& rows, double low, double high);

  LogitRows rows() const { return {logits_.data(), classes_.data(), weights_.data(), size_}; }
  void subtract(double centre) {
    for (std::size_t i = 0; i < size_; ++i) logits_[i] -= centre;
  }

 private:
  Buffer<double> logits_, weights_;
  Buffer<Class> classes_;
  std::size_t size_ = 0;
};

}  // namespace rankroc
