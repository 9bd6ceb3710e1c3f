// The arithmetic of the default intervals and tests. docs/methods.md gives the formulas, and says
// where the constants come from. NaN in a number that a result depends on gives NaN.
#pragma once

namespace rankroc {

// The limits of each marker that mover_pivot() takes are at this many standard errors.
inline constexpr double kAnchor = 1.959963984540054;

struct Ends {
  double low, high;
};

// An estimate in [0, 1], and how many independent subjects each class is worth.
struct Share {
  double estimate, variance, m, n;
};

// At a distance d to one side of the estimate, the variance is variance + slope * d.
struct PivotSide {
  double variance, slope;
};

// Refers (estimate - value) / sqrt(variance(value)) to Student's t.
struct Pivot {
  double estimate, df;
  PivotSide below, above;
  double far_slope;  // The variance also grows by this times any excess of |value| over |estimate|.
};

// Two AUCs on the same subjects, with the variance of their difference. m and n are as in Share.
struct PairedShares {
  double a, b, variance, m, n, n_positives, n_negatives;
};

struct Slopes {
  double slope, far_slope;
};

// A marker's own moments, and how far its limits lie below and above it.
struct MoverMarker {
  double variance, df, below, above;
};

// (v1 + v2)^2 / (v1^2 / df1 + v2^2 / df2), which is infinite if both variances are 0.
double satterthwaite(double v1, double df1, double v2, double df2);

// 1 / df = 1 / (kish - 1) - 1 / (rows - 1), so that df is infinite for equal weights.
double lost_to_weights(double kish, double rows);

// Solves (x - share)^2 = k x (1 - x), where k is z^2 over the sample size.
Ends wilson_limits(double share, double k);

// variance / (estimate * (1 - estimate)), shrunk towards (1 / m + 1 / n) / 2. That is about its
// value as the classes cease to overlap, where the data say little of it.
double shrunken_ratio(Share share);
double shrunken_statistic(Share share, double null);
Ends shrunken_limits(Share share, double critical);
// How far the limits at kAnchor lie below and above the estimate.
Ends shrunken_half_widths(Share share);

// Combines two distances to limits (Zou and Donner, Stat Med 2008; 27: 1693-1702).
double mover_distance(double x, double y, double correlation);

// Markers that agree on every subject may differ on the next. The 95% limits of their difference
// lie at least this far from it, for a statistic whose bounds are `span` apart.
double least_distance(double span, double m, double n);

// The slope that keeps 95% limits about a distance away, however small the variance.
double slope_to_keep(double distance, double variance);

// The side whose limit at kAnchor standard errors lies at a distance.
PivotSide side_through(double distance, double variance);

// Near 0 or 1 an AUC's error comes from a few misranked subjects, whom a sample may lack. The
// slope allows for them where the data cannot rule them out, most of all in the smaller of two
// unequal classes. The far slope lets the variance grow with the size of the difference.
Slopes paired_slopes(PairedShares aucs);

// `positive` and `negative` are what each class adds to the variance, or NaN if that is unknown.
Pivot paired_pivot(double estimate, double df, PairedShares aucs, double positive, double negative);

// Combines the markers' own limits, and keeps those of the difference at least `least` away.
// `same_subjects` is 0 or 1.
Pivot mover_pivot(double estimate, double variance, double df, double same_subjects, double least,
                  MoverMarker a, MoverMarker b);

double pivot_statistic(Pivot pivot, double value);

// The values at which the statistic is plus and minus `critical`.
Ends pivot_limits(Pivot pivot, double critical);

}  // namespace rankroc
