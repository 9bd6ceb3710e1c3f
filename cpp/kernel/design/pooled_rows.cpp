#include "kernel/design/pooled_rows.hpp"

#include <cmath>

namespace rankroc {
namespace {

constexpr std::size_t kTileValues = 3072;  // They stay in the first cache.
constexpr std::size_t kTilesPerCheck = 256;
// The totals of more clusters would not stay in the second.
constexpr std::size_t kMostScattered = 2048;

std::size_t tile_rows(std::size_t width) { return std::min(kMostTileRows, kTileValues / width); }

template <class T>
Buffer<T> zeros(const Worker& worker, std::size_t size) {
  Buffer<T> buffer(size);
  worker.each_range(size, kPassRows, [&](std::size_t first, std::size_t n, const Worker&) {
    std::fill_n(&buffer[first], n, T{});
  });
  return buffer;
}

// Returns read(row) for each place.
template <class T, class Read>
Buffer<T> by_place(const Worker& worker, std::size_t size, const Row* order, Read read) {
  Buffer<T> buffer(size);
  T* out = buffer.data();
  worker.each_range(size, kPassRows, [=](std::size_t first, std::size_t n, const Worker&) {
    if (order) {
      for (std::size_t place = first; place < first + n; ++place) out[place] = read(order[place]);
    } else {
      for (std::size_t row = first; row < first + n; ++row) out[row] = read(row);
    }
  });
  return buffer;
}

Buffer<double> shares_of(const Worker& worker, std::size_t size, const Row* order,
                         const double* weights) {
  if (!weights) {
    return by_place<double>(worker, size, nullptr, [=](std::size_t) { return 1 / double(size); });
  }
  const auto weight = [=](std::size_t row) { return std::max(0.0, weights[row]); };  // 0 for NaN.
  const Weights total = sum_pieces(worker, size, [=](std::size_t first, std::size_t n) {
    double sum = 0;
    for (std::size_t row = first; row < first + n; ++row) sum += weight(row);
    return Weights{{sum, 0}};
  });
  const double divisor = total.of[0] > 0 ? total.of[0] : 1;
  return by_place<double>(worker, size, order,
                          [=](std::size_t row) { return weight(row) / divisor; });
}

// Bit 0 of a unit's marks says that it is in use, and bit 1 + c that it has a row of class c.
template <class Marks, class Amount>
UnitCounts count_units(const Worker& worker, std::size_t size, Marks marks, Amount amount) {
  struct Totals {
    decltype(amount(0)) of[3];
  };
  const Totals totals = sum_pieces(worker, size, [=](std::size_t first, std::size_t count) {
    Totals sums{};
    for (std::size_t k = first; k < first + count; ++k) {
      for (int bit = 0; bit < 3; ++bit) sums.of[bit] += amount(k) * (marks(k) >> bit & 1);
    }
    return sums;
  });
  return {double(totals.of[0]), {{double(totals.of[1]), double(totals.of[2])}}};
}

Buffer<Row> order_by_cluster(const Worker& worker, const PooledInput& input) {
  const Buffer<Row> starts = zeros<Row>(worker, input.units.count + 1);
  Buffer<Row> order(input.size);
  const Row* clusters = input.cluster_of_row;
  Row *next = starts.data(), *rows = order.data();
  worker.in_order(input.size, [=](std::size_t row) { ++next[clusters[row] + std::size_t{1}]; });
  worker.in_order(input.units.count, [=](std::size_t k) { next[k + 1] += next[k]; });
  worker.in_order(input.size, [=](std::size_t row) { rows[next[clusters[row]]++] = Row(row); });
  return order;
}

}  // namespace

template <class Value>
PooledRows::PooledRows(const Worker& worker, const PooledInput& input, const Value* values,
                       TimeOrder times)
    : times_(std::move(times)),
      units_(input.units),
      by_cluster_(!censored() && input.cluster_of_row && units_.count > kMostScattered) {
  const std::size_t n = input.size;
  const Buffer<Row> sorted = by_cluster_ ? order_by_cluster(worker, input) : Buffer<Row>();
  const Row* order = by_cluster_ ? sorted.data() : times_.order;
  const double* own = censored() ? times_.counted : input.weights;
  shares_ = shares_of(worker, n, order, input.weights);
  if (censored()) own_shares_ = shares_of(worker, n, order, own);
  values_ = by_place<double>(worker, n, order, [=](std::size_t row) {
    return !own || own[row] > 0 ? double(values[row]) : 0.5;
  });
  classes_ = by_place<Class>(
      worker, n, order, [bytes = reinterpret_cast<const Class*>(input.positive)](std::size_t row) {
        return bytes[row] != 0;
      });
  read_design(worker, input, order);
}

template PooledRows::PooledRows(const Worker&, const PooledInput&, const double*, TimeOrder);
template PooledRows::PooledRows(const Worker&, const PooledInput&, const Row*, TimeOrder);

void PooledRows::read_design(const Worker& worker, const PooledInput& input, const Row* order) {
  const std::size_t n = input.size;
  const Row* strata = units_.strata.data();
  const double *own = censored() ? times_.counted : input.weights, *weights = input.weights;
  const Class* positive = reinterpret_cast<const Class*>(input.positive);
  const auto marks_of = [=](std::size_t row) {
    const unsigned known = !weights || weights[row] > 0;
    return std::uint8_t((!own || own[row] > 0) | known << (1 + (positive[row] != 0)));
  };
  std::vector<std::uint8_t> strata_held(units_.n_strata);
  const auto count = [&](std::size_t size, auto marks, const double* frequencies) {
    const auto subjects = [=](std::size_t k) { return std::max(0.0, frequencies[k]); };
    counts_ = frequencies ? count_units(worker, size, marks, subjects)
                          : count_units(worker, size, marks, [](std::size_t) { return Row{1}; });
    if (units_.strata.empty()) return;
    per_unit_.resize(units_.n_strata);
    worker.in_order(size, [&](std::size_t k) {
      strata_held[strata[k]] |= marks(k) & 1;
      ++per_unit_[strata[k]];
    });
  };
  if (const Row* clusters = input.cluster_of_row) {
    clusters_ = by_place<Row>(worker, n, order, [=](std::size_t row) { return clusters[row]; });
    const auto buffer = zeros<std::uint8_t>(worker, units_.count);
    std::uint8_t* held = buffer.data();
    worker.in_order(n, [=](std::size_t row) { held[clusters[row]] |= marks_of(row); });
    count(units_.count, [=](std::size_t unit) { return held[unit]; }, nullptr);
  } else {
    const double* frequencies = input.frequencies ? own : nullptr;
    count(n, marks_of, frequencies);
    if (!units_.strata.empty()) {
      strata_ = by_place<Row>(worker, n, order, [=](std::size_t row) { return strata[row]; });
    } else if (frequencies) {
      inverse_roots_ = by_place<double>(worker, n, order, [=](std::size_t row) {
        return frequencies[row] > 0 ? 1 / std::sqrt(frequencies[row]) : 0;
      });
    }
  }
  corrected_.resize(per_unit_.size());
  worker.in_order(per_unit_.size(), [&](std::size_t k) {
    const double size = per_unit_[k];
    counts_.strata += strata_held[k];
    per_unit_[k] = 1 / size;
    corrected_[k] = size > 1 ? std::sqrt(size / (size - 1)) : NAN;
  });
}

// The tables may take 48 bytes a row, or 4 MB.
std::size_t PooledRows::lanes_that_fit() const {
  const std::size_t totals = (has_table() ? units_.count : 0) + units_.n_strata;
  return std::max<std::size_t>(6 * size(), 1 << 19) / std::max<std::size_t>(totals, 1);
}

std::size_t PooledRows::most_lanes() const {
  return std::clamp(lanes_that_fit() / kLaneGroup * kLaneGroup, kLaneGroup, kMostLanes);
}

std::size_t PooledRows::most_walks(std::size_t width) const {
  return std::min(lanes_that_fit() / width, size() * width / kPassRows);
}

void PooledRows::each_tile(const Worker& worker, std::size_t width, const Influences& influences,
                           const Visit& visit) const {
  alignas(64) double values[kTileValues], later[kMostLanes] = {}, drift[kMostLanes] = {};
  const std::size_t within = times_.steps.size(), rows = tile_rows(width);
  for (std::size_t first = 0, tiles = 0; first < size();) {
    if (++tiles % kTilesPerCheck == 0) worker.check();
    const Tile tile{values, std::min(rows, (first < within ? within : size()) - first), width};
    influences.write(first, tile);
    if (censored()) {
      pooled_routines().add_censoring_term(tile, {later, drift}, own_shares() + first,
                                           first < within ? &times_.steps[first] : nullptr);
    }
    influences.add_without_outcomes(first, tile);
    visit(first, tile);
    first += tile.rows;
  }
}

void PooledRows::each_run(const Worker& worker, std::size_t width, const Influences& influences,
                          const Visit& visit) const {
  alignas(64) double totals[kTileValues] = {};
  const std::size_t rows = tile_rows(width);
  std::size_t unit = 0;  // The first of those in `totals`.
  const auto pass_on = [&] {
    visit(unit, {totals, std::min(rows, units_.count - unit), width});
    std::fill_n(totals, rows * width, 0);
    unit += rows;
  };
  each_tile(worker, width, influences, [&](std::size_t first, Tile tile) {
    const Row* clusters = &clusters_[first];
    for (std::size_t done = 0;; pass_on()) {
      const std::size_t stop =
          std::lower_bound(clusters, clusters + tile.rows, unit + rows) - clusters;
      pooled_routines().add_by_code({tile.values + done * width, stop - done, width},
                                    clusters + done, totals, unit);
      if ((done = stop) == tile.rows) return;
    }
  });
  while (unit < units_.count) pass_on();
}

Buffer<double> PooledRows::cluster_table(const Worker& worker, std::size_t width,
                                         const Influences& influences) const {
  Buffer<double> table = zeros<double>(worker, units_.count * width);
  each_tile(worker, width, influences, [&](std::size_t first, Tile tile) {
    pooled_routines().add_by_code(tile, &clusters_[first], table.data(), 0);
  });
  return table;
}

void PooledRows::walk(const Worker& worker, std::size_t width, const Influences& influences,
                      const std::function<void(Tile)>& take) const {
  const PooledRoutines& simd = pooled_routines();
  const auto totals = has_table() ? cluster_table(worker, width, influences) : Buffer<double>();
  const auto each_unit = [&](const Visit& visit) {
    if (!clustered()) return each_tile(worker, width, influences, visit);
    if (by_cluster_) return each_run(worker, width, influences, visit);
    const std::size_t rows = tile_rows(width);
    for (std::size_t first = 0; first < units_.count; first += rows) {
      if (first && first % (rows * kTilesPerCheck) == 0) worker.check();
      visit(first, {&totals[first * width], std::min(rows, units_.count - first), width});
    }
  };
  if (units_.strata.empty()) {
    return each_unit([&](std::size_t first, Tile tile) {
      if (inverse_roots_.data()) simd.scale_rows(tile, &inverse_roots_[first]);
      take(tile);
    });
  }
  const Row* strata = clustered() ? units_.strata.data() : strata_.data();
  const Buffer<double> means = zeros<double>(worker, units_.n_strata * width);
  each_unit([&](std::size_t first, Tile tile) {
    simd.add_by_code(tile, strata + first, means.data(), 0);
  });
  worker.each_range(units_.n_strata, kPassRows / width,
                    [&](std::size_t first, std::size_t n, const Worker&) {
                      simd.scale_rows({&means[first * width], n, width}, &per_unit_[first]);
                    });
  each_unit([&](std::size_t first, Tile tile) {
    simd.centre_by_code(tile, strata + first, means.data(), corrected_.data());
    take(tile);
  });
}

}  // namespace rankroc
