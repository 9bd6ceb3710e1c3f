#include "kernel/risk/risk_bins.hpp"

namespace rankroc {
namespace {

// Places [start, stop) among the sorted risks, and the number of bins that they are to fill.
struct Stretch {
  std::size_t start, stop, bins;
  bool divisible;  // It holds more than one distinct risk.

  double rows_per_bin() const { return divisible ? double(stop - start) / double(bins) : 0; }
};

// Appends the stretch's bins. A border that falls within a tie group moves to its nearer end, so
// there may be fewer than it asks for; but a divisible stretch that asks for several gets several.
void divide(const Risks& risks, const Ranking& ranking, const Stretch& stretch,
            std::vector<Stretch>& bins) {
  const Row* order = ranking.order.data();
  const auto risk_of = [&](Row row) { return risks.values[row]; };
  std::size_t start = stretch.start;
  for (std::size_t bin = 1; bin <= stretch.bins; ++bin) {
    std::size_t stop = stretch.start + (stretch.stop - stretch.start) * bin / stretch.bins;
    if (stop <= start) continue;
    if (ranking.marks[stop - 1] < kTieGroupEnd) {
      const auto ties = std::ranges::equal_range(order + start, order + stretch.stop,
                                                 risk_of(order[stop]), {}, risk_of);
      const std::size_t before = ties.begin() - order, after = ties.end() - order;
      stop = stop - before < after - stop ? before : after;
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
std::vector<Stretch> choose_bins(const Risks& risks, const Ranking& ranking, std::size_t count) {
  std::vector<Stretch> bins;
  bins.reserve(count);
  divide(risks, ranking, {0, risks.size(), count, true}, bins);
  // Bins that ties leave over go to the fullest stretches. The first round evens out the rows
  // between large tie groups; later ones only split, so each gains a bin.
  for (bool first = true; bins.size() < count && std::ranges::any_of(bins, &Stretch::divisible);
       first = false) {
    std::vector<Stretch> stretches = first ? joined(bins) : bins;
    for (std::size_t given = bins.size(); given < count; ++given)
      ++std::ranges::max_element(stretches, {}, &Stretch::rows_per_bin)->bins;
    bins.clear();
    for (const Stretch& stretch : stretches) divide(risks, ranking, stretch, bins);
  }
  return bins;
}

}  // namespace

void bin_risks(const Worker& worker, const Risks& risks, std::size_t count, RiskBin* bins) {
  const Ranking ranking = risks.ranking(worker);
  std::fill_n(bins, count, RiskBin{});
  for (const Stretch& bin : choose_bins(risks, ranking, count)) {
    const std::size_t size = bin.stop - bin.start;
    const auto sums = sum_rows(worker, size, [&, start = bin.start](std::size_t i) {
      return Sums<2>{
          {double(ranking.marks[start + i] & kPositive), risks.values[ranking.order[start + i]]}};
    });
    *bins++ = {double(size), sums.of[0], sums.of[1], risks.values[ranking.order[bin.stop - 1]]};
  }
}

}  // namespace rankroc
