#include "kernel/resampling/bootstrap.hpp"

#include <stdexcept>

#include "kernel/curve/sectors.hpp"
#include "kernel/resampling/bca.hpp"

namespace rankroc {

Bootstrapped bootstrap(const Worker& worker, std::span<const SortedMarker> markers,
                       const Statistic& statistic, const RowDraws& draws, double tail, bool bca,
                       std::span<double> replicates) {
  if (bca && markers.size() > 1) throw std::invalid_argument("BCa limits are for one marker");
  Bootstrapped result{{NAN, NAN}, {NAN, NAN}, {}};
  const Buffer<double> second(markers.size() > 1 ? replicates.size() : 0);
  for (std::size_t k = 0; k < markers.size(); ++k)
    result.estimates[k] = evaluate(worker, statistic, markers[k]);
  bootstrap_jointly(worker, markers, statistic, draws,
                    std::array{replicates.data(), second.data()});
  if (markers.size() > 1) {
    result.standard_errors[0] = standard_error_of(worker, replicates);
    result.standard_errors[1] = standard_error_of(worker, {second.data(), second.size()});
    worker.in_order(replicates.size(), [&](std::size_t r) { replicates[r] -= second[r]; });
  }
  std::array levels{tail, 1 - tail};
  if (bca && !std::isnan(tail)) {
    levels = bca_levels(worker, replicates, result.estimates[0],
                        acceleration(worker, markers[0], statistic, draws), tail);
  }
  result.summary = summarise_replicates(worker, replicates, levels);
  return result;
}

void bootstrap_jointly(const Worker& worker, std::span<const SortedMarker> markers,
                       const Statistic& statistic, const RowDraws& draws,
                       std::span<double* const> replicates) {
  Resampler(worker, markers, draws, statistic.detail())
      .evaluate_all(worker, markers, statistic, replicates);
}

void bootstrap_sectors(const Worker& worker, std::span<const SortedMarker> markers,
                       const RowDraws& draws, double* areas) {
  Resampler(worker, markers, draws, Detail::kCorners)
      .each(worker, [&](const Worker&, std::size_t r, std::size_t k, auto curve, const double*) {
        if (k == 0) std::fill_n(areas + r * kSectors, kSectors, 0);
        add_sector_areas(curve, k == 0 ? 1 : -1, areas + r * kSectors);
      });
}

}  // namespace rankroc
