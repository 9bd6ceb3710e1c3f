// Dorfman and Alf's binormal model, by Newton's method.
//
// A negative falls below cut c with chance Phi(c), and a positive with chance Phi(b * c - a). The
// information matrix is tridiagonal in the cuts, bordered by a and b, so a step takes linear time.
#include <tuple>

#include "kernel/curve/smoothing.hpp"

namespace rankroc {
namespace {

using Vector = std::vector<double>;

double log_density(double z) { return -z * z / 2 + std::log(normal_density(0)); }

// log Phi(z) for z <= -30, by the continued fraction of Mills's ratio.
double log_far_tail(double z) {
  double denominator = -z;
  for (int k = 8; k > 0; --k) denominator = -z + k / denominator;
  return log_density(z) - std::log(denominator);
}

struct Parameters {
  double a, b;
  Vector cuts;

  double cut(Class c, std::size_t j) const { return c == kPositive ? b * cuts[j] - a : cuts[j]; }

  std::pair<double, double> bounds(Class c, std::size_t category) const {
    return {category ? cut(c, category - 1) : -HUGE_VAL,
            category < cuts.size() ? cut(c, category) : HUGE_VAL};
  }

  // One outlier among many subjects can lie so far out that its chance underflows.
  double log_chance(Class c, std::size_t category) const {
    auto [low, high] = bounds(c, category);
    if (low > 0) std::tie(low, high) = std::pair(-high, -low);
    if (high > -30) return std::log(normal_cdf(high) - normal_cdf(low));
    return log_far_tail(high) + std::log(-std::expm1(log_far_tail(low) - log_far_tail(high)));
  }
};

// The amounts in each category, least positive-looking first.
template <class Amount>
std::vector<Weights> categories_of(const Worker& worker, Curve<Amount> curve) {
  std::vector<Weights> categories;
  categories.reserve(curve.size());
  worker.in_order(curve.size() - 1, [&](std::size_t i) {
    const auto &to = curve[curve.size() - 1 - i], &from = curve[curve.size() - 2 - i];
    const Weights amount{{double(to.of[0] - from.of[0]), double(to.of[1] - from.of[1])}};
    if (amount.of[0] == 0 && amount.of[1] == 0) return;
    const auto both_lack = [&](Class c) {
      return amount.of[c] == 0 && categories.back().of[c] == 0;
    };
    if (categories.empty() || !(both_lack(kNegative) || both_lack(kPositive)))
      categories.push_back({});
    for (Class c : {kNegative, kPositive}) categories.back().of[c] += amount.of[c];
  });
  return categories;
}

// If no member of one class lies strictly inside the other's range, a step function fits the data
// exactly, and the likelihood rises for ever towards it.
bool fits_a_step(const std::vector<Weights>& categories) {
  for (Class c : {kNegative, kPositive}) {
    const auto has = [](Class wanted) {
      return [=](const Weights& amount) { return amount.of[wanted] > 0; };
    };
    const auto first = std::ranges::find_if(categories, has(c));
    const auto last = std::find_if(categories.rbegin(), categories.rend(), has(c)).base() - 1;
    if (last - first < 2 || std::none_of(first + 1, last, has(1 - c))) return true;
  }
  return false;
}

double log_likelihood(const Worker& worker, const std::vector<Weights>& categories,
                      const Parameters& p) {
  if (!(p.b > 0) || std::ranges::adjacent_find(p.cuts, std::greater_equal{}) != p.cuts.end())
    return -HUGE_VAL;
  double sum = 0;
  worker.in_order(categories.size(), [&](std::size_t j) {
    for (Class c : {kNegative, kPositive}) {
      if (categories[j].of[c] > 0) sum += categories[j].of[c] * p.log_chance(c, j);
    }
  });
  return sum;
}

// Cuts at the pooled quantiles, and a line through each class's mean and deviation on that scale.
Parameters first_guess(const Worker& worker, const std::vector<Weights>& categories,
                       Weights totals) {
  Parameters p{};
  double below = 0, mean[2] = {}, square[2] = {};
  NearbyQuantiles quantile;
  p.cuts.reserve(categories.size());
  worker.in_order(categories.size(), [&](std::size_t j) {
    const Weights& amount = categories[j];
    const double share = (amount.of[0] / totals.of[0] + amount.of[1] / totals.of[1]) / 2;
    const double middle = quantile(below + share / 2);
    for (Class c : {kNegative, kPositive}) {
      mean[c] += amount.of[c] / totals.of[c] * middle;
      square[c] += amount.of[c] / totals.of[c] * middle * middle;
    }
    if (j + 1 < categories.size()) p.cuts.push_back(quantile(below += share));
  });
  const double deviation[2] = {std::sqrt(square[0] - mean[0] * mean[0] + 0.1),
                               std::sqrt(square[1] - mean[1] * mean[1] + 0.1)};
  for (double& cut : p.cuts) cut = (cut - mean[0]) / deviation[0];
  p.a = (mean[1] - mean[0]) / deviation[1];
  p.b = deviation[0] / deviation[1];
  return p;
}

struct Step {
  Parameters change;
  double gain;  // Twice what a quadratic model expects the log likelihood to gain.
  double variance_a, variance_b, covariance;
};

// The gradient and the negated Hessian of one class's log likelihood in its own cuts.
struct Derivatives {
  Vector gradient, diagonal, beside;

  Derivatives(const Worker& worker, const std::vector<Weights>& categories, const Parameters& p,
              Class c) {
    for (Vector* part : {&gradient, &diagonal, &beside}) part->reserve(categories.size());
    double slope = 0, curvature = 0;  // What the category below a cut adds.
    worker.in_order(categories.size(), [&](std::size_t j) {
      const double amount = categories[j].of[c];
      const auto [low, high] = p.bounds(c, j);
      const double log_chance = amount > 0 ? p.log_chance(c, j) : 0;
      const auto density_over_chance = [&](double z) {
        return amount > 0 ? std::exp(log_density(z) - log_chance) : 0;
      };
      const double at_low = density_over_chance(low), at_high = density_over_chance(high);
      if (j > 0) {
        gradient.push_back(slope - amount * at_low);
        diagonal.push_back(low * gradient.back() + curvature + amount * at_low * at_low);
        beside.push_back(-amount * at_low * at_high);
      }
      slope = amount * at_high, curvature = slope * at_high;
    });
  }

  template <class Entry>
  double times(std::size_t j, Entry entry) const {
    return diagonal[j] * entry(j) + (j ? beside[j - 1] * entry(j - 1) : 0) +
           (j + 1 < diagonal.size() ? beside[j] * entry(j + 1) : 0);
  }
};

// Without the `whole` Hessian, the one term that can make it indefinite is left out.
std::optional<Step> newton_step(const Worker& worker, const Derivatives& negatives,
                                const Derivatives& positives, const Parameters& p, bool whole) {
  const std::size_t k = p.cuts.size();
  // The three right-hand sides of the cuts' system: the gradient, and the borders of a and of b.
  const Buffer<std::array<double, 3>> sides(k);
  const Buffer<double> pivot(k), factor(k);
  double aa = 0, ab = 0, bb = 0, gradient_a = 0, gradient_b = 0, gain = 0;
  for (std::size_t j = 0; j < k; ++j) {
    if ((j + 1) % kPassRows == 0) worker.check();
    const double by_ones = positives.times(j, [](std::size_t) { return 1.0; });
    const double by_cuts = positives.times(j, [&](std::size_t i) { return p.cuts[i]; });
    const double slope = positives.gradient[j];
    auto& side = sides[j] = {negatives.gradient[j] + p.b * slope, -p.b * by_ones,
                             p.b * by_cuts - whole * slope};
    pivot[j] = negatives.diagonal[j] + p.b * p.b * positives.diagonal[j];
    if (j > 0) {
      pivot[j] -= factor[j - 1] * factor[j - 1] * pivot[j - 1];
      for (int s = 0; s < 3; ++s) side[s] -= factor[j - 1] * sides[j - 1][s];
    }
    if (!(pivot[j] > 0)) return {};
    factor[j] = (negatives.beside[j] + p.b * p.b * positives.beside[j]) / pivot[j];
    aa += by_ones - side[1] * side[1] / pivot[j];
    ab += -by_cuts - side[1] * side[2] / pivot[j];
    bb += p.cuts[j] * by_cuts - side[2] * side[2] / pivot[j];
    gradient_a += -slope - side[1] * side[0] / pivot[j];
    gradient_b += p.cuts[j] * slope - side[2] * side[0] / pivot[j];
    gain += side[0] * side[0] / pivot[j];
  }
  const double determinant = aa * bb - ab * ab;
  if (!(aa > 0 && determinant > 0)) return {};
  const double a = (bb * gradient_a - ab * gradient_b) / determinant,
               b = (aa * gradient_b - ab * gradient_a) / determinant;
  Step step{{a, b, Vector(k)},
            gain + a * gradient_a + b * gradient_b,
            bb / determinant,
            aa / determinant,
            -ab / determinant};
  for (std::size_t j = k; j-- > 0;) {
    step.change.cuts[j] = (sides[j][0] - a * sides[j][1] - b * sides[j][2]) / pivot[j] -
                          (j + 1 < k ? factor[j] * step.change.cuts[j + 1] : 0);
  }
  return step;
}

Parameters moved(Parameters p, const Parameters& change, double length) {
  p.a += length * change.a;
  p.b += length * change.b;
  for (std::size_t j = 0; j < p.cuts.size(); ++j) p.cuts[j] += length * change.cuts[j];
  return p;
}

}  // namespace

template <class Amount>
LikelihoodFit maximise_likelihood(const Worker& worker, Curve<Amount> curve) {
  std::vector<Weights> categories = categories_of(worker, curve);
  if (fits_a_step(categories)) return {};
  // Shares keep the arithmetic in range for any weights.
  const double size = double(curve.back().of[kNegative]) + curve.back().of[kPositive];
  const Weights totals{{curve.back().of[kNegative] / size, curve.back().of[kPositive] / size}};
  for (Weights& amount : categories) amount = {{amount.of[0] / size, amount.of[1] / size}};
  Parameters p = first_guess(worker, categories, totals);
  double likelihood = log_likelihood(worker, categories, p);
  // Ten steps are usual. Data that are nearly a step have a long curved ridge, and take thousands.
  const auto most_steps = std::clamp<std::size_t>(20'000'000 / categories.size(), 300, 20'000);
  for (std::size_t steps = 0; steps < most_steps; ++steps) {
    worker.check();
    const Derivatives negatives(worker, categories, p, kNegative),
        positives(worker, categories, p, kPositive);
    const auto whole = newton_step(worker, negatives, positives, p, true);
    const auto step = whole ? whole : newton_step(worker, negatives, positives, p, false);
    if (!step) break;
    if (whole && step->gain < 1e-17) {
      LikelihoodFit fit{{p.a, p.b},
                        step->variance_a / size,
                        step->variance_b / size,
                        step->covariance / size,
                        likelihood * size,
                        0,
                        p.cuts};
      worker.in_order(categories.size(), [&](std::size_t j) {
        for (Class c : {kNegative, kPositive}) {
          const double expected = totals.of[c] * std::exp(p.log_chance(c, j)),
                       gap = categories[j].of[c] - expected;
          if (gap != 0) fit.pearson += size * gap * gap / expected;
        }
      });
      return fit;
    }
    // Near the maximum the gain is below the likelihood's rounding error.
    const double lowest = likelihood - 1e-12 * std::abs(likelihood);
    double length = 1;
    while (length > 1e-12 && !((likelihood = log_likelihood(
                                    worker, categories, moved(p, step->change, length))) >= lowest))
      length /= 2;
    if (!(likelihood >= lowest)) break;
    p = moved(p, step->change, length);
  }
  return {};
}

template LikelihoodFit maximise_likelihood(const Worker&, Curve<std::uint32_t>);
template LikelihoodFit maximise_likelihood(const Worker&, Curve<double>);

}  // namespace rankroc
