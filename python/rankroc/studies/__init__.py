"""Simulation studies: models to draw from, an engine to run them, and a published study."""

from rankroc.studies._logistic import LogisticFit, fit_logistic
from rankroc.studies._model import Model
from rankroc.studies._parametric import Binormal, Exponential
from rankroc.studies._pilot import Pilot
from rankroc.studies._simulate import simulate
from rankroc.studies._simulation_result import Simulation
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
    "Simulation",
    "WuLeeStudy",
    "fit_logistic",
    "simulate",
    "wu_lee",
]
