"""Signs that transfers share time or hardware with something else, which a replay leaves out."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..storage import Array
from .arrays import NONE
from .replay import Replay

BANDWIDTH_WITHIN_NODE, BANDWIDTH_BETWEEN_NODES = 5e9, 1e9  # bytes a second; modest ones
LARGE = 64 << 10  # bytes, from which bandwidth and not latency sets the time
ORDINARY_SPREAD = 2


def assumptions(replay: Replay) -> Iterator[str]:
    """A trace cannot show whether ranks compete for memory, only that they could."""
    if (most := replay.trace.windows["host"].value_counts().max()) > 1:
        yield (
            f"Up to {most} ranks share a node. The savings assume that they do not compete for its "
            "memory bandwidth."
        )


def _replayed(
    replay: Replay, began: Array, ended: Array, size: Array, remote: Array
) -> pd.DataFrame:
    """Of transfers between two events: the node of the call that ended each, and for how long it
    was under way before that call."""
    timeline = replay.timeline
    first, last = timeline.node_of[began], timeline.node_of[ended]
    elsewhere = (timeline.start[last] - timeline.end[first]).clip(min=0)
    rows = pd.DataFrame({"node": last, "elsewhere": elsewhere, "bytes": size, "remote": remote})
    replayed: pd.DataFrame = rows.loc[(first != NONE) & (last != NONE)]
    return replayed


def _large_messages(replay: Replay) -> pd.DataFrame:
    trace, transfers, messages = replay.trace, replay.trace.transfers, replay.messages
    large = transfers.bytes[messages.receive] >= LARGE
    send, receive = messages.send[large], messages.receive[large]
    host = trace.by_rank(pd.factorize(trace.windows["host"].to_numpy())[0], NONE)
    remote = host[transfers.rank[send]] != host[transfers.rank[receive]]
    events = transfers.event[send], transfers.event[receive]
    return _replayed(replay, *events, transfers.bytes[receive], remote)


def _large_collectives(replay: Replay) -> pd.DataFrame:
    collectives = replay.collectives
    size = replay.trace.transfers.bytes[collectives.transfer]
    large = size >= LARGE
    remote = np.full(large.sum(), replay.trace.windows["host"].nunique() > 1)
    events = collectives.began[large], collectives.completed[large]
    return _replayed(replay, *events, size[large], remote)


def overlapped_time(replay: Replay) -> float:
    """The seconds of transfer that may have passed during work, because the call that completed
    them was too short to hold them."""
    rows = pd.concat([_large_messages(replay), _large_collectives(replay)])
    bandwidth = np.where(rows["remote"], BANDWIDTH_BETWEEN_NODES, BANDWIDTH_WITHIN_NODE)
    calls = rows.assign(needed=rows["bytes"] / bandwidth).groupby("node")
    unseen = calls["needed"].sum()
    unseen -= replay.transfer[unseen.index.to_numpy()]
    return float(np.minimum(unseen, calls["elsewhere"].max()).clip(lower=0).sum())


def congested_time(replay: Replay) -> float:
    """The seconds by which messages between nodes took far longer than the best of their size. Only
    those count whose receiver was there all the time."""
    rows = _large_messages(replay)
    calls = rows[rows["remote"]].groupby("node").agg({"bytes": "sum", "elsewhere": "max"})
    calls = calls[calls["elsewhere"] == 0]
    taken = replay.transfer[calls.index.to_numpy()]
    size = calls["bytes"].to_numpy()
    pace = pd.Series(np.where(taken > 0, taken / size, np.inf))
    best = pace.groupby(np.frexp(size)[1]).transform("min").to_numpy() * size
    return float((taken - best)[taken > ORDINARY_SPREAD * best].sum())
