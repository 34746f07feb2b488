"""Chooses what to replay: one thread of each rank, over a part that all the windows cover."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import ProfileError
from ..storage import Array
from ..text import seconds
from . import excerpt
from .arrays import NONE, concatenated_ranges, numbered, run_starts, search_within, size_of
from .matching import Collectives, Messages
from .trace import CALL, Trace

FINISHED = ("finalizing", "finalized")
CLOSED_EARLY = ("full", "pcontrol", excerpt.CLOSED_BY)
LEAST_KEPT = 0.8  # of the common time, for a cut with no message in flight to be worth it
SETTLING_ROUNDS = 1000  # and a few for each rank


@dataclass
class Cut:
    """A lane is the replayed thread of one traced rank. The arrays have an item for each."""

    thread_first: Array  # the thread's events
    thread_stop: Array
    first: Array  # those to replay
    stop: Array
    begins: Array  # times
    ends: Array

    @property
    def start(self) -> float:
        return float(self.begins.min())

    @property
    def length(self) -> float:
        return float(self.ends.max()) - self.start

    def lane_of(self, events: Array) -> Array:
        """NONE for the events of other threads."""
        lane = np.searchsorted(self.thread_first, events, "right") - 1
        return np.where((lane >= 0) & (events < self.thread_stop[lane]), lane, NONE)


def _choose_threads(trace: Trace) -> tuple[Array, Array]:
    """The events of the thread that communicates most; of equals, the lowest."""
    events, ranks = trace.events, trace.windows["rank"].to_numpy()
    firsts = run_starts(events.rank.astype(np.int64) << 32 | events.thread)
    stops = np.append(firsts, len(events.rank))[1:]
    transfers = np.diff(np.searchsorted(trace.transfers.event, np.append(firsts, stops[-1:])))
    best = np.lexsort((-transfers, events.rank[firsts]))
    best = best[run_starts(events.rank[firsts[best]])]

    first = np.searchsorted(events.rank, ranks)
    stop = first.copy()
    lanes = np.searchsorted(ranks, events.rank[firsts[best]])
    first[lanes], stop[lanes] = firsts[best], stops[best]
    return first, stop


def _cut_by_time(trace: Trace) -> Cut:
    """From the last window to open late until the first to close early."""
    events, windows = trace.events, trace.windows
    opened, closed = windows["start"].to_numpy(), windows["end"].to_numpy()
    finished = windows["closed_by"].isin(FINISHED).to_numpy()
    start = opened[(windows["opened_by"] != "init").to_numpy()].max(initial=opened.min())
    end = closed[~finished].min(initial=closed.max())
    begins, ends = np.maximum(opened, start), np.minimum(closed, end)

    thread_first, thread_stop = _choose_threads(trace)
    rows = concatenated_ranges(thread_first, thread_stop)
    lanes = np.arange(len(windows))
    lane = np.repeat(lanes, thread_stop - thread_first)
    # What a rank that died did after its last call is unknown: it may have hung in the next.
    died = ~finished & ~windows["closed_by"].isin(CLOSED_EARLY).to_numpy()
    for each in np.flatnonzero(died):
        own = slice(thread_first[each], thread_stop[each])
        last_call = events.end[own][events.kind[own] == CALL].max(initial=begins[each])
        ends[each] = min(ends[each], last_call)

    skipped = thread_first - np.searchsorted(lane, lanes)
    ended = events.end[rows]
    first = skipped + search_within(lane, ended, lanes, begins, inclusive=False)
    stop = skipped + search_within(lane, ended, lanes, ends, inclusive=True)
    return _stopped_at(Cut(thread_first, thread_stop, first, stop, begins, ends), trace, stop)


def _stopped_at(cut: Cut, trace: Trace, stop: Array) -> Cut:
    """Each lane ends where the first event that it leaves out begins."""
    ends = cut.ends.copy()
    more = stop < cut.thread_stop
    ends[more] = np.minimum(ends[more], trace.events.start[stop[more]])
    stop, ends = np.maximum(stop, cut.first), np.maximum(ends, cut.begins)
    return Cut(cut.thread_first, cut.thread_stop, cut.first, stop, cut.begins, ends)


def _unfinished(trace: Trace, messages: Messages, collectives: Collectives) -> Array:
    """Events whose partners came after their own windows had closed."""
    transfers = trace.transfers
    early = trace.by_rank(~trace.windows["closed_by"].isin(FINISHED).to_numpy(), False)
    lonely = np.concatenate([messages.unreceived, messages.unsent])
    lonely = lonely[early[transfers.peer[lonely]]]

    comm = numbered(transfers.comm[collectives.transfer])
    order = transfers.order[collectives.transfer]
    present = np.bincount(collectives.instance)[collectives.instance]
    most, last_whole = np.zeros((2, size_of(comm)), np.int64)
    np.maximum.at(most, comm, present)
    whole = present == most[comm]
    np.maximum.at(last_whole, comm[whole], order[whole])
    return np.concatenate([transfers.event[lonely], collectives.began[order > last_whole[comm]]])


def _settled_stops(
    cut: Cut, trace: Trace, messages: Messages, collectives: Collectives
) -> Array | None:
    """Moves the lanes' ends back until each message and collective is wholly in or out."""
    event = trace.transfers.event
    partner = np.full(len(event), NONE)
    partner[messages.send], partner[messages.receive] = (
        event[messages.receive],
        event[messages.send],
    )
    partner[collectives.transfer] = collectives.began[collectives.next_members()]

    stop = cut.stop.copy()
    left_out = concatenated_ranges(*np.searchsorted(event, [stop, cut.thread_stop]))
    doomed = np.concatenate([partner[left_out], _unfinished(trace, messages, collectives)])
    for _ in range(SETTLING_ROUNDS + 8 * len(stop)):
        doomed = np.unique(doomed)
        lane = cut.lane_of(doomed)
        inside = (lane != NONE) & (doomed < stop[lane])
        if not inside.any():
            return stop
        earliest = run_starts(lane[inside])
        doomed, lane = doomed[inside][earliest], lane[inside][earliest]
        left_out = concatenated_ranges(*np.searchsorted(event, [doomed, stop[lane]]))
        stop[lane] = doomed
        doomed = partner[left_out]
    return None


def consistent_cut(trace: Trace, messages: Messages, collectives: Collectives) -> Cut:
    """A cut at one time would keep the work of a producer that has run ahead, and so hide what a
    faster consumer saves. That is the fallback, for programs that always have messages in flight.
    """
    cut = _cut_by_time(trace)
    windows = trace.windows
    if not cut.length > 0:
        ranks = windows["rank"].to_numpy()
        last, first = ranks[windows["start"].argmax()], ranks[windows["end"].argmin()]
        raise ProfileError(
            "the ranks' windows have no events in common: "
            f"rank {last}'s opens at {seconds(windows['start'].max())} and "
            f"rank {first}'s closes at {seconds(windows['end'].min())}; "
            "raise RANKSCOPE_TRACE_EVENTS, or give RANKSCOPE_TRACE_START a time"
        )
    if windows["closed_by"].isin(FINISHED).all():
        return cut
    stop = _settled_stops(cut, trace, messages, collectives)
    settled = cut if stop is None else _stopped_at(cut, trace, stop)
    return settled if settled.length >= LEAST_KEPT * cut.length else cut
