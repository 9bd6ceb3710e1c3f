"""The public names of the package."""

import rankroc.lowlevel as lowlevel
import rankroc.studies as studies
from rankroc._analyses.compare.all_pairs import compare_all
from rankroc._analyses.compare.crossings import crossings
from rankroc._analyses.compare.hanley_mcneil import hanley_mcneil_test
from rankroc._analyses.compare.multireader import multireader
from rankroc._analyses.compare.two_markers import auc_difference, compare, delong_test
from rankroc._analyses.curves.roc import Roc, roc
from rankroc._analyses.feature_ranking import rank_features
from rankroc._analyses.marker.by_group import auc_by_group
from rankroc._analyses.marker.concordance import concordance, pair_counts
from rankroc._analyses.marker.interval import auc_interval
from rankroc._analyses.marker.multiclass import multiclass_auc
from rankroc._analyses.marker.multilabel import multilabel_auc
from rankroc._analyses.marker.test import auc_test
from rankroc._analyses.marker.values import auc, average_precision, partial_auc
from rankroc._analyses.risk.calibration import calibration
from rankroc._analyses.risk.decisions import decision_curve
from rankroc._analyses.risk.spread import risk_spread
from rankroc._analyses.streams.accumulator import Accumulator
from rankroc._inputs.survival import Survival
from rankroc._kernel.config import show_config
from rankroc._plans.power import power, sample_size
from rankroc._results.comparisons import Comparison, Contrast
from rankroc._results.crossings import Crossings
from rankroc._results.decisions import DecisionCurve
from rankroc._results.diagnostic_table import DiagnosticTable
from rankroc._results.estimates import Estimate, HypothesisTest
from rankroc._results.features import FeatureRanking
from rankroc._results.groups import GroupAucs, Heterogeneity
from rankroc._results.many import MultipleComparison
from rankroc._results.pairs import PairCounts
from rankroc._results.plans import SampleSize, WidthPlan
from rankroc._results.points import Band, BestThreshold, Components, OperatingPoints
from rankroc._results.readers import Multireader
from rankroc._results.risks import Calibration, CalibrationCurve, CalibrationTest, RiskSpread
from rankroc._results.smooth import GoodnessOfFit, SmoothRoc
from rankroc._results.smooth_calibration import SmoothCalibration
from rankroc._results.table import Table
from rankroc._statistics.concordance import Concordance
from rankroc._statistics.definitions import (
    AUC,
    AtThreshold,
    AveragePrecision,
    PartialAUC,
    SensitivityAt,
    SmoothAUC,
    SpecificityAt,
    Statistic,
)
from rankroc._statistics.risks import BrierScore, NetBenefit
from rankroc._warnings import DegenerateDataWarning

__all__ = [
    "AUC",
    "Accumulator",
    "AtThreshold",
    "AveragePrecision",
    "Band",
    "BestThreshold",
    "BrierScore",
    "Calibration",
    "CalibrationCurve",
    "CalibrationTest",
    "Comparison",
    "Components",
    "Concordance",
    "Contrast",
    "Crossings",
    "DecisionCurve",
    "DegenerateDataWarning",
    "DiagnosticTable",
    "Estimate",
    "FeatureRanking",
    "GoodnessOfFit",
    "GroupAucs",
    "Heterogeneity",
    "HypothesisTest",
    "MultipleComparison",
    "Multireader",
    "NetBenefit",
    "OperatingPoints",
    "PairCounts",
    "PartialAUC",
    "RiskSpread",
    "Roc",
    "SampleSize",
    "SensitivityAt",
    "SmoothAUC",
    "SmoothCalibration",
    "SmoothRoc",
    "SpecificityAt",
    "Statistic",
    "Survival",
    "Table",
    "WidthPlan",
    "auc",
    "auc_by_group",
    "auc_difference",
    "auc_interval",
    "auc_test",
    "average_precision",
    "calibration",
    "compare",
    "compare_all",
    "concordance",
    "crossings",
    "decision_curve",
    "delong_test",
    "hanley_mcneil_test",
    "lowlevel",
    "multiclass_auc",
    "multilabel_auc",
    "multireader",
    "pair_counts",
    "partial_auc",
    "power",
    "rank_features",
    "risk_spread",
    "roc",
    "sample_size",
    "show_config",
    "studies",
]
