"""Says where the critical path and the waiting are, in the program's own terms."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..storage import Array
from .arrays import numbered, picked, size_of
from .replay import Replay

PLACE = ["function", "site", "caller"]
ESTIMATE_COLUMNS = ["function", "site", "time", "wait_time"]


def _summed(keys: dict[str, Array], amounts: dict[str, Array]) -> pd.DataFrame:
    group = numbered(*keys.values())
    example = np.zeros(size_of(group), np.int64)
    example[group] = np.arange(len(group))
    sums = {name: np.bincount(group, amount) for name, amount in amounts.items()}
    return pd.DataFrame({**{name: key[example] for name, key in keys.items()}, **sums})


def _place_codes(replay: Replay, events: Array) -> dict[str, Array]:
    return {name: picked(getattr(replay.trace.events, name).values, events) for name in PLACE}


def _with_place_texts(replay: Replay, table: pd.DataFrame) -> pd.DataFrame:
    for name in PLACE:
        strings = np.append(getattr(replay.trace.events, name).texts(), "")
        table[name] = pd.Series(strings[table[name].to_numpy()], dtype=str)
    return table


def critical_path(replay: Replay) -> pd.DataFrame:
    timeline, nodes = replay.timeline, replay.critical_nodes
    calls = nodes[timeline.is_call[nodes]]
    both = np.concatenate([nodes, calls])
    events = np.concatenate([timeline.next_calls()[nodes], timeline.event[calls]])
    table = _summed(
        {
            "rank": timeline.ranks[timeline.lane[both]],
            "region": timeline.region[both],
            **_place_codes(replay, events),
        },
        {
            "work": np.concatenate([timeline.work[nodes], np.zeros(len(calls))]),
            "transfer": np.concatenate([np.zeros(len(nodes)), replay.transfer[calls]]),
        },
    )
    table["region"] = pd.Series(np.array(timeline.paths, object)[table["region"]], dtype=str)
    table = _with_place_texts(replay, table).assign(time=table["work"] + table["transfer"])
    table = table[table["time"] != 0]
    return table.sort_values("time", ascending=False, kind="stable", ignore_index=True)


def waits(replay: Replay, estimates: pd.DataFrame) -> pd.DataFrame:
    timeline = replay.timeline
    calls = np.flatnonzero(timeline.communicates)
    wait = replay.wait[calls]
    for_receiver = replay.waits_for_receiver()[calls]
    table = _summed(
        _place_codes(replay, timeline.event[calls]),
        {
            "time": timeline.end[calls] - timeline.start[calls],
            "wait_time": wait,
            "late_receiver_time": wait * for_receiver,
        },
    )
    # A call that hung has a time but no estimate, and must not dilute those of its site.
    known = estimates["wait_time"].notna()
    partly_known = known.groupby([estimates["function"], estimates["site"]]).transform("any")
    estimates = estimates[known | ~partly_known]
    estimates = estimates.groupby(["function", "site"], as_index=False).sum(min_count=1)
    estimates = estimates.set_axis(["function", "site", "run_time", "estimated_wait_time"], axis=1)
    estimates = estimates.astype({"run_time": float, "estimated_wait_time": float})
    table = _with_place_texts(replay, table).merge(estimates, "left", on=["function", "site"])
    return table.sort_values("wait_time", ascending=False, kind="stable", ignore_index=True)
