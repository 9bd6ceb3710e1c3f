#include "kernel/risk/risks.hpp"

#include <cstring>

#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

void read_weights(const Worker& worker, const Subjects& subjects, Risks& risks) {
  const double whole = subjects.total_weights.of[kNegative] + subjects.total_weights.of[kPositive];
  const auto scaled = [&](double weight) {
    return subjects.frequencies ? weight : weight / whole * double(risks.size());
  };
  std::size_t next = 0;
  bool differ = false;
  worker.in_order(subjects.size(), [&](std::size_t row) {
    if (subjects.classes[row] == kOmitted) return;
    risks.weights[next] = scaled(subjects.weights[row]);
    differ |= risks.weights[next++] != risks.weights[0];
  });
  risks.frequencies = subjects.frequencies;
  if (!differ && !subjects.frequencies) return void(risks.weights = {});
  for (Class c : {kNegative, kPositive}) risks.totals.of[c] = scaled(subjects.total_weights.of[c]);
}

}  // namespace

Risks::Risks(Counts counts, bool weighted)
    : values(total(counts)),
      classes(total(counts)),
      weights(weighted ? Buffer<double>(total(counts)) : Buffer<double>()),
      totals{{double(counts.of[0]), double(counts.of[1])}} {}

Risks::Risks(const Worker& worker, const Subjects& subjects, const Column& column)
    : Risks(subjects.counts, subjects.weights.data() != nullptr) {
  const Marker marker = marker_of(subjects, {column, false});
  const bool has_gaps = marker.used < marker.size;
  std::size_t done = 0;
  const auto copy = [&](const Leaf& block, const Row*, std::size_t first, const Worker&) {
    if (block.range.low < key_of_unit(column.type, 0) ||
        block.range.high > key_of_unit(column.type, 1)) {
      throw BadInput(BadInput::kProbabilities);
    }
    if (has_gaps) first = std::exchange(done, done + block.size);
    if (block.floating) {  // A key that is not negative has its number's bits.
      std::memcpy(&values[first], block.keys, block.size * sizeof(double));
    } else {
      keys_to_numbers(column.type, block.keys, block.size, &values[first]);
    }
    std::copy_n(block.classes, block.size, &classes[first]);
    return true;
  };
  each_block(has_gaps ? worker.limited_to(1) : worker, marker, copy);
  if (weights.data()) read_weights(worker, subjects, *this);
}

Ranking Risks::ranking(const Worker& worker) const {
  const Column column{reinterpret_cast<const char*>(values.data()), sizeof(double)};
  Ranking ranking = rank(worker, {column, false, classes.data(), size(), size()});
  if (weights.data()) put_ties_in_row_order(worker, classes, ranking);
  return ranking;
}

Buffer<double> Risks::cumulative_weights(const Worker& worker, const Ranking& ranking) const {
  if (!weights.data()) return {};
  Buffer<double> before(size() + 1);
  before[0] = 0;
  worker.in_order(size(), [&](std::size_t place) {
    before[place + 1] = before[place] + weights[ranking.order[place]];
  });
  return before;
}

RiskRanges ranges_of(const Worker& worker, const double* risks, const Class* classes,
                     std::size_t n) {
  if (n <= kPassRows) return routines().risk_ranges(risks, classes, n);
  std::vector<RiskRanges> pieces((n + kPassRows - 1) / kPassRows);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    pieces[first / kPassRows] = routines().risk_ranges(risks + first, classes + first, count);
  });
  RiskRanges ranges = pieces[0];
  for (const RiskRanges& piece : pieces) {
    for (const Class c : {kNegative, kPositive}) {
      ranges.low[c] = std::min(ranges.low[c], piece.low[c]);
      ranges.high[c] = std::max(ranges.high[c], piece.high[c]);
    }
  }
  return ranges;
}

Buffer<double> logits_of(const Worker& worker, const double* risks, std::size_t n) {
  Buffer<double> logits(n);
  worker.each_range(n, kPassRows, [&](std::size_t first, std::size_t count, const Worker&) {
    routines().logits(risks + first, count, &logits[first]);
  });
  return logits;
}

double logit_of(double risk) {
  alignas(64) double lanes[8];
  std::ranges::fill(lanes, risk);
  routines().logits(lanes, 1, lanes);
  return lanes[0];
}

}  // namespace rankroc
