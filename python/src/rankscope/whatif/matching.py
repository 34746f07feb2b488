"""Finds the other end of each message, and the other members of each collective.

MPI delivers the messages of a channel (communicator, sender, receiver and tag) in order, to
receives in the order in which they were posted. So the n-th send is the n-th receive. A wildcard
receive is recorded with the source and tag that it really got.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..storage import Array
from .arrays import NONE, numbered, picked, run_starts, search_within, size_of
from .trace import COLLECTIVE, COLLECTIVE_DONE, PROBE, RECEIVE, SEND, SEND_DONE, Trace

# NO_FLOW is a collective of no data, which may return at once.
FROM_ALL, FROM_ROOT, TO_ROOT, FROM_SOME, NO_FLOW = range(5)
FLOWS = {FROM_ALL: "from_all", FROM_ROOT: "from_root", TO_ROOT: "to_root"}  # their traits


@dataclass
class Messages:
    """Positions in the transfers, but for `send_completed`."""

    send: Array
    receive: Array
    send_completed: Array  # the event that completed each send, or NONE
    probe: Array
    probed_send: Array
    unreceived: Array  # sends that the receiver's window did not see, though it had opened
    unsent: Array  # the same for receives


@dataclass
class Collectives:
    """One item for each member of each collective, sorted by `instance` and rank."""

    transfer: Array
    instance: Array
    flow: Array
    began: Array  # events
    completed: Array  # or NONE
    root: Array  # the root's item, or NONE

    def first_members(self) -> Array:
        first: Array = run_starts(self.instance)[self.instance]
        return first

    def next_members(self) -> Array:
        """Each instance's members as a ring."""
        is_last = np.append(self.instance[1:], NONE) != self.instance
        return np.where(is_last, self.first_members(), np.arange(len(is_last)) + 1)


class _Side:
    """The sends or the receives of all channels, in MPI's order."""

    def __init__(self, trace: Trace, rows: Array, channel_of: Array, before: Array) -> None:
        transfers = trace.transfers
        keys = (transfers.order[rows], transfers.posted[rows], channel_of[rows])
        self.rows = rows[np.lexsort(keys)]
        self.channel = channel_of[self.rows]
        self.before = before
        self.count = np.bincount(self.channel, minlength=len(before))
        self.first = np.cumsum(self.count) - self.count

    def numbers(self) -> Array:
        """Each one's number on its channel, since the run began."""
        numbers: Array = np.arange(len(self.rows)) + (self.before - self.first)[self.channel]
        return numbers

    def find(self, channel: Array, number: Array) -> tuple[Array, Array]:
        """The transfers with these numbers (or NONE), and which ones lie beyond the window."""
        offset = number - self.before[channel]
        beyond = offset >= self.count[channel]
        position = np.where((offset < 0) | beyond, NONE, self.first[channel] + offset)
        return picked(self.rows, position), beyond


def _channels(trace: Trace, rows: Array) -> tuple[Array, Array, Array, Array]:
    """Each transfer's channel; then by channel the sends and receives before the window, and
    whether either count is unknown."""
    transfers, table = trace.transfers, trace.channels
    rank, peer, comm, tag = (table[name].to_numpy() for name in ("rank", "peer", "comm", "tag"))
    own, other = transfers.rank[rows], transfers.peer[rows]
    inbound = transfers.kind[rows] >= RECEIVE
    sender = np.concatenate([rank, peer, np.where(inbound, other, own)])
    receiver = np.concatenate([peer, rank, np.where(inbound, own, other)])
    channel = numbered(
        np.concatenate([comm, comm, transfers.comm[rows]]),
        np.concatenate([tag, tag, transfers.tag[rows]]),
        sender,
        receiver,
    )
    size = size_of(channel)
    outgoing, incoming, traced = np.split(channel, [len(table), 2 * len(table)])
    sent = np.bincount(outgoing, table["sent"].to_numpy(), size).astype(np.int64)
    received = np.bincount(incoming, table["received"].to_numpy(), size).astype(np.int64)

    lost = trace.by_rank((trace.windows["quality"] == "channels_lost").to_numpy(), False)
    unknown = np.zeros(size, bool)
    if lost.any():
        for ranks, listed in ((sender, outgoing), (receiver, incoming)):
            unknown[np.setdiff1d(channel[lost[ranks]], listed)] = True
    channel_of = np.full(len(transfers.kind), NONE)
    channel_of[rows] = traced
    return channel_of, np.where(unknown, 0, sent), np.where(unknown, 0, received), unknown


def _completions(trace: Trace, started: Array, done: Array, *keys: Array) -> Array:
    """The event that completed each started transfer. `keys` tell transfers apart."""
    transfers = trace.transfers
    pending = np.flatnonzero(transfers.pending[started])
    rows = np.concatenate([started[pending], done])
    number = numbered(*(key[rows] for key in keys))
    event_of = np.full(size_of(number), NONE)
    event_of[number[len(pending) :]] = transfers.event[done]
    completed = transfers.event[started]
    completed[pending] = event_of[number[: len(pending)]]
    return completed


def match_messages(trace: Trace) -> Messages:
    transfers = trace.transfers
    rows = np.flatnonzero((transfers.kind <= PROBE) & trace.is_traced(transfers.peer))
    channel_of, sent, received, unknown = _channels(trace, rows)
    kind = transfers.kind[rows]
    sends = _Side(trace, rows[kind == SEND], channel_of, sent)
    receives = _Side(trace, rows[kind == RECEIVE], channel_of, received)
    # Where earlier messages went uncounted, only equal counts suggest that none was in flight.
    usable = ~unknown | (sends.count == receives.count)

    send, unsent = sends.find(receives.channel, receives.numbers())
    matched = (send != NONE) & usable[receives.channel]
    unreceived = sends.numbers() >= (received + receives.count)[sends.channel]

    # A probe sees the message of the next receive to be posted.
    probe = rows[(kind == PROBE) & usable[channel_of[rows]]]
    channel = channel_of[probe]
    posted = transfers.posted
    following = search_within(
        receives.channel, posted[receives.rows], channel, posted[probe], inclusive=False
    )
    probed, _ = sends.find(channel, following + (received - receives.first)[channel])

    done = rows[kind == SEND_DONE]
    return Messages(
        send=send[matched],
        receive=receives.rows[matched],
        send_completed=_completions(trace, send[matched], done, channel_of, transfers.order),
        probe=probe[probed != NONE],
        probed_send=probed[probed != NONE],
        unreceived=sends.rows[unreceived | ~usable[sends.channel]],
        unsent=receives.rows[unsent | ~usable[receives.channel]],
    )


def match_collectives(trace: Trace) -> Collectives:
    transfers = trace.transfers
    rows = np.flatnonzero((transfers.kind == COLLECTIVE) & (transfers.members != 1))
    instance = numbered(transfers.comm[rows], transfers.order[rows])
    by_instance = np.argsort(instance, kind="stable")
    rows, instance = rows[by_instance], instance[by_instance]

    began = transfers.event[rows]
    flow = np.full(len(rows), FROM_SOME, np.int8)
    for each, trait in FLOWS.items():
        flow[trace.have(trait, began)] = each
    empty = (transfers.bytes[rows] == 0) & ~trace.have("barrier", began)
    flow[empty & (flow != FROM_SOME)] = NO_FLOW

    root_of = np.full(size_of(instance), NONE)
    roots = np.flatnonzero(transfers.peer[rows] == transfers.rank[rows])
    root_of[instance[roots]] = roots
    done = np.flatnonzero(transfers.kind == COLLECTIVE_DONE)
    completed = _completions(trace, rows, done, transfers.comm, transfers.order, transfers.rank)
    return Collectives(rows, instance, flow, began, completed, root_of[instance])
