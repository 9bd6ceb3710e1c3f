// Compiled once per instruction set, with RANKROC_ISA naming the namespace.
#include "kernel/simd/features.hpp"
#include "kernel/simd/lane_placements.hpp"
#include "kernel/simd/leaf_placements.hpp"
#include "kernel/simd/logistic.hpp"
#include "kernel/simd/random.hpp"
#include "kernel/simd/replicates.hpp"
#include "kernel/simd/risks.hpp"
#include "kernel/simd/special_leaves.hpp"
#include "kernel/simd/sums.hpp"
#include "kernel/simd/sweep.hpp"
#include "kernel/simd/variates.hpp"

#define RANKROC_QUOTE(name) #name
#define RANKROC_NAME(name) RANKROC_QUOTE(name)

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "rankroc needs a little-endian CPU");

namespace rankroc::RANKROC_ISA {

constinit const Routines kRoutines{
    .name = RANKROC_NAME(RANKROC_ISA),
    .make_keys = make_keys,
    .classify_bools = classify_bools,
    .classify_keys = classify_keys,
    .find_cells = find_cells,
    .count_leaf = count_leaf,
    .rank_leaf = rank_leaf,
    .sum_leaf = sum_leaf,
    .place_leaf = place_leaf,
    .count_key = count_key,
    .peel = peel,
    .transpose = transpose,
    .count_in_lanes = count_in_lanes,
    .pairs_per_row = kHasWideMinMax ? 26 : kBytes / 2,
    .sum_in_lanes = sum_in_lanes,
    .seed_stream = seed_stream,
    .draw = draw,
    .variates = variates,
    .weighted_sum = weighted_sum,
    .move_positives = move_positives,
    .rate = rate,
    .replicates = kReplicateRoutines,
    .accumulate = accumulate,
    .twice_area = twice_area,
    .squared_gaps = squared_gaps,
    .curve_sums = curve_sums,
    .logits = logits,
    .largest_magnitude = largest_magnitude,
    .centre_columns = centre_columns,
    .round_to_floats = round_to_floats,
    .logistic_risks = logistic_risks,
    .logistic_sums = logistic_sums,
    .risk_ranges = risk_ranges,
    .risk_sums = risk_sums,
    .spline_terms = spline_terms,
    .add_chosen_ranks = add_chosen_ranks,
    .lanes_reaching = lanes_reaching,
    .antilogs = antilogs,
};

constinit const SweepRoutines kSweeps{.of_counts = run_sweep<Row>, .of_weights = run_sweep<double>};

}  // namespace rankroc::RANKROC_ISA
