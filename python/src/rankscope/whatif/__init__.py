"""Predicts from a trace what a speed-up would save. docs/whatif.md explains the method.

analysis = rankscope.whatif.analyse(profile)
analysis.ranking()
analysis.critical_path()
"""

from __future__ import annotations

from weakref import WeakKeyDictionary

from ..tables import Tables
from .analysis import Analysis
from .trace import MAX_EVENTS, has_trace

__all__ = ["Analysis", "DoubtWarning", "analyse", "has_trace"]

_analyses: WeakKeyDictionary[Tables, dict[int, Analysis]] = WeakKeyDictionary()


class DoubtWarning(UserWarning):
    """The trace holds something that the replay does not model."""


def analyse(profile: Tables, max_events: int = MAX_EVENTS) -> Analysis:
    """Matches and aligns the profile's trace, once. Raises ProfileError if it has none to use.

    Of a trace with more than `max_events` events in all, it uses the beginning.
    """
    known = _analyses.setdefault(profile, {})
    limit = min(max_events, profile.storage.length("trace_events")) if has_trace(profile) else 0
    if limit not in known:
        known[limit] = Analysis(profile, max_events)
    return known[limit]
