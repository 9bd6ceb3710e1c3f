"""Published simulation studies, ready to run."""

from rankroc.studies._wu_lee import wu_lee
from rankroc.studies._wu_lee_result import WuLeeStudy

__all__ = ["WuLeeStudy", "wu_lee"]
