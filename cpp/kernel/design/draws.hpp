// Which rows a bootstrap replicate holds, under every design. Knows no scores and no curves.
#pragma once

#include <span>

#include "kernel/design/unit_strata.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {

// Calls use(draws, count) until `n` draws from [0, bound) are made.
template <class Use>
void each_draws(const Worker& worker, Stream& stream, std::uint32_t bound, std::size_t n, Use use) {
  constexpr std::size_t kBlock = 1024;
  alignas(64) std::uint32_t draws[kBlock];
  for (std::size_t done = 0; done < n; done += kBlock) {
    if (done && done % kPassRows == 0) worker.check();
    const std::size_t count = std::min(kBlock, n - done);
    routines().draw(stream, bound, count, draws);
    use(draws, count);
  }
}

// How many of `n` draws from [0, bound) are below `limit`.
Row draws_below(const Worker& worker, Stream& stream, Row bound, std::size_t n, Row limit);

// The subjects that a replicate draws from with equal chance: the row of each negative and then of
// each positive. A row of frequency weight w is there w times.
struct Urn {
  Counts counts;
  Buffer<Row> rows;
};

// Without units, the subjects of one cohort are drawn. With them, whole units are.
struct Resampling {
  std::size_t replicates;
  std::optional<bool> stratified;  // Draw within each class. Unset: wherever the units allow it.
  std::uint64_t seed;
  Units units = {};
};

// A replicate of subjects before they are drawn: sizes.of[c] draws from the urn's class c are to
// be taken from the stream, the negatives first.
struct UrnDraws {
  Stream stream;
  Counts sizes;
};

// A replicate depends on the seed and its number alone, and has both classes in every cohort.
class RowDraws {
 public:
  // Each cohort must have both classes. Their subjects must outlive this.
  RowDraws(const Worker& worker, std::span<const Cohort> cohorts, const Resampling& plan);

  // Writes each row's weight in a replicate: how often it is drawn, times any sampling weight. The
  // cohorts lie end to end.
  void fill(const Worker& worker, std::uint64_t replicate, std::span<double> row_weights) const;
  std::size_t rows() const { return rows_; }
  // Where the cohort with these subjects starts among the rows.
  std::size_t first_row(const Subjects& subjects) const;

  // Null if there are units, or if frequency weights would make it far longer than the data.
  const Urn* urn() const { return urn_ ? &*urn_ : nullptr; }
  // The draws that fill() makes from the urn.
  UrnDraws urn_draws(const Worker& worker, std::uint64_t replicate) const;

  const Resampling& plan() const { return plan_; }
  // Without units, whether subjects are drawn within each class.
  bool by_class() const { return plan_.stratified.value_or(true); }
  // Null without units.
  const UnitStrata* strata() const { return strata_ ? &*strata_ : nullptr; }
  // Whether some cohort has a class that lies in one unit or one subject, and so cannot vary.
  bool single_unit(const Worker& worker) const;

 private:
  void fill_from_urn(const Worker& worker, std::uint64_t replicate, double* weights) const;
  void fill_frequencies(const Worker& worker, std::uint64_t replicate, double* weights) const;
  void fill_by_unit(const Worker& worker, std::uint64_t replicate, double* weights) const;

  std::vector<const Subjects*> cohorts_;
  const Resampling plan_;
  std::size_t rows_ = 0;
  std::optional<Urn> urn_;
  std::optional<UnitStrata> strata_;
};

}  // namespace rankroc
