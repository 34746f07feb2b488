"""Counters and derived events, totalled over the hardware.

The file holds each derived event's numerator and denominator, so no formula is known here. An event
of a whole process or node is stored once, so a plain sum never counts it twice.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import figures, paths, text
from ..errors import AbsentError
from ..figures import RankBins
from ..listings import Field, Listing
from ..sums import joined_quality, sum_by
from ..tables import Tables
from .readings import list_readings
from .section import Part, Scope, Section

UNAVAILABLE = "unavailable"
LEVELS = ("core", "numa", "package", "host", "rank")  # the first three are parts of a host


def mark_unknown(counters: pd.DataFrame) -> pd.DataFrame:
    """Turns the file's -1 into <NA>, which no sum mistakes for a count."""
    for name in {"value", "mpi_value"} & set(counters):
        unknown = counters[name] == -1
        if name == "value" and "quality" in counters:  # a software-defined gauge may really be -1
            unknown &= counters["quality"] == UNAVAILABLE
        counters[name] = counters[name].astype("Int64").mask(unknown)
    return counters


def counters_by(profile: Tables, level: str, region: str | None = None) -> pd.DataFrame:
    """Counters summed for each `core`, `numa`, `package`, `host` or `rank`."""
    return _totals(profile, "counters", ["value"], level, region)


def metrics_by(profile: Tables, level: str, region: str | None = None) -> pd.DataFrame:
    """Derived events at the same levels as `counters_by`, each a ratio of sums."""
    totals = _totals(profile, "metrics", ["numerator", "denominator"], level, region)
    value = totals["numerator"] / totals["denominator"].where(totals["denominator"] != 0)
    totals.insert(list(totals).index("numerator"), "value", value)
    totals.loc[value.isna(), "quality"] = UNAVAILABLE
    return totals


def _totals(
    profile: Tables, table: str, values: list[str], level: str, region: str | None
) -> pd.DataFrame:
    if (place := level.strip().lower()) not in LEVELS:
        raise ValueError(f"the level must be one of {', '.join(LEVELS)}, not {level!r}")
    keys = ["host"] * (place in LEVELS[:3]) + [place, "region", "event"]
    totals = sum_by(_placed_rows(profile, table, values, region), keys, values)
    marks = totals["quality"].unique()
    in_part = {mark: joined_quality([mark.replace(UNAVAILABLE, "partial")]) for mark in marks}
    totals["quality"] = totals["quality"].map(in_part).astype(str)
    totals.loc[totals[values[0]].isna(), "quality"] = UNAVAILABLE
    totals["scope"] = totals["event"].map(profile.events.set_index("event")["scope"])
    return totals.sort_values(keys, ignore_index=True)


def _placed_rows(
    profile: Tables, table: str, values: list[str], region: str | None
) -> Iterator[pd.DataFrame]:
    hosts = profile.table("ranks", columns=["rank", "host"])
    threads = profile.table("threads", columns=["rank", "thread", "numa", "package"])
    columns = ["rank", "thread", "core", "region", "event", "quality", *values]
    for rows in profile.scan(table, columns, None if region is None else {"region": region}):
        for name in values:
            rows[name] = rows[name].mask(rows["quality"] == UNAVAILABLE)
        placed = rows.merge(hosts, on="rank").merge(threads, how="left", on=["rank", "thread"])
        yield placed.fillna({"numa": -1, "package": -1}).astype({"numa": int, "package": int})


def _why_none(profile: Tables) -> str:
    reasons = [f"{e}: {why}" for e, why in profile.events[["event", "reason"]].values if why]
    if reasons:
        return "No event could be counted. " + "; ".join(reasons)
    return "No counter was recorded. RANKSCOPE_EVENTS=default asks for a useful set."


def counters(profile: Tables, event: str | None = None, region: str = "") -> go.Figure:
    """An event for each rank, over the whole run or one region. Without `event`, a menu of all."""
    if not profile.storage.length("counters"):
        raise AbsentError(_why_none(profile))
    bins = RankBins(profile)
    levels = [metrics_by(profile, "rank", region), counters_by(profile, "rank", region)]
    events = {str(name): rows for totals in levels for name, rows in totals.groupby("event")}
    names = sorted(events, key=lambda name: name.endswith("/s"))
    if event is not None:
        names = [name for name in names if name.lower() == event.strip().lower()]
    if not names:
        raise AbsentError(f"Not counted there. Events of region {region!r}: {', '.join(events)}")
    bars = [_event_bars(name, events[name], bins) for name in names]
    menu = [
        {"label": bar.name, "args": ["visible", [other is bar for other in bars]]} for bar in bars
    ]
    bars[0].visible = True
    return figures.figure(
        *bars,
        showlegend=False,
        updatemenus=[{"buttons": menu, "x": 0, "xanchor": "left", "y": 1.03, "yanchor": "bottom"}],
        xaxis=bins.axis(),
        yaxis={"title": "mean of the group" if bins.width > 1 else None, "exponentformat": "SI"},
    )


def _event_bars(event: str, rows: pd.DataFrame, bins: RankBins) -> go.Bar:
    groups = rows.groupby(bins.of(rows["rank"]))
    if "numerator" in rows:
        values = groups["numerator"].sum(min_count=1) / groups["denominator"].sum(min_count=1)
    else:
        values = groups["value"].mean()
    return go.Bar(
        x=bins.centres[values.index],
        y=values.to_numpy(float, na_value=np.nan),
        width=bins.width * 0.85,
        name=figures.label(event) + figures.mark(joined_quality(rows["quality"].unique())),
        marker_color=figures.BLUE,
        customdata=[bins.names[index] for index in values.index],
        hovertemplate="%{customdata}: %{y:.4s}",
        visible=False,
    )


def list_counters(scope: Scope) -> Listing:
    rows = scope.rows("counter_totals", "counters").astype({"value": float})
    if scope.rank is not None:
        rows = pd.concat([rows, scope.profile.table("metrics", rank=scope.rank)])
        rows = rows.sort_values(["thread", "region"], kind="stable")
    elif rows["value_outside_mpi"].isna().all():
        del rows["value_outside_mpi"]
    rows["region"] = [paths.shown(path, "(whole run)") for path in rows["region"]]
    value = Field("value", "value", text.number)
    outside = Field("outside MPI", "value_outside_mpi", text.number)
    return scope.listing("Counters{}", rows, "thread", "core", "region", "event", value, outside)


GUIDE = """What the processor or a library counted on each rank. Choose an event in the menu. In the
table, counts are sums over all ranks, and rates (/s) are those of the mean thread. IPC is
instructions per cycle, and "bound by" is empty unless the events show what limits the code."""
PARTS = [Part("Counters", GUIDE, counters, [list_readings, list_counters])]
SECTION = Section(PARTS, [list_counters], conversions={"counters": mark_unknown})
