"""A sampled function as a target.

Samples tell what share of a rank's work in a region was the function's, but not when. Where ranks
differ, the stretches between call sites tell more: the function belongs to those that are longer
on the ranks that have more of it. Where they do not differ, it is spread evenly.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..errors import ProfileError
from ..samples import has_samples, short_name
from ..storage import Array
from ..sums import sum_by
from ..tables import Tables
from .arrays import numbered, one_of_each
from .replay import Replay
from .targets import Targets

KEYS = ["rank", "thread", "region"]
FITS, SCALINGS = 200, 30
TINY = 1e-300
ASSUMPTION = (
    "A function's time is an estimate, from samples of the whole run. It includes its callees, "
    "but for MPI."
)


def _placed(shares: Array, row: Array, column: Array, work: Array) -> Array:
    """The function's share of each cell's work. A row is a rank's region, and a column a stretch.

    Expectation maximisation fits how the function, and the rest, divide among the columns. Then
    each row's odds are scaled until the function has the share of it that was sampled.
    """
    part = shares[row]
    for _ in range(FITS):
        own, rest = (np.bincount(column, work * each) + TINY for each in (part, 1 - part))
        own, rest = (
            shares[row] * (own / own.sum())[column],
            (1 - shares[row]) * (rest / rest.sum())[column],
        )
        part = own / (own + rest + TINY)
    part, totals = part.clip(1e-9, 1 - 1e-9), np.bincount(row, work) + TINY
    for _ in range(SCALINGS):
        found = (np.bincount(row, work * part) / totals)[row]
        own, rest = part * shares[row] * (1 - found), (1 - part) * (1 - shares[row]) * found
        part = np.where(shares[row] % 1, own / (own + rest + TINY), shares[row])
    return part


class Functions:
    def __init__(self, rows: pd.DataFrame, replay: Replay, stretches: Targets) -> None:
        self._rows, self._replay, timeline = rows, replay, replay.timeline
        own = rows.groupby("function")["self_time"].sum().drop("(other)", errors="ignore")
        self.names: list[str] = list(own.sort_values(ascending=False, kind="stable").index)
        self._cell = numbered(timeline.lane, timeline.region, stretches.label)
        self._stretch = stretches.label
        self._targets: dict[str, Targets] = {}

    def find(self, typed: str) -> str | None:
        """The function of this name, which may lack namespaces, template arguments and "()"."""
        name = typed.strip()
        for each in (name, name.removesuffix("()")):
            if each in self.names:
                return each
        name = name.removesuffix("()").casefold()
        found = [
            each
            for each in self.names
            if any(f"::{way}".casefold().endswith(f"::{name}") for way in (each, short_name(each)))
        ]
        if len(found) > 1:
            raise ProfileError(f"{typed!r} could be {' or '.join(map(repr, found[:5]))}")
        return found[0] if found else None

    def targets(self, name: str) -> Targets:
        """With the one label 0."""
        if name not in self._targets:
            seconds = self._replay.timeline.work * self._shares(name)[self._cell]
            self._targets[name] = Targets(np.zeros(len(seconds), np.int8), seconds, {name: [0]})
        return self._targets[name]

    def _shares(self, name: str) -> Array:
        timeline, example = self._replay.timeline, one_of_each(self._cell)
        lane, region = timeline.lane[example], timeline.region[example]
        work = np.bincount(self._cell, np.maximum(timeline.work, 0))
        own, shares = self._rows[self._rows["function"] == name], np.zeros(len(work))
        for path, rows in own[own["region"].isin(timeline.paths)].groupby("region"):
            cells = np.flatnonzero(region == timeline.paths.index(str(path)))
            by_lane = np.bincount(rows["lane"], rows["share"], len(timeline.ranks))
            column = self._stretch[example[cells]]
            shares[cells] = _placed(by_lane, lane[cells], column, work[cells]) if len(cells) else 0
        return shares


def _running_shares(profile: Tables, lanes: pd.DataFrame, rows: pd.DataFrame) -> Array:
    """How much of each lane's work ran the sampled code, or waited for a CPU to do so. The rest
    was in the kernel or asleep, and no function's."""
    threads = profile.table("threads", columns=["rank", "thread", "cpu_wait_time"])
    facts = lanes.merge(profile.sampling, "left").merge(threads, "left")
    facts = facts.drop_duplicates("lane").merge(profile.ranks, "left", on="rank")
    slowed = 1 + (facts["cpu_wait_time"] / facts["cpu_time"]).fillna(0)
    work = facts["wall_time"] - facts["paused_time"].fillna(0) - facts["thread_mpi_time"]
    sampled = np.bincount(rows["lane"], rows["self_time"], len(lanes))
    shares: Array = (sampled * slowed / work).fillna(1).clip(0, 1).to_numpy()
    return shares


def sampled_shares(profile: Tables, replay: Replay) -> pd.DataFrame | None:
    """Each `function`'s `share` of the work of a `lane` in a `region`; None without samples."""
    if not has_samples(profile):
        return None
    threads = np.append(replay.trace.events.thread, 0)[replay.cut.thread_first]
    lanes = pd.DataFrame({"rank": replay.timeline.ranks, "thread": threads.astype(int)})
    lanes["lane"] = lanes.index
    pieces = profile.scan("code", [*KEYS, "function", "self_time", "time", "quality"])
    replayed = (piece.merge(lanes) for piece in pieces)
    rows = sum_by(replayed, ["lane", "region", "function"], ["self_time", "time"])
    sampled = rows.groupby(["lane", "region"])["self_time"].transform("sum")
    running = _running_shares(profile, lanes, rows)[rows["lane"]]
    return rows.assign(share=(rows["time"] / sampled * running).fillna(0).clip(0, 1))
