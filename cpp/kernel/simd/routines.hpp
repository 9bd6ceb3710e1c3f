// The vectorised inner loops. simd/ is compiled once per instruction set and fills one table each.
#pragma once

#include "kernel/infra/types.hpp"
#include "kernel/simd/replicate_types.hpp"

namespace rankroc {

inline constexpr std::size_t kMaxLeaf = 8192;
// What a pass over a long column reads at a time.
inline constexpr std::size_t kBlockRows = 1024;

// How many short vectors are counted at once, one to a lane.
inline constexpr std::size_t kVectorsInLanes = 32;

// Up to kMaxLeaf rows, none omitted: the unit that is ordered in registers and the L1 cache.
struct Leaf {
  const Key* keys;
  const Class* classes;
  std::size_t size;
  KeyRange range;
  bool floating;          // The keys were made from floating-point scores.
  std::int32_t* scratch;  // leaf_scratch(size) elements, aligned to 64 bytes.
};

static constexpr std::size_t leaf_scratch(std::size_t size) { return 2 * (size / 256 + 2) * 256; }

// What one tie group adds to a doubled count of concordant pairs, given the positives ranked before
// it and the negatives ranked after it. It is static, so each instruction set has its own copy.
static constexpr std::uint64_t twice_with_tie_group(Counts tied, std::uint64_t positives_before,
                                                    std::uint64_t negatives_after) {
  return tied.of[kNegative] * (tied.of[kPositive] + 2 * positives_before) +
         2 * negatives_after * tied.of[kPositive];
}

// 2^bits cells in key order, laid over some ascending keys. The outer cells take all keys beyond.
struct Grid {
  const Key* landmarks;
  std::size_t size;
  bool floating;
  int bits;
};

// A place in a ranking is described by its class, plus this bit where its tie group ends.
inline constexpr std::uint8_t kTieGroupEnd = 2;

// Eight xoshiro256++ generators side by side, whatever the vector width.
struct alignas(64) Stream {
  std::uint64_t state[4][8];
};
inline constexpr std::size_t kDrawsPerStep = 16;

// Uniform on [0, 1), standard exponential, and standard normal.
enum class Variate : std::uint8_t { kUniform, kExponential, kNormal };
inline constexpr std::size_t kVariatesPerStep = 16, kVariatesPerRound = 64, kSumsPerStep = 32;

// The first two are, per class, the sum of (placement - centre)^2; see curve/placements.hpp.
// The third is (N^3 - sum of t^3) / 3 over the sizes t of the tie groups. To avoid cancellation it
// is summed as t * start * stop, for a group that fills the places [start, stop).
struct CurveSums {
  static constexpr int kRankSpread = 2;
  double of[3];
};

// All that DeLong's moments need from one or two markers of at most kMaxLeaf rows, exactly.
struct PlacementSums {
  std::int64_t twice_concordant[2];
  // Of the placements (see curve/placements.hpp), or of their gaps between two markers.
  ByClass<std::int64_t> squares;
  std::int64_t tie_cubes;  // For one marker, the sum of t^3 over the sizes t of the tie groups.
};

inline constexpr std::size_t kVectorsInGroup = 16;
// A group's sums must fit in 32 bits, which they do up to 1,290 rows.
inline constexpr std::size_t kFewestRowsInLanes = 16, kMostRowsInLanes = 1024;

struct GroupKeys {
  const Key* keys;  // The vectors end to end.
  KeyRange range;
  bool floating;
  const char* upcoming;  // As many bytes as the keys take are prefetched here.
};

// kVectorsInGroup vectors that are sorted at once, one to a lane.
struct VectorGroup {
  GroupKeys markers[2];  // The second may have no keys.
  const Class* classes;
  std::size_t class_pitch;  // From one vector's classes to the next one's.
  std::size_t rows;
  std::int32_t* scratch;  // lane_scratch(rows) elements.
};

static constexpr std::size_t lane_scratch(std::size_t rows) {
  return 3 * (rows + 16) * kVectorsInGroup;
}

// Memory that will be read later, and that arithmetic may meanwhile bring into the cache.
struct Upcoming {
  std::uintptr_t next = 0, end = 0;
};

// An intercept and terms - 1 covariates. Each array may be read as a Buffer may, past its end.
// No row is omitted.
struct LogisticModel {
  const Class* classes;
  std::size_t rows;
  std::size_t terms;
  const double* const* covariates;
  const double* offset;  // May be null.
  // The covariates in single precision. If given, the information is summed from them, at twice the
  // speed. The score and the deviance never are, so the maximum stays where it is.
  const float* const* rough_covariates = nullptr;
  Upcoming* upcoming = nullptr;     // Only for a model that one thread evaluates.
  const double* weights = nullptr;  // Each row's factor in the log likelihood, if not 1.
};

// Logistic sums are lines of `terms` numbers: the score in two parts, the information, which is
// filled up to its diagonal, and a spare line. The deviance comes last.
static constexpr std::size_t logistic_sums_size(std::size_t terms) {
  return (terms + 3) * terms + 1;
}

// The lowest and highest risk of each class: 1 and 0 if it has no rows.
struct RiskRanges {
  double low[2], high[2];
};

// Weighted sums of p, e^2, e f, f^2 p (1 - p), p^2 and e^4, for a risk p with the error
// e = outcome - p, and f = 1 - 2 p.
struct RiskSums {
  static constexpr int kCount = 6;
  double of[kCount];
};

// How many permutations of the labels are carried side by side.
inline constexpr std::size_t kPermutationLanes = 128;

// A bit for each of them: whether it puts some member in the class.
struct Choices {
  std::uint8_t bits[kPermutationLanes / 8];
};

struct RankedMember {
  Row member;
  std::int32_t rank;
};

struct Routines {
  const char* name;

  // Keys of `n` adjacent values in native byte order (not float16), in reverse order if `flip`.
  KeyRange (*make_keys)(const void* values, Dtype type, std::size_t n, bool flip, Key* keys);
  // Classes of boolean labels. Returns the number of positives.
  std::size_t (*classify_bools)(const void* labels, std::size_t n, Class* classes);
  // Classes of labels. Returns how many equal `negative` and how many `positive`.
  Counts (*classify_keys)(const Key* labels, std::size_t n, Key negative, Key positive,
                          Class* classes);
  // The cell of each key, rounding `n` up to whole vectors.
  void (*find_cells)(const Grid& grid, const Key* keys, std::size_t n, std::uint32_t* cells);

  // Twice the number of concordant pairs, a tie counting as half of one.
  std::uint64_t (*count_leaf)(const Leaf& leaf);
  // The leaf's rows (their positions, if `rows` is null) by ascending key, with their marks.
  void (*rank_leaf)(const Leaf& leaf, const Row* rows, Row* order, std::uint8_t* marks);
  PlacementSums (*sum_leaf)(const Leaf& leaf);
  // As count_leaf, and writes each placement at its row (its position, if `rows` is null).
  std::uint64_t (*place_leaf)(const Leaf& leaf, const Row* rows, std::int64_t* placements);
  // Counts the rows that have `key`. peel() also copies out the others.
  Counts (*count_key)(const Leaf& leaf, Key key);
  Counts (*peel)(const Leaf& leaf, Key key, Key* keys, Class* classes);

  // Puts row i of kVectorsInLanes adjacent vectors side by side at lines + places[i].
  void (*transpose)(const Key* vectors, std::size_t rows, const Row* places, Key* lines);
  // As count_leaf for kVectorsInLanes vectors, from a line for each negative and then each
  // positive. It prefetches as many keys at `upcoming`.
  void (*count_in_lanes)(const Key* lines, Counts counts, const char* upcoming,
                         std::int64_t* twice);
  // count_in_lanes is faster than count_leaf up to this many pairs for each row.
  std::size_t pairs_per_row;
  // Writes the sums of each vector. Returns a bit for each whose sums rounding may have spoilt.
  std::uint32_t (*sum_in_lanes)(const VectorGroup& group, PlacementSums* sums);

  void (*seed_stream)(std::uint64_t seed, Stream& stream);
  // `n` unbiased draws from [0, bound), rounded up to a multiple of kDrawsPerStep.
  void (*draw)(Stream& stream, std::uint32_t bound, std::size_t n, std::uint32_t* draws);

  // Writes values[first..stop) of a seed's stream, widened to multiples of kVariatesPerRound.
  void (*variates)(Variate kind, std::uint64_t seed, std::size_t first, std::size_t stop,
                   double* values);
  // sums[i] is that of weights[k] * terms[k * stride + i]. It rounds `n` up to kSumsPerStep.
  void (*weighted_sum)(const double* terms, std::size_t stride, const double* weights,
                       std::size_t n_terms, std::size_t n, double* sums);
  // A positive's score is shift + scale * noise, and a negative's is the noise.
  void (*move_positives)(const double* noise, const Class* classes, double shift, double scale,
                         std::size_t n, double* scores);
  // Replaces each score by 1 + the number of cuts at or below it.
  void (*rate)(const double* cuts, std::size_t n_cuts, std::size_t n, double* scores);
  ReplicateRoutines replicates;

  // Adds to each of points[1..n] all the points before it.
  void (*accumulate)(Counts* points, std::size_t n);
  // Twice the area under the line through points[0..n].
  std::uint64_t (*twice_area)(const Counts* points, std::size_t n);
  // Per class, the sum of (a - b - centre)^2, in an order that is the same for every width.
  Weights (*squared_gaps)(const std::int64_t* a, const std::int64_t* b, const Class* classes,
                          std::size_t n, Weights centre);
  // Over the groups between points[0..n], in such an order too.
  CurveSums (*curve_sums)(const Counts* points, std::size_t n, Weights centre);

  // The log odds of probabilities strictly between 0 and 1, rounding `n` up to whole vectors.
  void (*logits)(const double* probabilities, std::size_t n, double* values);
  // The largest absolute value, or NaN if there is one.
  double (*largest_magnitude)(const double* values, std::size_t n);
  // Copies `n` rows of `count` adjacent doubles, each less its column's centre, to the columns from
  // row `first` on. `n` is a multiple of 8, and 7 values past the last may be read.
  void (*centre_columns)(const char* rows, std::size_t n, std::size_t count, const double* centres,
                         double* const* columns, std::size_t first);
  // The nearest floats, rounding `n` up to whole vectors.
  void (*round_to_floats)(const double* values, std::size_t n, float* floats);
  // The risks of all rows, rounding them up to whole vectors.
  void (*logistic_risks)(const LogisticModel& model, const double* coefficients, double* risks);
  // Over rows [first, first + n), in an order that is the same for every width.
  void (*logistic_sums)(const LogisticModel& model, const double* coefficients, std::size_t first,
                        std::size_t n, bool with_information, double* sums);

  // These two read their arrays as a Buffer may be read. The weights may be null.
  RiskRanges (*risk_ranges)(const double* risks, const Class* classes, std::size_t n);
  RiskSums (*risk_sums)(const double* risks, const Class* classes, const double* weights,
                        std::size_t n);
  // Spline::write_terms, for two knots or more.
  void (*spline_terms)(const double* knots, std::size_t n_knots, const double* values,
                       std::size_t n, double* const* columns);

  // Adds to each permutation's sum the ranks of its chosen members, which must add up in 32 bits,
  // or in 16 if `narrow`.
  void (*add_chosen_ranks)(const RankedMember* ranked, std::size_t n, const Choices* chosen,
                           bool narrow, double* sums);
  // Turns each sum into z = sum * scale, or its size if `folded`. Lists and counts the lanes where
  // z reaches `observed`, unless [observed, z] lies within that lane's [low, high].
  std::size_t (*lanes_reaching)(double* sums, double scale, bool folded, double observed,
                                const double* lows, const double* highs, std::uint8_t* lanes);
  // exp(ln_base * log), perhaps less one, rounding `n` up to whole vectors. Exponents stop at 700.
  void (*antilogs)(const double* logs, std::size_t n, double ln_base, bool less_one,
                   double* values);
};

namespace baseline {
extern const Routines kRoutines;
}
namespace avx2 {
extern const Routines kRoutines;
}
namespace avx512 {
extern const Routines kRoutines;
}

}  // namespace rankroc
