"""The public names of the package."""

import rankroc.studies as studies
from rankroc._analyses.comparison import compare
from rankroc._analyses.crossings import Crossings, crossings
from rankroc._analyses.curve import Components, Roc
from rankroc._analyses.delong import delong_test
from rankroc._analyses.features import rank_features
from rankroc._analyses.groups import auc_by_group
from rankroc._analyses.hanley_mcneil import hanley_mcneil_test
from rankroc._analyses.interval import auc_interval
from rankroc._analyses.make_curve import roc
from rankroc._analyses.many import compare_all
from rankroc._analyses.many_results import MultipleComparison
from rankroc._analyses.measures import auc, average_precision, partial_auc
from rankroc._analyses.multiclass import multiclass_auc
from rankroc._analyses.multireader import multireader
from rankroc._analyses.planning import SampleSize, power, sample_size
from rankroc._analyses.risks import calibration, risk_spread
from rankroc._analyses.significance import auc_test
from rankroc._analyses.statistics import (
    AUC,
    AtThreshold,
    AveragePrecision,
    PartialAUC,
    SensitivityAt,
    SmoothAUC,
    SpecificityAt,
    Statistic,
)
from rankroc._results.features import FeatureRanking
from rankroc._results.groups import GroupAucs
from rankroc._results.inference import Comparison, Contrast, Estimate, HypothesisTest
from rankroc._results.points import Band, BestThreshold, OperatingPoints
from rankroc._results.readers import Multireader
from rankroc._results.risks import Calibration, CalibrationCurve, CalibrationTest, RiskSpread
from rankroc._results.smooth import GoodnessOfFit, SmoothRoc
from rankroc._results.table import Table
from rankroc._results.warnings import DegenerateDataWarning
from rankroc._runtime.config import show_config

__all__ = [
    "AUC",
    "AtThreshold",
    "AveragePrecision",
    "Band",
    "BestThreshold",
    "Calibration",
    "CalibrationCurve",
    "CalibrationTest",
    "Comparison",
    "Components",
    "Contrast",
    "Crossings",
    "DegenerateDataWarning",
    "Estimate",
    "FeatureRanking",
    "GoodnessOfFit",
    "GroupAucs",
    "HypothesisTest",
    "MultipleComparison",
    "Multireader",
    "OperatingPoints",
    "PartialAUC",
    "RiskSpread",
    "Roc",
    "SampleSize",
    "SensitivityAt",
    "SmoothAUC",
    "SmoothRoc",
    "SpecificityAt",
    "Statistic",
    "Table",
    "auc",
    "auc_by_group",
    "auc_interval",
    "auc_test",
    "average_precision",
    "calibration",
    "compare",
    "compare_all",
    "crossings",
    "delong_test",
    "hanley_mcneil_test",
    "multiclass_auc",
    "multireader",
    "partial_auc",
    "power",
    "rank_features",
    "risk_spread",
    "roc",
    "sample_size",
    "show_config",
    "studies",
]
