"""A profile's trace as arrays. docs/trace-format.md describes the tables."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from ..errors import ProfileError
from ..storage import Array, Column
from ..tables import Tables
from .excerpt import Columns, read_excerpt

MAX_EVENTS = 20_000_000  # a replay takes up to 350 bytes for each
EVENT_KINDS = ("call", "polls", "enter", "leave")
CALL, POLLS, ENTER, LEAVE = range(len(EVENT_KINDS))
TRANSFER_KINDS = (
    "send",
    "send_done",
    "receive",
    "probe",
    "collective",
    "collective_done",
    "one_sided",
)
SEND, SEND_DONE, RECEIVE, PROBE, COLLECTIVE, COLLECTIVE_DONE, ONE_SIDED = range(len(TRANSFER_KINDS))


@dataclass
class Events:
    """Sorted by rank, thread and time."""

    rank: Array
    thread: Array
    kind: Array
    region: Column
    function: Column
    site: Column
    caller: Column
    start: Array
    end: Array
    count: Array
    between: Array


@dataclass
class Transfers:
    """Sorted by event."""

    rank: Array
    event: Array
    kind: Array
    pending: Array
    synchronous: Array
    wildcard: Array
    peer: Array
    tag: Array
    members: Array
    comm: Array
    bytes: Array
    order: Array
    posted: Array


@dataclass
class Trace:
    world_size: int
    recorded_events: int  # in the file
    windows: pd.DataFrame  # of the ranks whose window opened, with their host and wall time
    channels: pd.DataFrame
    events: Events
    transfers: Transfers
    functions: dict[str, set[str]]  # by activity, category and trait

    def by_rank(self, values: Array, missing: float) -> Array:
        """A value for each window, spread to one for each rank and a last one for rank -1."""
        spread = np.full(self.world_size + 1, missing, values.dtype)
        spread[self.windows["rank"].to_numpy()] = values
        return spread

    def is_traced(self, ranks: Array) -> Array:
        traced: Array = self.by_rank(np.ones(len(self.windows), bool), False)[ranks]
        return traced

    def have(self, word: str, events: Array) -> Array:
        """Whether each event's function has an activity, category or trait."""
        function = self.events.function
        by_code = np.isin(function.texts(), list(self.functions.get(word, ())))
        found: Array = by_code[function.values[events]]
        return found


def has_trace(profile: Tables) -> bool:
    return "trace_windows" in profile.tables


def _kinds(column: Column, known: tuple[str, ...]) -> Array:
    """Positions in `known`; what a later version adds comes after them."""
    positions = [known.index(text) if text in known else len(known) for text in column.texts()]
    kinds: Array = np.array(positions, np.int8)[column.values]
    return kinds


def _read_windows(profile: Tables) -> pd.DataFrame:
    if not has_trace(profile):
        raise ProfileError(
            f"{profile.path} has no trace: run the MPI program again with RANKSCOPE_TRACE=on"
        )
    windows = profile.table("trace_windows").dropna(subset=["start"])
    if windows.empty:
        raise ProfileError(
            f"{profile.path} has an empty trace: no rank reached the time, region or "
            "MPI_Pcontrol(1) that opens the window; check RANKSCOPE_TRACE_START"
        )
    return windows.merge(profile.table("ranks", columns=["rank", "host", "wall_time"]), on="rank")


def _as_events(read: Columns) -> Events:
    texts = ("region", "function", "site", "caller")
    columns: dict[str, Any] = {
        each.name: read[each.name] if each.name in texts else read[each.name].values
        for each in fields(Events)
    }
    return Events(**{**columns, "kind": _kinds(read["kind"], EVENT_KINDS)})


def _as_transfers(read: Columns) -> Transfers:
    columns = {each.name: read[each.name].values for each in fields(Transfers)}
    flags = {name: columns[name] != 0 for name in ("pending", "synchronous", "wildcard")}
    return Transfers(**{**columns, **flags, "kind": _kinds(read["kind"], TRANSFER_KINDS)})


def _is_sound(trace: Trace) -> bool:
    events, transfers = trace.events, trace.transfers
    ranks = [trace.windows["rank"].to_numpy(), events.rank, transfers.rank]
    peers = [transfers.peer, trace.channels["peer"].to_numpy(), trace.channels["rank"].to_numpy()]
    return bool(
        len(ranks[0])
        and all(((each >= 0) & (each < trace.world_size)).all() for each in ranks)
        and all(((each >= -1) & (each < trace.world_size)).all() for each in peers)
        and all((each[1:] >= each[:-1]).all() for each in (*ranks, transfers.event))
        and trace.is_traced(events.rank).all()
        and ((transfers.event >= 0) & (transfers.event < len(events.rank))).all()
        and np.isfinite(events.start.sum() + events.end.sum() + events.between.sum())
        and np.isfinite(trace.windows["end"]).all()
    )


def read_trace(profile: Tables, max_events: int = MAX_EVENTS) -> Trace:
    """Of a trace with more events than that, each rank's first ones."""
    storage, windows = profile.storage, _read_windows(profile)
    recorded = storage.length("trace_events")
    if recorded > max_events:
        events, transfers = read_excerpt(storage, windows, max(max_events // len(windows), 1))
    else:
        events, transfers = storage.read("trace_events"), storage.read("trace_transfers")
    trace = Trace(
        world_size=int(profile.meta["world_size"]),
        recorded_events=recorded,
        windows=windows,
        channels=profile.table("trace_channels"),
        events=_as_events(events),
        transfers=_as_transfers(transfers),
        functions=profile.functions_with,
    )
    if not _is_sound(trace):
        raise ProfileError(f"{profile.path} is damaged: its trace's tables contradict each other")
    return trace
