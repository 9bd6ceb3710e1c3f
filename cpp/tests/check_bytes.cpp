// Turns any bytes into a check and its data. After a Header they are Runs, so that a short input
// can spell long columns. A column that is too short repeats.
#include <bit>
#include <cfloat>
#include <cstring>

#include "kernel/infra/seeds.hpp"
#include "tests/checks.hpp"

namespace rankroc::tests {
namespace {

struct Header {
  std::uint8_t check, kind, seed, width;
  std::uint8_t rows, octave;
  std::int8_t past_edge;
  std::uint8_t spare;
};

struct Run {
  std::uint8_t column, form, shift, scatter;
  std::uint16_t length, period;
  std::uint64_t first, step;
};

enum Field { kScores, kTimes, kRowWeights, kClasses, kKeys, kFields };
std::vector<double> spelled[kFields];

double random_score(int kind, std::size_t row) {
  const double x = noise();
  switch (kind) {
    case 0: return x;
    case 1: return 1 / (1 + std::exp(25 * x));
    case 2: return std::round(100 * x) / 100;
    case 3: return x > 0 ? -0.0 : 0.0;
    case 4: return x > 0.5 ? HUGE_VAL : x < -1 ? -HUGE_VAL : x;
    case 5: return x > 2.5 ? -1e300 : 1 + double(generator() % 5000) * 0x1p-52;
    case 6: return std::ldexp(x, int(generator() % 2000) - 1070);
    case 7: return double(row / 3);
    case 8: return -double(std::max<std::size_t>(row, 3000));
    case 9: return x > 0 ? 0 : x;
    case 10: return double(row % 2 ? row : ~row % 100'000);  // Sawtooth.
    case 11: return double(row % 1024) * (row / 1024 % 2 ? 1 : -1);
    case 12: return generator() % 100 ? 0 : 1 / (x * x * x);
    case 13: return generator() % 16 ? 0.25 : std::round(3 * x) / 4;
    case 14: return x > 0 ? 0.5 : generator() % 2000 ? -3 : x;
    case 15: return double(row) - (generator() % 3000 ? 0 : 1);
    case 16: return -double(row);
    default: return 1 + std::ldexp(double(generator() % 4), -int(generator() % 4) * 17);
  }
}

double value_in(const Run& run, std::size_t i) {
  static constexpr double kSpecial[] = {
      0,      -0.0,     1,         -1,      0.5,         2,           3,      0.1,
      NAN,    HUGE_VAL, -HUGE_VAL, DBL_MAX, -DBL_MAX,    DBL_MIN,     5e-324, 1e-310,
      1e-160, 1e-100,   1e-50,     1e-17,   1 - 0x1p-53, 1 + 0x1p-52, 255,    256,
      65'535, 65'536,   0x1p31,    0x1p32,  0x1p53,      1e50,        1e100,  1e160};
  const std::uint64_t place = (run.scatter % 2 ? generator() : i) % (1 + run.period);
  const std::uint64_t bits = run.first + place * run.step;
  switch (run.form % 6) {
    case 0: return std::bit_cast<double>(bits);
    case 1: return double(run.first % 4 + place * (run.step % 4));
    case 2: return kSpecial[bits % std::size(kSpecial)];
    case 3: return random_score(int(run.first % kKinds), place);
    case 4: return std::ldexp(1.1, int(run.first % 2098) - 1074 + int(place % (1 + run.step % 64)));
    default: return double(bits % 256) / 255;
  }
}

void spell_columns(const std::uint8_t* bytes, std::size_t size, std::size_t most) {
  for (Run run; size >= sizeof run; bytes += sizeof run, size -= sizeof run) {
    std::memcpy(&run, bytes, sizeof run);
    std::vector<double>& column = spelled[run.column % kFields];
    const std::size_t length = 1 + (run.length >> run.shift % 17);
    for (std::size_t i = 0; i < length && column.size() < most; ++i)
      column.push_back(value_in(run, i));
  }
}

double spelled_or(Field field, std::size_t row, double usual) {
  const std::vector<double>& column = spelled[field];
  return column.empty() ? usual : column[row % column.size()];
}

std::int64_t integer_or(Field field, std::size_t row, std::int64_t usual) {
  if (spelled[field].empty()) return usual;
  const double x = spelled_or(field, row, 0);
  return std::abs(x) < 0x1p63 && x == std::floor(x) ? std::int64_t(x)
                                                    : std::bit_cast<std::int64_t>(x);
}

// Mostly small, and often near a size at which some kernel changes its route.
std::size_t rows_of(const Header& header) {
  static constexpr int kEdges[] = {16,   32,   64,   96,     128,    256,    400,    512,    600,
                                   1024, 4096, 8192, 16'384, 32'768, 40'000, 65'536, 131'072};
  if (header.octave < 128) return header.rows >> header.octave % 6;
  if (header.octave < 192) return std::size_t{header.rows} << header.octave % 8;
  return std::size_t(kEdges[header.rows % std::size(kEdges)] + header.past_edge % 3);
}

struct Check {
  void (*run)(std::size_t rows, int kind);
  std::size_t fewest_rows, most_rows;
};

std::size_t width = 1;  // How many features, predictors or vectors there are.

const Check kChecks[] = {
    {check_vector, 4, 33'000},
    {check_weighted_ranking, 4, 66'000},
    {check_placement_sums, 4, 1100},
    {check_resampling, 4, 600},
    {check_lanes, 4, 1100},
    {check_replicate_summary, 0, 9000},
    {check_censoring, 1, 132'000},
    {check_horizon_aucs, 2, 41'000},
    {check_censored_draws, 4, 1100},
    {check_concordance, 1, 300},
    {check_long_concordance, 4, 132'000},
    {check_corrected_variances, 4, 30},
    {check_streams, 1, 33'000},
    {check_plain_auc, 4, 9000},
    {check_risks, 2, 132'000},
    {check_smooth_calibration, 2, 33'000},
    {check_generator, 1, 9000},
    {check_formulas, 0, 40},
    {[](std::size_t n, int) { check_segments(n); }, 1, 132'000},
    {[](std::size_t n, int) { check_text_codes(n); }, 0, 132'000},
    {[](std::size_t n, int kind) { check_features(n, width, kind); }, 8, 9000},
    {[](std::size_t n, int kind) { check_markers(n, n > 130 ? 2 : width, kind); }, 8, 66'000},
    {[](std::size_t n, int kind) { check_any_regression(n, width, kind); }, 4, 9000},
    {[](std::size_t n, int) { check_batch(n, 15 * width); }, 2, 130},
    {check_pooled_rows, 4, 9000},
};

}  // namespace

double score(int kind, std::size_t row) {
  if (spelled[kScores].empty()) return random_score(kind % kKinds, row);
  return is_missing(row, 0) ? 0 : spelled_or(kScores, row, 0);
}

double risk(int kind, std::size_t row) {
  const double x = score(kind, row);
  return 0 <= x && x <= 1 ? x : 1 / (1 + std::exp(-x));
}

bool is_missing(std::size_t row, std::size_t rarity) {
  return std::isnan(spelled_or(kScores, row, rarity && generator() % rarity == 0 ? NAN : 0));
}

double time_or(std::size_t row, double usual) {
  const double time = spelled_or(kTimes, row, usual);
  return std::isnan(time) ? usual : time;
}

double weight_or(std::size_t row, double usual) {
  const double weight = std::abs(spelled_or(kRowWeights, row, usual));
  return weight <= 1e284 ? weight : usual;
}

double frequency_or(std::size_t row, double usual) {
  return std::min(std::ceil(weight_or(row, usual)), 0x1p33);
}

void narrow_range(std::vector<double>& weights) {
  double least = 1e-300;
  for (const double weight : weights) least = std::max(least, weight * 1e-80);
  for (double& weight : weights) weight = weight > 0 ? std::max(weight, least) : 0;
}

std::int64_t key_or(std::size_t row, std::int64_t usual) { return integer_or(kKeys, row, usual); }

std::size_t class_below(std::size_t row, std::size_t bound) {
  return std::uint64_t(integer_or(kClasses, row, std::int64_t(generator()))) % bound;
}

std::size_t key_below(std::size_t row, std::size_t bound) {
  return std::uint64_t(key_or(row, std::int64_t(generator()))) % bound;
}

void check_bytes(const std::uint8_t* bytes, std::size_t size) {
  Header header;
  if (size < sizeof header) return;
  std::memcpy(&header, bytes, sizeof header);
  const Check& check = kChecks[header.check % std::size(kChecks)];
  const std::size_t rows = std::max(check.fewest_rows, rows_of(header) % (check.most_rows + 1));
  width = 1 + header.width % 20;
  generator.seed(header.seed);
  foreseen_random = 1 + header.seed;
  active_routines = supported_routines()[header.seed % supported_routines().size()];
  spell_columns(bytes + sizeof header, size - sizeof header, std::max<std::size_t>(rows, 4096));
  check.run(rows, header.kind);
  for (std::vector<double>& column : spelled) column.clear();
  foreseen_random = 0;
}

}  // namespace rankroc::tests
