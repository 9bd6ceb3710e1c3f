// What each row adds to the error of an AUC: (w_i / W) * (component_i - auc), where W is the weight
// of the row's class. Omitted rows have 0. Both classes must be present.
#pragma once

#include <cmath>

#include "kernel/order/tie_table.hpp"

namespace rankroc {

// Writes the influence of rows[j] at values[j]. The table must know its rows.
void auc_influences(const Worker& worker, const Subjects& subjects, const TieTable& table,
                    double auc, std::span<const Row> rows, double* values);

struct AucInfluences {
  double auc[2] = {NAN, NAN};
  double difference = NAN;
  Buffer<double> of_row;
};

// On the AUC of one marker, or on the difference of two. Markers that rank alike give exactly 0.
AucInfluences auc_influences(const Worker& worker, const Subjects& subjects,
                             std::span<const Scores> scores);

}  // namespace rankroc
