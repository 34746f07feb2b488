"""How much of the run an answer rests on, and what could make it wrong."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..paths import names_of
from ..ranges import format_missing
from ..storage import Array
from ..text import percent, plural, seconds, shorten
from . import competition, excerpt
from .arrays import NONE, size_of
from .cut import FINISHED
from .replay import Replay
from .trace import ENTER, ONE_SIDED, RECEIVE, SEND

NOTABLE = 0.01  # of the window
NOTABLE_CLOCK_ERROR = 100e-6
ENDINGS = {
    "full": "a window was full (RANKSCOPE_TRACE_EVENTS)",
    "pcontrol": "MPI_Pcontrol(0) closed a window",
    excerpt.CLOSED_BY: "the limit on events read was reached (whatif --max-events)",
    "running": "the job was still running",
}


class Matching(NamedTuple):
    """Of the part that was replayed."""

    messages: int  # with both ends found
    collectives: int
    unmatched: int  # sends and receives whose other end should be in the trace, and is not
    size_conflicts: int


def _in_cut(replay: Replay, transfers: Array) -> Array:
    """Also for the threads that are not replayed."""
    cut, event = replay.cut, replay.trace.transfers.event[transfers]
    inside: Array = replay.timeline.node_of[event] != NONE
    others = np.flatnonzero(~inside & (cut.lane_of(event) == NONE))
    ended = replay.trace.events.end[event[others]]
    inside[others] = (ended >= cut.start) & (ended <= cut.start + cut.length)
    return inside


def count_matches(replay: Replay) -> Matching:
    trace, messages, collectives = replay.trace, replay.messages, replay.collectives
    transfers = trace.transfers
    inside = _in_cut(replay, messages.receive)
    conflicts = transfers.bytes[messages.send] != transfers.bytes[messages.receive]
    # A message may still be on its way when its receiver's window closes.
    finished = trace.by_rank(trace.windows["closed_by"].isin(FINISHED).to_numpy(), False)
    unreceived = messages.unreceived[finished[transfers.peer[messages.unreceived]]]
    seen = np.zeros(size_of(collectives.instance), bool)
    seen[collectives.instance[_in_cut(replay, collectives.transfer)]] = True
    return Matching(
        messages=int(inside.sum()),
        collectives=int(seen.sum()),
        unmatched=int(_in_cut(replay, np.concatenate([unreceived, messages.unsent])).sum()),
        size_conflicts=int((conflicts & inside).sum()),
    )


def _why_cut(replay: Replay) -> str:
    windows = replay.trace.windows
    early = windows[~windows["closed_by"].isin(FINISHED)]
    if early.empty:
        return ""
    ending = early["closed_by"].iloc[early["end"].to_numpy().argmin()]
    return f" It ends where {ENDINGS.get(ending, f'a rank ended early ({ending})')}."


def notes(replay: Replay, matching: Matching) -> list[str]:
    cut, timeline, windows = replay.cut, replay.timeline, replay.trace.windows
    events, recorded = len(timeline.lane) - len(timeline.first), replay.trace.recorded_events
    run = max(float(windows["wall_time"].max()), cut.length)
    return [
        f"Replayed {seconds(cut.length)} from {seconds(cut.start)} on: {percent(cut.length / run)} "
        f"of the run, and {percent(events / max(recorded, 1))} of the "
        f"trace's {plural(recorded, 'event')}, on "
        f"{plural(len(windows), 'rank')}.{_why_cut(replay)}",
        f"Matched {plural(matching.messages, 'message')} and "
        f"{plural(matching.collectives, 'collective')}; {matching.unmatched:,} unmatched. With "
        f"nothing changed, the replay takes {percent(replay.replayed_time / cut.length)} of the "
        "measured time.",
        *competition.assumptions(replay),
    ]


def _other_threads(replay: Replay) -> Array:
    return np.flatnonzero(replay.cut.lane_of(np.arange(len(replay.trace.events.kind))) == NONE)


def regions_of_other_threads(replay: Replay) -> set[str]:
    events = replay.trace.events
    others = _other_threads(replay)
    codes = np.unique(events.region.values[others[events.kind[others] == ENTER]])
    return {name for path in events.region.texts()[codes] for name in names_of(path)}


def _thread_doubts(replay: Replay) -> Iterator[str]:
    trace = replay.trace
    if (replay.cut.thread_stop - replay.cut.thread_first).sum() == len(trace.events.kind):
        return
    if elsewhere := int((replay.cut.lane_of(trace.transfers.event) == NONE).sum()):
        yield (
            f"Several threads of a rank communicate. Only the busiest is replayed, so waits for "
            f"the other threads' {plural(elsewhere, 'transfer')} keep their measured length."
        )
    if names := sorted(regions_of_other_threads(replay)):
        yield (
            f"Other threads than the replayed one run regions ({shorten(', '.join(names), 60)}). "
            "A prediction assumes that they keep pace with it."
        )


def _partner_doubts(replay: Replay, matching: Matching) -> Iterator[str]:
    trace, transfers = replay.trace, replay.trace.transfers
    if untraced := format_missing(trace.windows["rank"].tolist(), trace.world_size):
        yield (
            f"Ranks {shorten(untraced, 60)} have no trace, so waits for "
            "them keep their measured length. Set RANKSCOPE_TRACE=on for every rank."
        )
    is_message = (transfers.kind == SEND) | (transfers.kind == RECEIVE)
    if foreign := int((is_message & (transfers.peer == NONE)).sum()):
        yield f"{plural(foreign, 'message')} to or from another world keep their measured time."
    if matching.unmatched:
        yield (
            f"{plural(matching.unmatched, 'send')} or receives have no other end in the trace, and "
            "are left out of the dependencies: their calls keep their measured length."
        )
    if matching.size_conflicts:
        yield (
            f"{plural(matching.size_conflicts, 'message')} arrived with another size than was "
            "sent, so some may be matched wrongly."
        )
    if (trace.windows["quality"] == "channels_lost").any():
        yield (
            "The program used too many tags to count its messages before the window, so some may "
            "be matched wrongly. A window that starts at MPI_Init needs no such counts."
        )


def _timing_doubts(replay: Replay) -> Iterator[str]:
    timeline, transfers = replay.timeline, replay.trace.transfers
    all_time = replay.measured_time * len(timeline.first)
    calls = np.flatnonzero(timeline.is_call)
    locks = replay.trace.have("orders_access", timeline.event[calls])
    if locks.any() or (transfers.kind == ONE_SIDED).any():
        yield (
            "The program makes one-sided calls. They keep their measured length, and the order "
            "that locks, flags or MPI_Win_post impose between ranks is not replayed."
        )
    wildcards = timeline.node_of[transfers.event[transfers.wildcard]]
    if replay.wait[np.unique(wildcards[wildcards != NONE])].sum() > NOTABLE * all_time:
        yield (
            "Receives from MPI_ANY_SOURCE wait. The replay keeps the order in which messages came, "
            "so it underrates a program that hands out work to whichever rank is free."
        )
    if timeline.doubtful_polling > NOTABLE * all_time:
        yield (
            f"{percent(timeline.doubtful_polling / all_time)} of the time lies between slow polls, "
            "and counts as work. If the program only sleeps there, savings are underrated."
        )
    if replay.clock_error > NOTABLE_CLOCK_ERROR:
        yield (
            f"The ranks' clocks could be aligned only to within {seconds(replay.clock_error)}: "
            "shorter waits are unreliable."
        )


def _transfer_doubts(replay: Replay) -> Iterator[str]:
    all_time = replay.measured_time * len(replay.timeline.first)
    if (hidden := competition.overlapped_time(replay)) > NOTABLE * all_time:
        yield (
            f"Transfers that overlap with work may hide up to {percent(hidden / all_time)} of the "
            "time. Faster work would wait for them, so its saving is overrated by up to as much."
        )
    if (slowed := competition.congested_time(replay)) > NOTABLE * all_time:
        yield (
            f"{percent(slowed / all_time)} of the time goes to messages that cross the network at "
            "under half their best speed. If they compete, a speed-up changes that, and the replay "
            "does not."
        )


def doubts(replay: Replay, matching: Matching) -> Iterator[str]:
    yield from _partner_doubts(replay, matching)
    yield from _thread_doubts(replay)
    yield from _timing_doubts(replay)
    yield from _transfer_doubts(replay)
