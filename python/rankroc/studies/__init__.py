"""Published simulation studies, ready to run."""

from rankroc.studies._logistic import LogisticFit, fit_logistic
from rankroc.studies._wu_lee import wu_lee
from rankroc.studies._wu_lee_result import WuLeeStudy

__all__ = ["LogisticFit", "WuLeeStudy", "fit_logistic", "wu_lee"]
