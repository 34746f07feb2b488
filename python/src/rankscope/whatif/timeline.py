"""The replayed events, lane after lane. Each is a node: a call, then the work until the next."""

from __future__ import annotations

import numpy as np

from ..storage import Array
from .arrays import NONE, concatenated_ranges, latest_marked, next_marked, picked
from .cut import Cut
from .trace import CALL, LEAVE, POLLS, Trace

LONGEST_SPIN = 200e-6  # seconds between polls, in a loop that only waits


class Timeline:
    """Every lane begins with a node that is no event. Times count from the cut's start."""

    def __init__(self, trace: Trace, cut: Cut) -> None:
        events = trace.events
        lengths = cut.stop - cut.first + 1
        self.last = np.cumsum(lengths) - 1
        self.first = self.last - lengths + 1
        self.ranks: Array = trace.windows["rank"].to_numpy()
        self.lane = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self.event = concatenated_ranges(cut.first - 1, cut.stop)
        self.event[self.first] = NONE

        self.node_of = np.full(len(events.rank) + 1, NONE, np.int32)  # by event, and for NONE
        self.node_of[self.event] = np.arange(len(self.event))
        self.node_of[NONE] = NONE
        self.kind = picked(events.kind, self.event)
        self.is_call = (self.kind == CALL) | (self.kind == POLLS)
        self.communicates = np.zeros(len(self.event), bool)
        nodes = self.node_of[trace.transfers.event]
        self.communicates[nodes[nodes != NONE]] = True

        begins = cut.begins[self.lane]
        self.start = np.maximum(picked(events.start, self.event, -np.inf), begins) - cut.start
        self.end = np.maximum(picked(events.end, self.event, -np.inf), begins) - cut.start
        self.doubtful_polling = self._rearrange_polls(trace)
        self.next_start = np.roll(self.start, -1)
        self.next_start[self.last] = cut.ends - cut.start
        self.work = self.next_start - self.end
        self.paths, self.region = self._regions(trace, cut)

    def next_calls(self) -> Array:
        """For each node, the event of the next call on its lane, or NONE."""
        following = next_marked(self.is_call | (self.event == NONE))
        events: Array = np.append(self.event, NONE)[np.append(following[1:], NONE)]
        return events

    def previous_calls(self) -> Array:
        """For each node, the event of the latest call up to it on its lane, or NONE."""
        events: Array = self.event[latest_marked(self.is_call | (self.event == NONE))]
        return events

    def _regions(self, trace: Trace, cut: Cut) -> tuple[list[str], Array]:
        """The paths, and for each node the one that is innermost after it."""
        column = trace.events.region
        event = self.event.copy()
        event[self.first] = np.where(cut.first > cut.thread_first, cut.first - 1, NONE)
        code = picked(column.values, event)
        used = np.flatnonzero(np.bincount(code + 1, minlength=1)[1:])

        numbers = {"": 0}
        itself, parent = np.zeros((2, len(column.texts()) + 1), np.int32)
        for each, path in zip(used, column.texts()[used]):
            itself[each] = numbers.setdefault(path, len(numbers))
            parent[each] = numbers.setdefault(path.rpartition("/")[0], len(numbers))
        leaves = picked(trace.events.kind, event) == LEAVE
        return list(numbers), np.where(leaves, parent[code], itself[code])

    def _rearrange_polls(self, trace: Trace) -> float:
        """A loop that spins until a poll succeeds becomes that one call, waiting. In other runs of
        polls, the time between them is work. Returns how much of that may be waiting after all."""
        runs = np.flatnonzero(self.kind == POLLS)
        if not len(runs):
            return 0.0
        events = trace.events
        following = np.minimum(np.append(next_marked(self.is_call)[1:], 0)[runs], self.last[-1])
        succeeds = (self.lane[following] == self.lane[runs]) & (following > runs)
        succeeds &= self.communicates[following]
        succeeds &= trace.have("poll", self.event[following])
        between = events.between[self.event[runs]]
        outside = between + self.start[following] - self.end[runs]
        spins = succeeds & (outside < LONGEST_SPIN * events.count[self.event[runs]])

        self.end[runs] = np.maximum(self.end[runs] - between, self.start[runs])
        runs, following = runs[spins], following[spins]
        folded = concatenated_ranges(runs, following)
        self.start[following] = self.start[runs]
        self.start[folded] = self.end[folded] = np.repeat(self.start[runs], following - runs)
        return float(outside[succeeds & ~spins].sum())
