// The acceleration of the BCa interval.
//
// The influence of a random block of units is the sum of theirs, so its second and third moments
// estimate the same totals. With B blocks that adds a standard error of about 0.4 / B.
#include "kernel/resampling/bca.hpp"

#include "kernel/infra/normal.hpp"
#include "kernel/infra/seeds.hpp"

namespace rankroc {
namespace {

constexpr std::size_t kBlocksPerStratum = 200;

struct Block {
  struct Member {
    Row row;
    double amount;
  };
  std::vector<Member> members;
  double copies = 1;  // How many such blocks it stands for.
  double weight = 0;
  double value = 0;

  void add(std::size_t row, double amount) {
    members.push_back({Row(row), amount});
    weight += amount;
  }
};

using Strata = std::vector<std::vector<Block>>;

Block& block_of(std::vector<Block>& blocks, std::size_t unit, std::size_t units,
                std::uint64_t seed) {
  blocks.resize(std::min(units, kBlocksPerStratum));
  return blocks[units == blocks.size() ? unit : child_seed(~seed, unit) % blocks.size()];
}

Strata make_blocks(const Worker& worker, const Subjects& subjects, const RowDraws& draws) {
  const std::uint64_t seed = draws.plan().seed;
  const auto weight = [&](std::size_t row) {
    return subjects.weights.data() ? subjects.weights[row] : 1;
  };
  Strata strata(2);
  if (const UnitStrata* units = draws.strata()) {
    strata.resize(units->starts.size() - 1);
    worker.in_order(subjects.size(), [&](std::size_t row) {
      if (subjects.classes[row] == kOmitted) return;
      const Row unit = units->unit_of_row[0][row];
      const auto end = std::ranges::upper_bound(units->starts, unit);
      block_of(strata[end - units->starts.begin() - 1], unit - end[-1], *end - end[-1], seed)
          .add(row, weight(row));
    });
  } else if (const Urn* urn = draws.urn()) {
    worker.in_order(urn->rows.size(), [&](std::size_t i) {
      const std::size_t row = urn->rows[i];
      const Class c = subjects.classes[row];
      Block& block = draws.by_class() ? block_of(strata[c], i - c * urn->counts.of[kNegative],
                                                 urn->counts.of[c], seed)
                                      : block_of(strata[0], i, urn->rows.size(), seed);
      block.add(row, subjects.frequencies ? 1 : weight(row));
    });
  } else {
    // Large frequencies: one subject of a row stands for the row, and for the rows passed over.
    std::size_t seen[2] = {};
    worker.in_order(subjects.size(), [&](std::size_t row) {
      const Class c = subjects.classes[row];
      if (c == kOmitted) return;
      const std::size_t step = 1 + (subjects.counts.of[c] - 1) / kBlocksPerStratum;
      if (seen[c]++ % step == 0)
        strata[draws.by_class() * c].push_back({{{Row(row), 1}}, double(step) * weight(row), 1});
    });
  }
  return strata;
}

void take_away(double& left, double amount) {
  left = left - amount < 1e-12 * amount ? 0 : left - amount;
}

Buffer<double> weights_without(const Worker& worker, const Subjects& subjects, const Block& block) {
  Buffer<double> weights(subjects.size());
  const double* given = subjects.weights.data();
  worker.in_order(weights.size(), [&](std::size_t row) {
    weights[row] = subjects.classes[row] == kOmitted ? 0 : given ? given[row] : 1;
  });
  for (const auto [row, amount] : block.members) take_away(weights[row], amount);
  return weights;
}

template <class ValueWithout>
double jackknife(const Worker& worker, const Subjects& subjects, const RowDraws& draws,
                 ValueWithout value_without) {
  double squares = 0, cubes = 0;
  for (std::vector<Block>& blocks : make_blocks(worker, subjects, draws)) {
    worker.each(blocks.size(), [&](std::size_t b, const Worker& task) {
      blocks[b].value = value_without(task, blocks[b]);
    });
    std::erase_if(blocks, [](const Block& block) { return !std::isfinite(block.value); });
    double weight = 0, count = 0, centre = 0;
    for (const Block& block : blocks) {
      weight += block.copies * block.weight;
      count += block.copies;
      centre += block.copies * (block.value - blocks[0].value);
    }
    for (const Block& block : blocks) {
      const double influence =
          (centre / count - (block.value - blocks[0].value)) * (1 - block.weight / weight);
      squares += block.copies * influence * influence;
      cubes += block.copies * influence * influence * influence;
    }
  }
  const double divisor = 6 * squares * std::sqrt(squares);  // It may underflow.
  return divisor > 0 ? cubes / divisor : 0;
}

}  // namespace

double acceleration(const Worker& worker, const RowDraws& draws, const OfWeights& estimate) {
  const Subjects& subjects = draws.drawn(*draws.cohorts()[0].subjects);
  return jackknife(worker, subjects, draws, [&](const Worker& task, const Block& block) {
    return estimate(task, weights_without(task, subjects, block).data());
  });
}

double acceleration(const Worker& worker, const SortedMarker& marker, const Statistic& statistic,
                    const RowDraws& draws) {
  const TieTable& table = marker.table;
  const Buffer<Row> cell_of_group(table.tie_groups);
  const std::size_t cells =
      merge_tie_groups(worker, table, statistic.detail(), cell_of_group.data());
  const Class* classes = marker.subjects->classes.data();
  const auto amount_of = [&](Weights* amounts, std::size_t row) -> double& {
    return amounts[cell_of_group[table.tie_group_of_row[row]]].of[classes[row]];
  };
  const auto value_of = [&](const Worker& task, auto fill) -> double {
    const Buffer<Weights> points(cells + 1);
    const auto curve = tabulate(task, points.data(), cells, fill);
    const bool usable = curve.back().of[kNegative] > 0 && curve.back().of[kPositive] > 0;
    return usable ? evaluate(task, statistic, curve, marker.smoothing) : NAN;
  };
  if (const DrawnFollowUp* follow_up = draws.cohorts()[0].follow_up) {
    // G is estimated without the block, which moves the weights of all other rows.
    return acceleration(worker, draws, [&](const Worker& task, double* weights) -> double {
      if (!follow_up->is_complete(task, weights)) return NAN;
      follow_up->reweigh(task, weights, weights);
      return value_of(task, [&](Weights* amounts) {
        task.in_order(marker.subjects->size(), [&](std::size_t row) {
          if (classes[row] != kOmitted) amount_of(amounts, row) += weights[row];
        });
      });
    });
  }
  std::vector<Weights> whole(cells);
  table.visit([&](auto curve) {
    worker.in_order(table.tie_groups, [&](std::size_t g) {
      for (Class c : {kNegative, kPositive})
        whole[cell_of_group[g]].of[c] += curve[g + 1].of[c] - curve[g].of[c];
    });
  });
  return jackknife(worker, *marker.subjects, draws, [&](const Worker& task, const Block& block) {
    return value_of(task, [&](Weights* amounts) {
      std::ranges::copy(whole, amounts);
      for (const auto [row, amount] : block.members) take_away(amount_of(amounts, row), amount);
    });
  });
}

std::array<double, 2> bca_levels(const Worker& worker, std::span<const double> replicates,
                                 double estimate, double acceleration, double tail) {
  double twice_below = 0, defined = 0;
  worker.in_order(replicates.size(), [&](std::size_t r) {
    twice_below +=
        (replicates[r] < estimate - kRoundingError) + (replicates[r] <= estimate + kRoundingError);
    defined += !std::isnan(replicates[r]);
  });
  if (twice_below == 0 || twice_below == 2 * defined) return {NAN, NAN};
  const double bias = normal_quantile(twice_below / (2 * defined)), z = normal_quantile(tail);
  const auto level = [&](double shifted) {
    const double stretch = 1 - acceleration * shifted;
    return stretch <= 0 ? double(shifted > 0) : normal_cdf(bias + shifted / stretch);
  };
  return {level(bias + z), level(bias - z)};
}

}  // namespace rankroc
