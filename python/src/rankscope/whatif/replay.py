"""The measured run as a graph, which can be run again with other costs.

A call first waits for the calls that it depends on to begin. What is left of it is its transfer
time, which a replay keeps. The waiting is worked out anew.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..storage import Array
from .arrays import picked
from .clocks import align
from .cut import consistent_cut
from .dependencies import find_dependencies
from .graph import Graph
from .matching import match_collectives, match_messages
from .timeline import Timeline
from .trace import Trace


class Replay:
    """Its arrays have an item for each node of the timeline. It aligns the trace's times."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.messages = match_messages(trace)
        collectives = self.collectives = match_collectives(trace)
        self.clock_error = align(trace, self.messages, collectives)
        self.cut = consistent_cut(trace, self.messages, collectives)
        timeline = self.timeline = Timeline(trace, self.cut)
        found = find_dependencies(trace, timeline, self.messages, collectives)

        lanes = np.concatenate([timeline.lane, found.chain + len(timeline.first)])
        self.graph = Graph(lanes, found.source, found.target)
        measured = np.concatenate([timeline.next_start, found.arrival])
        self._latest_before = self.graph.latest_before(measured)
        waited_for = self._latest_before[: len(timeline.lane)]
        ready = np.maximum(picked(measured, waited_for, 0), timeline.start)
        self.wait = np.minimum(ready, timeline.end) - timeline.start
        # Negative where the clocks still disagree: the way back is then longer by as much.
        self.transfer = timeline.end - ready

        position = self.graph.position
        self._cost = np.zeros(len(lanes))
        self._cost[position[: len(ready)]] = self.transfer + timeline.work
        self._cost[position[timeline.first]] += timeline.start[timeline.first]
        self.measured_time = self.cut.length
        self.replayed_time = self.time_without(np.zeros(0, np.int64), np.zeros(0))

    def time_without(self, nodes: Array, seconds: Array) -> float:
        """How long the window would take if these distinct nodes each cost so much less."""
        cost, position = self._cost.copy(), self.graph.position
        cost[position[nodes]] -= seconds
        return float(self.graph.accumulate(cost)[position[self.timeline.last]].max())

    def saving(self, nodes: Array, seconds: Array) -> float:
        """The same, as the fraction of the window that is saved."""
        return 1 - self.time_without(nodes, seconds) / self.replayed_time

    @cached_property
    def critical_nodes(self) -> Array:
        """The chain of work and transfers, without waiting, that sets the window's length."""
        timeline = self.timeline
        end = timeline.last[timeline.next_start[timeline.last].argmax()]
        nodes = self.graph.path_to(int(end), self._latest_before)
        return nodes[nodes < len(timeline.lane)]
