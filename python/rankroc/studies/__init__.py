"""Models to draw simulated studies from, and published studies that are ready to run."""

from rankroc.studies._logistic import LogisticFit, fit_logistic
from rankroc.studies._model import Model
from rankroc.studies._parametric import Binormal, Exponential
from rankroc.studies._pilot import Pilot
from rankroc.studies._wrappers import Clustered, RandomPrevalence, Ratings
from rankroc.studies._wu_lee import wu_lee
from rankroc.studies._wu_lee_result import WuLeeStudy

__all__ = [
    "Binormal",
    "Clustered",
    "Exponential",
    "LogisticFit",
    "Model",
    "Pilot",
    "RandomPrevalence",
    "Ratings",
    "WuLeeStudy",
    "fit_logistic",
    "wu_lee",
]
