"""Which calls cannot end before which others have begun.

An edge leads from the node before the call that must begin, whose value is that beginning, to the
call that waits. A collective is a chain of extra nodes, one for each member in order of arrival, so
that "all who came before" takes one edge. Those nodes follow the timeline's own.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..storage import Array
from .arrays import NONE, picked, run_starts, search_within
from .matching import FROM_ALL, FROM_ROOT, FROM_SOME, TO_ROOT, Collectives, Messages
from .timeline import Timeline
from .trace import Trace

LEAST_HOLD = 10e-6  # seconds; a shorter wait for a partner may be chance
ALWAYS_EAGER = 256  # bytes
USUAL_EAGER_LIMIT = 64 << 10
CLOCK_ALLOWANCE = 1e-3  # a member that left so long before another came did not need it


@dataclass
class Dependencies:
    source: Array
    target: Array
    chain: Array  # for each extra node, its collective
    arrival: Array  # and its measured value


class _Builder:
    def __init__(self, trace: Trace, timeline: Timeline) -> None:
        self.trace, self.timeline = trace, timeline
        self.edges: list[tuple[Array, Array]] = []
        self.explained = timeline.start.copy()  # until when each call is known to have waited
        self.calls = np.flatnonzero(timeline.is_call)

    def add(self, source: Array, target: Array) -> None:
        self.edges.append((source.astype(np.int32), target.astype(np.int32)))

    def require(self, began: Array, waiter: Array) -> None:
        """Both are calls' nodes, or NONE."""
        lane = self.timeline.lane
        usable = (began != NONE) & (waiter != NONE) & (lane[began] != lane[waiter])
        began, waiter = began[usable], waiter[usable]
        self.add(began - 1, waiter)
        np.maximum.at(self.explained, waiter, self.timeline.start[began])

    def unexplained(self, waiter: Array) -> Array:
        rest: Array = self.timeline.end[waiter] - self.explained[waiter]
        return rest

    def was_held(self, waiter: Array, until: Array) -> Array:
        """Whether waiting until then accounts for most of what is unexplained in a call."""
        least = np.maximum(self.unexplained(waiter) / 2, LEAST_HOLD)
        held: Array = until - self.explained[waiter] > least
        return held

    def latest_call(self, partner: Array, waiter: Array) -> Array:
        """On the partner's lane, the last call to begin before the waiter ended; or NONE."""
        timeline, calls = self.timeline, self.calls
        lane = timeline.lane[partner]
        count = search_within(
            timeline.lane[calls], timeline.start[calls], lane, timeline.end[waiter], inclusive=True
        )
        latest = picked(calls, count - 1)
        return np.where((latest != NONE) & (timeline.lane[latest] == lane), latest, NONE)

    def add_collectives(self, collectives: Collectives) -> tuple[Array, Array]:
        timeline = self.timeline
        began, waiter = timeline.node_of[collectives.began], timeline.node_of[collectives.completed]
        members = np.flatnonzero(began != NONE)
        members = members[
            np.lexsort((timeline.start[began[members]], collectives.instance[members]))
        ]
        chain, arrival = collectives.instance[members], timeline.start[began[members]]
        base = len(timeline.lane)
        self.add(began[members] - 1, base + np.arange(len(members)))

        items = np.flatnonzero(waiter != NONE)
        waiter, instance = waiter[items], collectives.instance[items]
        flow, root = collectives.flow[items], collectives.root[items]
        from_root = flow == FROM_ROOT
        self.require(picked(began, root[from_root]), waiter[from_root])

        needs_all = (flow == FROM_ALL) | ((flow == TO_ROOT) & (root == items))
        ended = timeline.end[waiter] + CLOCK_ALLOWANCE * needs_all
        last = search_within(chain, arrival, instance, ended, inclusive=True) - 1
        came = picked(arrival, last, 0)
        waits = needs_all | (flow == FROM_SOME) | self.was_held(waiter, came)
        waits &= picked(chain, last) == instance
        self.add(base + last[waits], waiter[waits])
        np.maximum.at(self.explained, waiter[waits], came[waits])
        return chain, arrival

    def add_receivers(self, messages: Messages) -> None:
        """A large or synchronous send also needs its receiver to be in MPI. From which size on
        depends on the MPI library and the network, so it is learnt from the trace."""
        transfers, timeline = self.trace.transfers, self.timeline
        waiter = timeline.node_of[messages.send_completed]
        receive = timeline.node_of[transfers.event[messages.receive]]
        possible = transfers.synchronous[messages.send] | (self.unexplained(waiter) > LEAST_HOLD)
        possible |= transfers.bytes[messages.send] > ALWAYS_EAGER
        possible &= (waiter != NONE) & (receive != NONE)
        send, waiter, receive = messages.send[possible], waiter[possible], receive[possible]

        call = np.minimum(self.latest_call(receive, waiter), receive)
        held = (call != NONE) & self.was_held(waiter, timeline.start[call])
        began = timeline.node_of[transfers.event[send]]
        alone = (began != NONE) & (picked(timeline.end, call, -np.inf) < timeline.start[began])
        buffered = self.trace.have("buffered", transfers.event[send])
        synchronous, size = transfers.synchronous[send], transfers.bytes[send]
        standard = ~buffered & ~synchronous

        host = self.trace.by_rank(pd.factorize(self.trace.windows["host"].to_numpy())[0], NONE)
        remote = host[transfers.rank[send]] != host[transfers.peer[send]]
        needs_receiver = synchronous | (held & standard)
        for route in (standard & remote, standard & ~remote):
            eager = size[route & alone].max(initial=ALWAYS_EAGER)
            limit = size[route & held & (size > eager)].min(initial=USUAL_EAGER_LIMIT + 1)
            needs_receiver |= route & (size >= limit) & (size > eager)
        self.require(call[needs_receiver], waiter[needs_receiver])

    def add_slow_senders(self, messages: Messages) -> None:
        """Some networks move a nonblocking send's data only once its sender is back in MPI."""
        transfers, timeline = self.trace.transfers, self.timeline
        completed = timeline.node_of[messages.send_completed]
        waiter = timeline.node_of[transfers.event[messages.receive]]
        possible = transfers.pending[messages.send] & (completed != NONE) & (waiter != NONE)
        possible &= transfers.bytes[messages.send] > ALWAYS_EAGER
        possible &= self.unexplained(waiter) > LEAST_HOLD
        completed, waiter = completed[possible], waiter[possible]
        call = np.minimum(self.latest_call(completed, waiter), completed)
        held = (call != NONE) & self.was_held(waiter, timeline.start[call])
        self.require(call[held], waiter[held])


def find_dependencies(
    trace: Trace, timeline: Timeline, messages: Messages, collectives: Collectives
) -> Dependencies:
    """The edges are sorted by target."""
    builder = _Builder(trace, timeline)
    node = timeline.node_of[trace.transfers.event]
    builder.require(node[messages.send], node[messages.receive])
    builder.require(node[messages.probed_send], node[messages.probe])
    chain, arrival = builder.add_collectives(collectives)
    builder.add_receivers(messages)
    builder.add_slow_senders(messages)

    source, target = (np.concatenate(column) for column in zip(*builder.edges))
    order = np.argsort(target, kind="stable")
    renumbered = np.zeros(len(chain), np.int32)
    renumbered[run_starts(chain)[1:]] = 1
    return Dependencies(source[order], target[order], np.cumsum(renumbered), arrival)
