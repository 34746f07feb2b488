"""Each target's saving, from a reduction of 0 to one of 100%."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..progress_bar import progress
from ..storage import Array
from .replay import Replay
from .targets import Targets

PERCENTS = range(0, 101, 10)
REDUCTIONS = np.array(PERCENTS) / 100
COLUMNS = [f"saving_{percent}" for percent in PERCENTS]
STRAIGHT = 1e-4  # of the window: so far from a chord counts as on it


def curve(replay: Replay, nodes: Array, seconds: Array) -> Array:
    """The saving at each of REDUCTIONS.

    The window's length is the longest of paths that each shrink in proportion, so the curve is
    concave. Where it touches a chord, it follows the whole chord, and needs no more replays.
    """
    savings = np.zeros(len(REDUCTIONS))

    def fill_between(low: int, high: int) -> None:
        if high - low < 2:
            return
        middle = (low + high) // 2
        savings[low : high + 1] = np.linspace(savings[low], savings[high], high - low + 1)
        chord, savings[middle] = savings[middle], replay.saving(nodes, REDUCTIONS[middle] * seconds)
        if abs(savings[middle] - chord) > STRAIGHT:
            fill_between(low, middle)
            fill_between(middle, high)

    savings[-1] = replay.saving(nodes, seconds)
    if savings[-1] > 0:
        fill_between(0, len(savings) - 1)
    return savings


def rank(replay: Replay, targets: Targets, limit: int) -> pd.DataFrame:
    """No speed-up saves more than the target's time on the critical path. So the candidates are
    those with most of that, or with most time: it is worth knowing that these save nothing."""
    rows = [(name, targets.descriptions.get(name, "")) for name in targets.members]
    table = pd.DataFrame(rows, columns=["name", "description"], dtype=str)
    table["share"] = targets.totals(slice(None)) / replay.measured_time / len(replay.timeline.first)
    table["critical"] = targets.totals(replay.critical_nodes) / replay.measured_time
    weight = table[["share", "critical"]].to_numpy().max(axis=1)
    table = table.iloc[np.argsort(-weight, kind="stable")[:limit]].reset_index(drop=True)

    savings = np.zeros((len(table), len(COLUMNS)))
    for row in progress(np.flatnonzero(table["critical"] > 0).tolist(), "replaying"):
        savings[row] = curve(replay, *targets.time_in(targets.members[table["name"][row]]))
    table[COLUMNS] = savings
    order = np.lexsort((-table["share"], -savings[:, -1].round(9), -table["saving_50"].round(9)))
    return table.iloc[order].reset_index(drop=True)
