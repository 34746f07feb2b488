"""Says where the critical path and the waiting are, in the program's own terms."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..storage import Array
from .arrays import numbered, one_of_each, picked
from .replay import Replay

PLACE = ["function", "site", "caller"]
ESTIMATE_COLUMNS = ["function", "site", "time", "wait_time"]


def _summed(
    replay: Replay, events: Array, keys: dict[str, Array], **amounts: Array
) -> pd.DataFrame:
    """The amounts for each distinct key and place of an event."""
    places = {name: getattr(replay.trace.events, name) for name in PLACE}
    keys = {**keys, **{name: picked(column.values, events) for name, column in places.items()}}
    group = numbered(*keys.values())
    example = one_of_each(group)
    table = pd.DataFrame({name: key[example] for name, key in keys.items()})
    for name, column in places.items():
        table[name] = pd.Series(np.append(column.texts(), "")[table[name].to_numpy()], dtype=str)
    return table.assign(**{name: np.bincount(group, amount) for name, amount in amounts.items()})


def critical_path(replay: Replay) -> pd.DataFrame:
    timeline, nodes = replay.timeline, replay.critical_nodes
    calls = nodes[timeline.is_call[nodes]]
    both = np.concatenate([nodes, calls])
    events = np.concatenate([timeline.next_calls()[nodes], timeline.event[calls]])
    keys = {"rank": timeline.ranks[timeline.lane[both]], "region": timeline.region[both]}
    work = np.concatenate([timeline.work[nodes], np.zeros(len(calls))])
    transfer = np.concatenate([np.zeros(len(nodes)), replay.transfer[calls]])
    table = _summed(replay, events, keys, work=work, transfer=transfer, time=work + transfer)
    table["region"] = pd.Series(np.array(timeline.paths, object)[table["region"]], dtype=str)
    table = table[table["time"] != 0]
    return table.sort_values("time", ascending=False, kind="stable", ignore_index=True)


def waits(replay: Replay, estimates: pd.DataFrame) -> pd.DataFrame:
    timeline = replay.timeline
    calls = np.flatnonzero(timeline.communicates)
    time = timeline.end[calls] - timeline.start[calls]
    table = _summed(replay, timeline.event[calls], {}, time=time, wait_time=replay.wait[calls])
    # A call that hung has a time but no estimate, and must not dilute those of its site.
    known = estimates["wait_time"].notna()
    partly_known = known.groupby([estimates["function"], estimates["site"]]).transform("any")
    estimates = estimates[known | ~partly_known]
    estimates = estimates.groupby(["function", "site"], as_index=False).sum(min_count=1)
    estimates = estimates.set_axis(["function", "site", "run_time", "estimated_wait_time"], axis=1)
    estimates = estimates.astype({"run_time": float, "estimated_wait_time": float})
    table = table.merge(estimates, "left", on=["function", "site"])
    return table.sort_values("wait_time", ascending=False, kind="stable", ignore_index=True)
