"""What perfect balance or an ideal network would save."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..storage import Array
from .arrays import NONE, numbered, one_of_each
from .matching import FROM_ALL
from .replay import Replay
from .targets import Targets


class IdealNetwork(NamedTuple):
    """POP's efficiencies in the window: communication = serialisation * transfer."""

    saving: float
    communication: float
    serialisation: float
    transfer: float


def ideal_network(replay: Replay) -> IdealNetwork:
    """Every call takes no time but its wait. File calls keep theirs: that is not the network's."""
    timeline = replay.timeline
    calls = np.flatnonzero(timeline.is_call)
    calls = calls[~replay.trace.have("io", timeline.event[calls])]
    ideal = replay.time_without(calls, replay.transfer[calls])
    useful = float(np.bincount(timeline.lane, timeline.work).max())
    return IdealNetwork(
        saving=1 - ideal / replay.replayed_time,
        communication=useful / replay.replayed_time,
        serialisation=useful / ideal if ideal > 0 else 1.0,
        transfer=ideal / replay.replayed_time,
    )


def _count_on_lane(replay: Replay, marks: Array) -> Array:
    """For each node, how many up to it on its lane are marked."""
    timeline = replay.timeline
    counts = np.cumsum(marks)
    on_lane: Array = counts - (counts - marks)[timeline.first][timeline.lane]
    return on_lane


def _phases(replay: Replay) -> Array:
    """For each node, how many collectives of all ranks have gone before."""
    timeline, collectives = replay.timeline, replay.collectives
    node = timeline.node_of[collectives.completed]
    usable = (node != NONE) & (collectives.flow == FROM_ALL)
    present = np.bincount(collectives.instance, usable)[collectives.instance]
    marks = np.zeros(len(timeline.lane), bool)
    marks[node[present == len(timeline.first)]] = True
    return _count_on_lane(replay, marks)


def _rounds(replay: Replay, nodes: Array) -> Array:
    """Which of the nodes are to be balanced against each other: the n-th entries, if all ranks
    enter equally often, and otherwise those between the same two collectives."""
    inside = np.zeros(len(replay.timeline.lane), bool)
    inside[nodes] = True
    enters = inside & ~np.roll(inside, 1)
    enters[replay.timeline.first] = inside[replay.timeline.first]
    entry = _count_on_lane(replay, enters)
    entries = entry[replay.timeline.last]
    equal = len(np.unique(entries[entries > 0])) == 1
    rounds: Array = (entry if equal else _phases(replay))[nodes]
    return rounds


def balance(replay: Replay, targets: Targets, labels: list[int]) -> float:
    nodes, seconds = targets.time_in(labels)
    takes_time = seconds > 0
    if np.count_nonzero(np.bincount(replay.timeline.lane[nodes[takes_time]])) < 2:
        return math.nan  # 0 would say that sharing a serial phase gains nothing
    rounds = numbered(_rounds(replay, nodes)[takes_time])
    nodes, seconds = nodes[takes_time], seconds[takes_time]
    share = numbered(rounds, replay.timeline.lane[nodes])
    round_of = rounds[one_of_each(share)]
    own = np.bincount(share, seconds)
    mean = np.bincount(round_of, own) / np.bincount(round_of)
    return replay.saving(nodes, seconds * (1 - mean[round_of] / own)[share])
