#include "kernel/features/max_t.hpp"

#include <cmath>
#include <numeric>

#include "kernel/infra/seeds.hpp"
#include "kernel/simd/dispatch.hpp"

namespace rankroc {
namespace {

// Values of z that are equal may be rounded apart, so an observed one is lowered by this share.
constexpr double kTolerance = 1e-11;
// The z of a feature that is constant, whose p-value is 1 and which counts against no other.
constexpr double kConstant = -HUGE_VAL;

// Turns a class's rank sum into z. It is NaN unless the `used` samples hold both classes.
double z_scale(double squares, double size, double used, Side side) {
  if (size == 0 || size == used) return NAN;
  return (side == Side::kLower ? -1 : 1) /
         std::sqrt(squares * size * (used - size) / (used * (used - 1)));
}

// Adds each permutation's sum over its chosen members, in pieces whose sums fit in a lane.
void add_chosen(const Worker& worker, const std::vector<RankedMember>& ranked, Row members,
                const Choices* chosen, double* sums) {
  const bool narrow = members <= 400;  // With more, the pieces are too short to pay.
  const std::size_t piece =
      std::min<std::size_t>((narrow ? INT16_MAX : INT32_MAX) / (2 * members), kPassRows);
  for (std::size_t first = 0; first < ranked.size(); first += piece) {
    if (first % kPassRows + piece > kPassRows) worker.check();
    routines().add_chosen_ranks(&ranked[first], std::min(piece, ranked.size() - first), chosen,
                                narrow, sums);
  }
}

}  // namespace

CentredRanks::CentredRanks(const Worker& worker, const SampleClasses& classes,
                           const SortedFeature& feature) {
  if (!feature.usable) {
    squares = NAN;
    return;
  }
  const Row* order = feature.ranking.order.data();
  const std::uint8_t* marks = feature.ranking.marks.data();
  const std::size_t zeros = std::reduce(feature.zeros.begin(), feature.zeros.end(), std::size_t{0});
  const auto used = std::int64_t(feature.listed + zeros);
  // Calls body(start, stop, rank) for each tie group of listed places.
  const auto each_group = [&](auto body) {
    std::size_t start = 0;
    worker.in_order(feature.listed, [&](std::size_t i) {
      if (!(marks[i] & kTieGroupEnd)) return;
      const std::size_t unlisted = start < feature.above_zeros ? 0 : zeros;
      body(start, i + 1, used - std::int64_t(start + i + 1 + 2 * unlisted));
      start = i + 1;
    });
  };
  std::int64_t commonest = used - std::int64_t(2 * feature.above_zeros + zeros);
  std::size_t most = zeros;
  squares = double(zeros) * double(commonest) * double(commonest);
  each_group([&](std::size_t start, std::size_t stop, std::int64_t rank) {
    squares += double(stop - start) * double(rank) * double(rank);
    if (zeros == 0 && stop - start > most) most = stop - start, commonest = rank;
  });
  base = double(commonest);
  listed.resize(std::size_t(used) - most);
  RankedMember* next = listed.data();
  each_group([&](std::size_t start, std::size_t stop, std::int64_t rank) {
    for (std::size_t i = start; i < stop && rank != commonest; ++i)
      *next++ = {order[i], std::int32_t(rank - commonest)};
  });

  for (const Row sample : feature.missing) missing.push_back({sample, 1});
  if (feature.zeros.empty() && feature.listed < classes.labelled()) {
    std::vector<bool> present(classes.of_sample.size());
    worker.in_order(feature.listed, [&](std::size_t i) { present[order[i]] = true; });
    worker.in_order(present.size(), [&](std::size_t sample) {
      if (!present[sample] && classes.of_sample[sample] != SampleClasses::kUnlabelled)
        missing.push_back({Row(sample), 1});
    });
  }
}

Buffer<Choices> draw_choices(const Worker& worker, Row size, Row members, std::uint64_t seed,
                             std::size_t set) {
  // The smaller side is drawn, so that fewer than half of the draws repeat a member.
  const bool inverted = size > members / 2;
  Buffer<Choices> chosen(members);
  worker.in_order(members, [&](std::size_t i) { chosen[i] = {}; });
  Stream stream;
  routines().seed_stream(child_seed(seed, set), stream);
  alignas(64) Row draws[kBlockRows];
  std::size_t next = kBlockRows, rounds = 0;
  for (std::size_t lane = 0; lane < kPermutationLanes; ++lane) {
    const auto bit = std::uint8_t(1 << lane % 8);
    for (Row left = inverted ? members - size : size; left;) {
      if (next == kBlockRows) {
        if (++rounds % 128 == 0) worker.check();
        routines().draw(stream, members, kBlockRows, draws);
        next = 0;
      }
      std::uint8_t& bits = chosen[draws[next++]].bits[lane / 8];
      left -= !(bits & bit);
      bits |= bit;
    }
  }
  worker.in_order(inverted ? members : 0, [&](std::size_t i) {
    for (std::uint8_t& bits : chosen[i].bits) bits = ~bits;
  });
  return chosen;
}

MaxT::MaxT(std::size_t first_class, std::size_t n_classes, Side side, std::size_t permutations,
           std::uint64_t seed)
    : first_class_(first_class),
      permutations_(permutations),
      side_(side),
      seed_(seed),
      families_(n_classes) {
  for (Family& family : families_) family.covered.resize(sets() * kPermutationLanes);
}

void MaxT::add(const Worker& worker, const SampleClasses& classes,
               std::span<const CentredRanks> block) {
  observe(worker, classes, block);
  worker.each(tasks(), [&](std::size_t index, const Worker& task) {
    const std::size_t k = index / sets(), set = index % sets();
    const Buffer<Choices> chosen = choices_of_samples(task, classes, first_class_ + k, set);
    permute(task, families_[k], set, classes.sizes[first_class_ + k], Row(classes.labelled()),
            chosen.data(), block);
    task.report_done(1);
  });
  n_features_ += block.size();
}

// Samples without a class take no part, so leaving them out of the data changes nothing.
Buffer<Choices> MaxT::choices_of_samples(const Worker& worker, const SampleClasses& classes,
                                         std::size_t k, std::size_t set) const {
  Buffer<Choices> drawn =
      draw_choices(worker, classes.sizes[k], Row(classes.labelled()), seed_, set);
  if (drawn.size() == classes.of_sample.size()) return drawn;
  Buffer<Choices> chosen(classes.of_sample.size());
  std::size_t next = 0;
  worker.in_order(chosen.size(), [&](std::size_t sample) {
    if (classes.of_sample[sample] != SampleClasses::kUnlabelled) chosen[sample] = drawn[next++];
  });
  return chosen;
}

void MaxT::observe(const Worker& worker, const SampleClasses& classes,
                   std::span<const CentredRanks> block) {
  for (Family& family : families_) family.observed.resize(n_features_ + block.size());
  const std::size_t labelled = classes.labelled();
  worker.each_range(block.size(), 64, [&](std::size_t first, std::size_t n, const Worker& task) {
    std::vector<std::int64_t> sums;
    std::vector<Row> sizes;
    for (std::size_t j = first; j < first + n; ++j) {
      const CentredRanks& ranks = block[j];
      if (ranks.listed.size() > kMaxLeaf) task.check();
      sums.assign(classes.sizes.size(), 0);
      sizes = classes.sizes;
      for (const auto& [sample, rank] : ranks.listed) sums[classes.of_sample[sample]] += rank;
      for (const RankedMember& absent : ranks.missing) --sizes[classes.of_sample[absent.member]];
      const auto used = double(labelled - ranks.missing.size());
      for (std::size_t k = 0; k < families_.size(); ++k) {
        const double size = sizes[first_class_ + k];
        const double scale = z_scale(ranks.squares, size, used, side_);
        const double sum = double(sums[first_class_ + k]) + ranks.base * size;
        const double z = side_ == Side::kEither ? std::abs(sum * scale) : sum * scale;
        families_[k].observed[n_features_ + j] =
            std::isinf(scale) ? kConstant : z - kTolerance * std::abs(z);
      }
    }
  });
}

void MaxT::permute(const Worker& worker, Family& family, std::size_t set, Row size, Row members,
                   const Choices* chosen, std::span<const CentredRanks> block) const {
  std::vector<Span>* covered = &family.covered[set * kPermutationLanes];
  // A span that each permutation has covered already. Most features add nothing to it.
  alignas(64) double lows[kPermutationLanes], highs[kPermutationLanes], sums[kPermutationLanes];
  for (std::size_t lane = 0; lane < kPermutationLanes; ++lane) {
    const Span first = covered[lane].empty() ? Span{0, -HUGE_VAL} : covered[lane].front();
    lows[lane] = first.low, highs[lane] = first.high;
  }
  std::size_t unchecked = 0;
  for (std::size_t j = 0; j < block.size(); ++j) {
    const CentredRanks& ranks = block[j];
    const double observed = family.observed[n_features_ + j];
    if (!std::isfinite(observed)) continue;
    if ((unchecked += ranks.listed.size() + 32) > kPassRows) worker.check(), unchecked = 0;
    std::ranges::fill(sums, ranks.base * size);
    add_chosen(worker, ranks.listed, members, chosen, sums);
    double scale = z_scale(ranks.squares, size, members, side_);
    if (!ranks.missing.empty()) {  // The class's size then varies with the permutation.
      double absent[kPermutationLanes] = {};
      add_chosen(worker, ranks.missing, members, chosen, absent);
      const auto used = double(members - ranks.missing.size());
      for (std::size_t lane = 0; lane < kPermutationLanes; ++lane) {
        sums[lane] = (sums[lane] - ranks.base * absent[lane]) *
                     z_scale(ranks.squares, size - absent[lane], used, side_);
      }
      scale = 1;
    }
    std::uint8_t lanes[kPermutationLanes];
    const std::size_t count = routines().lanes_reaching(sums, scale, side_ == Side::kEither,
                                                        observed, lows, highs, lanes);
    for (const std::size_t lane : std::span(lanes, count)) {
      const Span merged = cover(covered[lane], {observed, sums[lane]});
      if (merged.high - merged.low >= highs[lane] - lows[lane])
        lows[lane] = merged.low, highs[lane] = merged.high;
    }
  }
}

// Returns the span that now holds the added one.
MaxT::Span MaxT::cover(std::vector<Span>& spans, Span added) {
  const auto first = std::ranges::lower_bound(spans, added.low, {}, &Span::high);
  auto stop = first;
  for (; stop != spans.end() && stop->low <= added.high; ++stop)
    added = {std::min(added.low, stop->low), std::max(added.high, stop->high)};
  if (stop == first) return *spans.insert(first, added);
  *first = added;
  spans.erase(first + 1, stop);
  return added;
}

void MaxT::pvalues(const Worker& worker, double* pvalues) const {
  worker.each(families_.size(), [&](std::size_t k, const Worker& task) {
    const Family& family = families_[k];
    double* row = pvalues + k * n_features_;
    std::vector<std::pair<double, std::size_t>> tested;
    for (std::size_t j = 0; j < n_features_; ++j) {
      const double z = family.observed[j];
      row[j] = z == kConstant ? 1 : NAN;
      if (std::isfinite(z)) tested.emplace_back(z, j);
    }
    std::ranges::sort(tested);
    // How many more permutations count against a feature than against the one before it.
    std::vector<std::int64_t> counts(tested.size() + 1);
    const auto z_of = &std::pair<double, std::size_t>::first;
    task.in_order(permutations_, [&](std::size_t permutation) {
      for (const Span span : family.covered[permutation]) {
        ++counts[std::ranges::lower_bound(tested, span.low, {}, z_of) - tested.begin()];
        --counts[std::ranges::upper_bound(tested, span.high, {}, z_of) - tested.begin()];
      }
    });
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    std::int64_t most = 0;
    for (std::size_t i = tested.size(); i-- > 0;) {
      most = std::max(most, counts[i]);
      row[tested[i].second] = double(1 + most) / double(1 + permutations_);
    }
  });
}

}  // namespace rankroc
