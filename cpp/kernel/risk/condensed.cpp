#include "kernel/risk/condensed.hpp"

#include <cmath>

#include "kernel/risk/risks.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kMostBins = 1024;

// Weighted sums of 1, x and x^2.
struct Cell {
  double weight, sum, squares;

  void add(const Cell& other) {
    weight += other.weight, sum += other.sum, squares += other.squares;
  }
};

}  // namespace

CondensedRows::CondensedRows(const Worker& worker, const LogitRows& rows, double low, double high) {
  const std::size_t bins = std::min(std::size_t(std::sqrt(double(rows.size))), kMostBins);
  const std::size_t count = 2 * bins, grain = piece_rows(rows.size, count * sizeof(Cell));
  const double last = double(bins - 1), scale = double(bins) / std::max(high - low, 1e-9);
  const Buffer<Cell> cells((rows.size + grain - 1) / grain * count);
  worker.each_range(rows.size, grain, [&](std::size_t first, std::size_t n, const Worker& task) {
    Cell* own = &cells[first / grain * count];
    std::fill_n(own, count, Cell{});
    task.in_order(n, [=](std::size_t i) {
      const double x = rows.logits[first + i] - low;
      const double weight = rows.weights ? rows.weights[first + i] : 1;
      const int bin = int(std::min(std::max(0.0, x * scale), last));
      own[2 * bin + rows.classes[first + i]].add({weight, weight * x, weight * x * x});
    });
  });
  logits_ = Buffer<double>(2 * count), weights_ = Buffer<double>(2 * count);
  classes_ = Buffer<Class>(2 * count);
  for (std::size_t k = 0; k < count; ++k) {
    Cell cell = cells[k];
    for (std::size_t next = k + count; next < cells.size(); next += count) cell.add(cells[next]);
    if (cell.weight == 0) continue;
    const double mean = cell.sum / cell.weight;
    const double deviation = std::sqrt(std::max(0.0, cell.squares / cell.weight - mean * mean));
    for (const double x : {mean - deviation, mean + deviation}) {
      logits_[size_] = low + x;
      weights_[size_] = cell.weight / 2;
      classes_[size_++] = Class(k % 2);
    }
  }
}

}  // namespace rankroc
