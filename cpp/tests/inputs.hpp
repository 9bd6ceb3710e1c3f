// What the checks take their data from: a seeded generator, or columns that a fuzzer's bytes spell.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace rankroc::tests {

inline std::mt19937_64 generator;

inline double noise() { return std::normal_distribution<double>()(generator); }

// Each of these gives the fuzzer's value for a row, if its bytes spell that column.

// Otherwise one of kKinds awkward distributions. It is never NaN.
inline constexpr int kKinds = 18;
double score(int kind, std::size_t row);
// The score if it lies in [0, 1], and else its logistic function.
double risk(int kind, std::size_t row);
// Whether the fuzzer's score is NaN. Otherwise by a chance of one in `rarity`, where 0 is never.
bool is_missing(std::size_t row, std::size_t rarity);

double time_or(std::size_t row, double usual);    // Never NaN.
double weight_or(std::size_t row, double usual);  // From 0 up to what the kernel accepts.
std::int64_t key_or(std::size_t row, std::int64_t usual);

// Otherwise at random. The first is for labels and events, and the second for units and groups.
std::size_t class_below(std::size_t row, std::size_t bound);
std::size_t key_below(std::size_t row, std::size_t bound);

// 1 by a chance of one in `rarity`, and else 0. The first four rows have two of each.
inline double label(std::size_t row, std::size_t rarity) {
  return row < 4 ? double(row % 2) : class_below(row, rarity) == 0;
}

// One of (n + 1) / 2 units, of which the first rows fill each in turn.
inline std::uint32_t unit_of(std::size_t row, std::size_t n) {
  const std::size_t units = (n + 1) / 2;
  return std::uint32_t(row < units ? row : key_below(row, units));
}

// A whole weight, of which a million still add up exactly.
double frequency_or(std::size_t row, double usual);

// Raises the lightest weights, other than 0, to what a censored outcome or a concordance accepts.
void narrow_range(std::vector<double>& weights);

// Runs the check that the bytes choose, on the columns that they spell.
void check_bytes(const std::uint8_t* bytes, std::size_t size);

}  // namespace rankroc::tests
