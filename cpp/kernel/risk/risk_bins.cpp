#include "kernel/risk/risk_bins.hpp"

#include <cmath>

#include "kernel/risk/quantiles.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Up to so many cuts, comparing a risk with each is quicker than a search.
constexpr std::size_t kFewCuts = 64;
// With fewer rows, sorting them is quicker than selecting the borders.
constexpr std::size_t kFewestSelected = 8 * kMaxLeaf;

void add(RiskBin& bin, const RiskBin& other) {
  bin.size += other.size;
  bin.weight += other.weight;
  bin.positives += other.positives;
  bin.expected += other.expected;
  bin.largest = std::max(bin.largest, other.largest);
}

// Adds up to kBlockRows rows to their bins.
void bin_block(const Risks& risks, std::size_t first, std::size_t n, std::span<const double> cuts,
               RiskBin* __restrict bins) {
  alignas(64) double numbers[kBlockRows];  // Of the bins, from 1.
  const double* values = &risks.values[first];
  if (cuts.size() <= kFewCuts) {
    std::copy_n(values, n, numbers);
    routines().rate(cuts.data(), cuts.size(), n, numbers);
  } else {
    for (std::size_t i = 0; i < n; ++i)
      numbers[i] = double(std::ranges::upper_bound(cuts, values[i]) - cuts.begin() + 1);
  }
  for (std::size_t i = 0; i < n; ++i) {
    const double weight = risks.weight(first + i);
    add(bins[int(numbers[i]) - 1],
        {risks.subjects(first + i), weight, weight * risks.classes[first + i], weight * values[i],
         values[i]});
  }
}

struct SortedRisks {
  const Risks& risks;
  Ranking ranking;
  Buffer<double> cumulative;

  double weight_before(std::size_t place) const {
    return cumulative.data() ? cumulative[place] : double(place);
  }
  // The place in [start, stop) whose row takes the cumulative weight beyond `weight`.
  std::size_t place_of(double weight, std::size_t start, std::size_t stop) const {
    const double* before = cumulative.data();
    if (!before) return std::size_t(weight);
    return std::upper_bound(before + start + 1, before + stop, weight) - before - 1;
  }
  // Whole subjects are not divided, so that frequencies give the bins of repeated rows.
  double part_of(double weight, std::size_t parts, std::size_t of) const {
    if (cumulative.data() && !risks.frequencies) return weight * double(parts) / double(of);
    return double(std::uint64_t(weight) * parts / of);
  }
};

// Places [start, stop) among the sorted risks, and the number of bins that they are to fill.
struct Stretch {
  std::size_t start, stop, bins;
  bool divisible;  // It holds more than one distinct risk.
};

// Appends the stretch's bins. A border that falls within a tie group moves to its nearer end, so
// there may be fewer than it asks for; but a divisible stretch that asks for several gets several.
void divide(const SortedRisks& sorted, const Stretch& stretch, std::vector<Stretch>& bins) {
  const Row* order = sorted.ranking.order.data();
  const auto risk_of = [&](Row row) { return sorted.risks.values[row]; };
  const double first = sorted.weight_before(stretch.start);
  const double weight = sorted.weight_before(stretch.stop) - first;
  std::size_t start = stretch.start;
  for (std::size_t bin = 1; bin <= stretch.bins && start < stretch.stop; ++bin) {
    std::size_t stop = stretch.stop;
    if (bin < stretch.bins) {
      const double border = first + sorted.part_of(weight, bin, stretch.bins);
      if (border <= sorted.weight_before(start)) continue;
      stop = sorted.place_of(border, start, stretch.stop);
      if (sorted.weight_before(stop) < border || sorted.ranking.marks[stop - 1] < kTieGroupEnd) {
        const auto ties = std::ranges::equal_range(order + start, order + stretch.stop,
                                                   risk_of(order[stop]), {}, risk_of);
        const std::size_t before = ties.begin() - order, after = ties.end() - order;
        const bool back =
            border - sorted.weight_before(before) < sorted.weight_before(after) - border;
        stop = back ? before : after;
      }
    }
    if (stop == start) continue;
    bins.push_back({start, stop, 1, risk_of(order[start]) != risk_of(order[stop - 1])});
    start = stop;
  }
}

// Joins neighbours that are both divisible.
std::vector<Stretch> joined(const std::vector<Stretch>& bins) {
  std::vector<Stretch> stretches;
  for (const Stretch& bin : bins) {
    if (bin.divisible && !stretches.empty() && stretches.back().divisible) {
      stretches.back().stop = bin.stop;
      ++stretches.back().bins;
    } else {
      stretches.push_back(bin);
    }
  }
  return stretches;
}

// As many bins as asked for, or one for each distinct risk if those are fewer.
std::vector<Stretch> choose_bins(const SortedRisks& sorted, std::size_t count) {
  const auto weight_per_bin = [&](const Stretch& stretch) {
    const double weight = sorted.weight_before(stretch.stop) - sorted.weight_before(stretch.start);
    return stretch.divisible ? weight / double(stretch.bins) : 0;
  };
  std::vector<Stretch> bins;
  bins.reserve(count);
  divide(sorted, {0, sorted.risks.size(), count, true}, bins);
  // Bins that ties leave over go to the fullest stretches. The first round evens out the rows
  // between large tie groups; later ones only split, so each gains a bin.
  for (bool first = true; bins.size() < count && std::ranges::any_of(bins, &Stretch::divisible);
       first = false) {
    std::vector<Stretch> stretches = first ? joined(bins) : bins;
    for (std::size_t given = bins.size(); given < count; ++given)
      ++std::ranges::max_element(stretches, {}, weight_per_bin)->bins;
    bins.clear();
    for (const Stretch& stretch : stretches) divide(sorted, stretch, bins);
    if (!first && bins.size() == stretches.size()) break;  // The weights left are lost in rounding.
  }
  return bins;
}

RiskBin sum_bin(const Worker& worker, const SortedRisks& sorted, const Stretch& bin) {
  const Risks& risks = sorted.risks;
  const Row* rows = sorted.ranking.order.data() + bin.start;
  const std::uint8_t* marks = sorted.ranking.marks.data() + bin.start;
  const std::size_t size = bin.stop - bin.start;
  const double largest = risks.values[rows[size - 1]];
  if (!risks.weights.data()) {
    const auto sums = sum_rows(worker, size, [&](std::size_t i) {
      return Sums<2>{{double(marks[i] & kPositive), risks.values[rows[i]]}};
    });
    return {double(size), double(size), sums.of[0], sums.of[1], largest};
  }
  const auto sums = sum_rows(worker, size, [&](std::size_t i) {
    const double weight = risks.weights[rows[i]];
    return Sums<3>{{weight, weight * (marks[i] & kPositive), weight * risks.values[rows[i]]}};
  });
  return {risks.frequencies ? sums.of[0] : double(size), sums.of[0], sums.of[1], sums.of[2],
          largest};
}

// The bins of divide(), for rows without weights, from the risks at the borders alone. Returns
// false if ties leave a bin empty.
bool bin_by_selection(const Worker& worker, const Risks& risks, std::size_t count, RiskBin* bins) {
  const auto border_before = [&](std::size_t bin) { return double(risks.size() * bin / count); };
  std::vector<double> borders, cuts;
  for (std::size_t bin = 1; bin < count; ++bin) borders.push_back(border_before(bin) + 1);
  find_order_statistics(worker, {risks.values.data(), risks.size()}, borders);
  if (std::ranges::adjacent_find(borders) != borders.end()) return false;
  // The odd parts are the tie groups at the borders.
  for (const double risk : borders) cuts.insert(cuts.end(), {risk, std::nextafter(risk, 2.0)});
  std::vector<RiskBin> parts(cuts.size() + 1);
  bin_risks_at(worker, risks, cuts, parts.data());
  for (std::size_t bin = 0; bin < count; ++bin) bins[bin] = parts[2 * bin];
  double after = 0;
  for (std::size_t bin = 1; bin < count; ++bin) {
    const RiskBin& ties = parts[2 * bin - 1];
    const double before = after + parts[2 * bin - 2].size, border = border_before(bin);
    after = before + ties.size;
    add(bins[border - before < after - border ? bin : bin - 1], ties);
  }
  return std::all_of(bins, bins + count, [](const RiskBin& bin) { return bin.size > 0; });
}

}  // namespace

void bin_risks(const Worker& worker, const Risks& risks, std::size_t count, RiskBin* bins) {
  if (!risks.weights.data() && risks.size() >= kFewestSelected && 2 * count <= kFewCuts &&
      bin_by_selection(worker, risks, count, bins))
    return;
  SortedRisks sorted{risks, risks.ranking(worker), {}};
  sorted.cumulative = risks.cumulative_weights(worker, sorted.ranking);
  std::fill_n(bins, count, RiskBin{});
  for (const Stretch& bin : choose_bins(sorted, count)) *bins++ = sum_bin(worker, sorted, bin);
}

void bin_risks_at(const Worker& worker, const Risks& risks, std::span<const double> cuts,
                  RiskBin* bins) {
  const std::size_t rows = risks.size(), count = cuts.size() + 1;
  const std::size_t grain = piece_rows(rows, count * sizeof(RiskBin));
  std::vector<RiskBin> pieces((rows + grain - 1) / grain * count);
  worker.each_range(rows, grain, [&](std::size_t start, std::size_t n, const Worker& task) {
    std::vector<RiskBin> own(count);  // Apart from the other threads' cache lines.
    task.each_range(n, kBlockRows, [&](std::size_t first, std::size_t size, const Worker&) {
      bin_block(risks, start + first, size, cuts, own.data());
    });
    std::ranges::copy(own, &pieces[start / grain * count]);
  });
  std::fill_n(bins, count, RiskBin{});
  for (std::size_t k = 0; k < pieces.size(); ++k) add(bins[k % count], pieces[k]);
}

}  // namespace rankroc
