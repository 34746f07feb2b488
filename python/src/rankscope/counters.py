"""Counters and derived events, totalled over the hardware.

The file holds each derived event's numerator and denominator, so no formula is known here. An event
of a whole process or node is stored once, so a plain sum never counts it twice.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from .aggregate import joined_quality, scan, sum_by

if TYPE_CHECKING:
    from .profile import Profile

UNAVAILABLE = "unavailable"
LEVELS = {
    "core": ["host", "core"],
    "numa": ["host", "numa"],
    "package": ["host", "package"],
    "host": ["host"],
    "rank": ["rank"],
}


def mark_unknown(counters: pd.DataFrame) -> pd.DataFrame:
    """Turns the file's -1 into <NA>, which no sum mistakes for a count."""
    for name in {"value", "mpi_value"} & set(counters):
        unknown = counters[name] == -1
        if name == "value" and "quality" in counters:  # a software-defined gauge may really be -1
            unknown &= counters["quality"] == UNAVAILABLE
        counters[name] = counters[name].astype("Int64").mask(unknown)
    return counters


def counters_by(profile: Profile, level: str, region: str | None) -> pd.DataFrame:
    return _totals(profile, "counters", ["value"], level, region)


def metrics_by(profile: Profile, level: str, region: str | None) -> pd.DataFrame:
    totals = _totals(profile, "metrics", ["numerator", "denominator"], level, region)
    value = totals["numerator"] / totals["denominator"].where(totals["denominator"] != 0)
    totals.insert(list(totals).index("numerator"), "value", value)
    totals.loc[value.isna(), "quality"] = UNAVAILABLE
    return totals


def _totals(
    profile: Profile, table: str, values: list[str], level: str, region: str | None
) -> pd.DataFrame:
    place = LEVELS.get(level.strip().lower())
    if place is None:
        raise ValueError(f"the level must be one of {', '.join(LEVELS)}, not {level!r}")
    keys = [*place, "region", "event"]
    totals = sum_by(_placed_rows(profile, table, values, region), keys, values)
    marks = totals["quality"].unique()
    in_part = {mark: joined_quality([mark.replace(UNAVAILABLE, "partial")]) for mark in marks}
    totals["quality"] = totals["quality"].map(in_part).astype(str)
    totals.loc[totals[values[0]].isna(), "quality"] = UNAVAILABLE
    totals["scope"] = totals["event"].map(profile.events.set_index("event")["scope"])
    return totals.sort_values(keys, ignore_index=True)


def _placed_rows(
    profile: Profile, table: str, values: list[str], region: str | None
) -> Iterator[pd.DataFrame]:
    hosts = profile.table("ranks", columns=["rank", "host"])
    threads = profile.table("threads", columns=["rank", "thread", "numa", "package"])
    columns = ["rank", "thread", "core", "region", "event", "quality", *values]
    for rows in scan(profile, table, columns, None if region is None else {"region": region}):
        for name in values:
            rows[name] = rows[name].mask(rows["quality"] == UNAVAILABLE)
        placed = rows.merge(hosts, on="rank").merge(threads, how="left", on=["rank", "thread"])
        yield placed.fillna({"numa": -1, "package": -1}).astype({"numa": int, "package": int})
