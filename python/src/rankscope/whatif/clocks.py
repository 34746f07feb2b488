"""Puts the ranks' times on one clock, from what the messages and collectives show.

The hosts' times of day are the first guess. Ranks of one host share a clock, unless their own
messages contradict that. Clocks are then joined along a spanning tree, each with an offset and a
drift: first by collectives, which all members leave together, and then by messages.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np
import pandas as pd

from ..storage import Array
from .arrays import NONE, numbered, run_starts, size_of
from .clock_fits import Line, Sightings, fit_exits, fit_messages
from .matching import FROM_ALL, FROM_ROOT, TO_ROOT, Collectives, Messages
from .trace import Trace

TOLERANCE = 5e-6  # seconds by which an effect may precede its cause
LONGEST_LATENCY = 50e-6
LEAST_DELAY = 1e-8
REPAIR_ROUNDS = 200


@dataclass
class _Links:
    """Pairs of events, of which the first began before the second ended."""

    cause: Array
    effect: Array
    bytes: Array


def _links(trace: Trace, messages: Messages, collectives: Collectives) -> _Links:
    flow, root, own = collectives.flow, collectives.root, np.arange(len(collectives.flow))
    neighbour = collectives.next_members()
    giver = np.select(
        [flow == FROM_ROOT, flow == TO_ROOT, flow == FROM_ALL], [root, own, own], NONE
    )
    taker = np.select([flow == TO_ROOT, flow == FROM_ALL], [root, neighbour], own)
    usable = (giver != NONE) & (taker != NONE) & (collectives.completed[taker] != NONE)
    giver, taker = giver[usable], taker[usable]
    event = trace.transfers.event
    return _Links(
        np.concatenate([event[messages.send], collectives.began[giver]]),
        np.concatenate([event[messages.receive], collectives.completed[taker]]),
        trace.transfers.bytes[np.concatenate([messages.send, collectives.transfer[taker]])],
    )


class _Alignment:
    """A rank's aligned time is offset + scale * its own."""

    def __init__(self, trace: Trace, links: _Links) -> None:
        self.events, self.links = trace.events, links
        self.communicating = trace.transfers.event
        origin = trace.windows["origin"].to_numpy()
        self.offset = trace.by_rank((origin - origin.min()) / 1e9, 0)
        self.scale = np.ones(len(self.offset))
        self.clock = trace.by_rank(pd.factorize(trace.windows["host"].to_numpy())[0], 0)
        self.span = float((trace.windows["end"] - trace.windows["start"]).min())
        self.cause_rank = self.events.rank[links.cause]
        self.effect_rank = self.events.rank[links.effect]

    def aligned(self, times: Array, events: Array) -> Array:
        rank = self.events.rank[events]
        aligned: Array = self.offset[rank] + self.scale[rank] * times[events]
        return aligned

    def delays(self) -> Array:
        """From each cause to its effect."""
        arrived = self.aligned(self.events.end, self.links.effect)
        delays: Array = arrived - self.aligned(self.events.start, self.links.cause)
        return delays

    def split_contradicted_hosts(self) -> None:
        cause, effect = self.clock[self.cause_rank], self.clock[self.effect_rank]
        contradicted = np.isin(self.clock, cause[(cause == effect) & (self.delays() < -TOLERANCE)])
        own = np.where(contradicted, np.arange(len(self.clock)), NONE)
        self.clock = numbered(self.clock, own)

    def join(
        self, one: Array, other: Array, worth: Array, fit: Callable[[Array, Array], Line]
    ) -> Array:
        """Joins clocks by samples between the ranks `one` and `other`, those worth most first.

        `fit` gets the samples of two clocks, and which of them run from the joined clock to the
        new one; it says how far the new one is ahead. Returns each rank's tree.
        """
        one, other = self.clock[one], self.clock[other]
        across = np.flatnonzero(one != other)
        low, high = np.minimum(one, other)[across], np.maximum(one, other)[across]
        pair = numbered(low, high)
        order = np.argsort(pair, kind="stable")
        firsts = run_starts(pair[order])
        samples = np.split(across[order], firsts[1:])
        pairs = list(zip(low[order[firsts]].tolist(), high[order[firsts]].tolist()))

        count = size_of(self.clock)
        shift, stretch, tree = np.zeros(count), np.ones(count), np.arange(count)
        for old, new, position in _spanning_tree(pairs, np.bincount(pair, worth[across]), count):
            ahead = fit(samples[position], one[samples[position]] == old)
            stretch[new] = stretch[old] / (1 + ahead.slope)
            shift[new] = shift[old] - stretch[new] * ahead.offset
            tree[new] = tree[old]
        self.offset = shift[self.clock] + stretch[self.clock] * self.offset
        self.scale *= stretch[self.clock]
        trees: Array = tree[self.clock]
        return trees

    def join_by_exits(self, collectives: Collectives) -> Array:
        blocking = (collectives.flow == FROM_ALL) & (collectives.completed == collectives.began)
        first = collectives.began[collectives.first_members()[blocking]]
        member = collectives.began[blocking]
        first_end, member_end = (self.aligned(self.events.end, each) for each in (first, member))

        def fit(samples: Array, outward: Array) -> Line:
            old = np.where(outward, first_end[samples], member_end[samples])
            new = np.where(outward, member_end[samples], first_end[samples])
            return fit_exits(old, new - old, self.span)

        return self.join(
            self.events.rank[first], self.events.rank[member], np.ones(len(first)), fit
        )

    def join_by_messages(self, chosen: Array, reach: float) -> None:
        """By some of the links. No clock moves further than `reach` without a contradiction."""
        events, effect, size = self.events, self.links.effect[chosen], self.links.bytes[chosen]
        one, other = self.cause_rank[chosen], self.effect_rank[chosen]
        if (self.clock[one] == self.clock[other]).all():
            return
        sent, delay = self.aligned(events.start, self.links.cause[chosen]), self.delays()[chosen]
        duration = events.end[effect] - events.start[effect]
        latency = float(
            (events.end - events.start)[self.communicating].min(initial=LONGEST_LATENCY)
        )
        # A call that completes several messages waited for one, which may be plain already.
        closest = np.full(len(events.end), np.inf)
        np.minimum.at(closest, effect, np.abs(delay))
        duration[(np.abs(delay) > closest[effect]) & (closest[effect] < duration / 2)] = 0
        seen = Sightings(sent, delay, duration, size)

        def fit(samples: Array, outward: Array) -> Line:
            out, back = seen.part(samples[outward]), seen.part(samples[~outward])
            back = back._replace(time=back.time + back.delay)
            return fit_messages(out, back, latency, self.span, reach)

        self.join(one, other, seen.steady(numbered(one, other), latency), fit)

    def repair(self, clock: Array) -> None:
        """Sets clocks forward until no effect precedes its cause, if any offsets can do that."""
        cause, effect, delay = clock[self.cause_rank], clock[self.effect_rank], self.delays()
        across = cause != effect
        if not (delay[across] < LEAST_DELAY).any():
            return
        least = pd.Series(delay[across]).groupby([cause[across], effect[across]]).min()
        cause, effect = (least.index.get_level_values(level).to_numpy() for level in (0, 1))
        shift = np.zeros(size_of(clock))
        for _ in range(REPAIR_ROUNDS):
            needed = shift[cause] - least.to_numpy() + LEAST_DELAY
            if (needed <= shift[effect]).all():
                self.offset += shift[clock]
                return
            np.maximum.at(shift, effect, needed)


def _spanning_tree(
    pairs: list[tuple[int, int]], weights: Array, count: int
) -> Iterator[tuple[int, int, int]]:
    """(joined, new, position in pairs) for a forest of the heaviest pairs, by Prim's method."""
    neighbours: list[list[tuple[int, int]]] = [[] for _ in range(count)]
    for position, (low, high) in enumerate(pairs):
        neighbours[low].append((high, position))
        neighbours[high].append((low, position))
    joined = [False] * count
    for root in range(count):
        frontier = [(0, NONE, root, NONE)]
        while frontier:
            _, old, new, position = heappop(frontier)
            if joined[new]:
                continue
            joined[new] = True
            if old != NONE:
                yield old, new, position
            for neighbour, way in neighbours[new]:
                heappush(frontier, (-int(weights[way]), new, neighbour, way))


def align(trace: Trace, messages: Messages, collectives: Collectives) -> float:
    """Rewrites the times of events and windows, to count from the first return of MPI_Init.

    Returns the most by which an effect still precedes its cause.
    """
    alignment = _Alignment(trace, _links(trace, messages, collectives))
    alignment.split_contradicted_hosts()
    clock = alignment.clock
    if size_of(clock) > 1:
        trees = alignment.join_by_exits(collectives)
        inside = trees[alignment.cause_rank] == trees[alignment.effect_rank]
        error = -float(alignment.delays()[inside].min(initial=0))
        if error > TOLERANCE:
            alignment.join_by_messages(inside, reach=4 * error)
        alignment.clock = numbered(trees)
        alignment.join_by_messages(~inside, reach=np.inf)
        alignment.repair(clock)
    contradiction = -float(alignment.delays().min(initial=0))

    events, windows = trace.events, trace.windows
    ranks = windows["rank"].to_numpy()
    offset, scale = alignment.offset - alignment.offset[ranks].min(), alignment.scale
    for times in (events.start, events.end):
        times *= scale[events.rank]
        times += offset[events.rank]
    for name in ("start", "end"):
        windows[name] = offset[ranks] + scale[ranks] * windows[name].to_numpy()
    return contradiction
