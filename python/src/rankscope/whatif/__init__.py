"""Predicts from a trace what a speed-up would save. docs/whatif.md explains the method.

analysis = rankscope.whatif.analyse(profile)
analysis.ranking()
analysis.critical_path()
"""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from .analysis import Analysis
from .trace import has_trace

if TYPE_CHECKING:
    from ..profile import Profile

__all__ = ["Analysis", "DoubtWarning", "analyse", "has_trace", "predict"]

_analyses: WeakKeyDictionary[Profile, Analysis] = WeakKeyDictionary()


class DoubtWarning(UserWarning):
    """The trace holds something that the replay does not model."""


def analyse(profile: Profile) -> Analysis:
    """Matches and aligns the profile's trace, once. Raises ProfileError if it has none to use."""
    if profile not in _analyses:
        _analyses[profile] = Analysis(profile)
    return _analyses[profile]


def predict(profile: Profile, region: str, reduction: float) -> float:
    """What `profile.whatif` does: `Analysis.saving`, with a warning for each doubt."""
    analysis = analyse(profile)
    saving = analysis.saving(region, reduction)
    for doubt in analysis.doubts:
        warnings.warn(doubt, DoubtWarning, stacklevel=3)
    return saving
