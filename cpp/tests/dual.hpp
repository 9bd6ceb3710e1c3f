// A number with its derivative along one direction, so that a reference for an estimate also gives
// its influences. Its range is wide enough for products of any weights.
#pragma once

namespace rankroc::tests {

using Wide = long double;

struct Dual {
  Wide value = 0, slope = 0;

  friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope};
  }
  friend Dual operator*(Dual a, Wide factor) { return {a.value * factor, a.slope * factor}; }
  friend Dual operator/(Dual a, Dual b) {
    const Wide ratio = a.value / b.value;
    return {ratio, (a.slope - ratio * b.slope) / b.value};
  }
  Dual& operator+=(Dual other) { return *this = *this + other; }
};

}  // namespace rankroc::tests
