"""Fast, exact ROC analysis."""

from rankroc._analyses.comparison import compare
from rankroc._analyses.curve import Components, Roc, roc
from rankroc._analyses.delong import delong_test
from rankroc._analyses.groups import auc_by_group
from rankroc._analyses.interval import auc_interval
from rankroc._analyses.many import MultipleComparison, compare_all
from rankroc._analyses.measures import auc, average_precision, partial_auc
from rankroc._analyses.multiclass import multiclass_auc
from rankroc._analyses.significance import auc_test
from rankroc._analyses.statistics import (
    AUC,
    AtThreshold,
    AveragePrecision,
    PartialAUC,
    SensitivityAt,
    SpecificityAt,
    Statistic,
)
from rankroc._core import VERSION as __version__  # noqa: N811
from rankroc._results.groups import GroupAucs
from rankroc._results.inference import Comparison, Contrast, Estimate, HypothesisTest
from rankroc._results.points import Band, BestThreshold, OperatingPoints
from rankroc._results.table import Table
from rankroc._results.warnings import DegenerateDataWarning
from rankroc._runtime.config import choose_instruction_set as _choose_instruction_set
from rankroc._runtime.config import show_config

__all__ = [
    "AUC",
    "AtThreshold",
    "AveragePrecision",
    "Band",
    "BestThreshold",
    "Comparison",
    "Components",
    "Contrast",
    "DegenerateDataWarning",
    "Estimate",
    "GroupAucs",
    "HypothesisTest",
    "MultipleComparison",
    "OperatingPoints",
    "PartialAUC",
    "Roc",
    "SensitivityAt",
    "SpecificityAt",
    "Statistic",
    "Table",
    "__version__",
    "auc",
    "auc_by_group",
    "auc_interval",
    "auc_test",
    "average_precision",
    "compare",
    "compare_all",
    "delong_test",
    "multiclass_auc",
    "partial_auc",
    "roc",
    "show_config",
]

_choose_instruction_set()
