"""Figures of the hardware: what its counters said, and where the ranks ran."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import text
from ..aggregate import EXACT, joined_quality
from ..errors import AbsentError
from ..storage import Array
from . import style
from .ranks import RankBins

if TYPE_CHECKING:
    from ..profile import Profile

MOST_HOSTS = 24
IDLE, ALONE, MOVED, SHARED = range(4)
STATES = {
    "no thread seen here": style.FAINT,
    "one thread, which stayed there": style.SKY,
    "last seen here, but moved during the run": style.ORANGE,
    "shared by several threads": style.RED,
}


def no_counters(profile: Profile) -> str:
    reasons = [f"{e}: {why}" for e, why in profile.events[["event", "reason"]].values if why]
    if reasons:
        return "No event could be counted. " + "; ".join(reasons)
    return "No counter was recorded. RANKSCOPE_EVENTS=default asks for a useful set."


def counters(profile: Profile, event: str | None = None, region: str = "") -> go.Figure:
    """An event for each rank, over the whole run or one region. Without `event`, a menu of all."""
    if not profile.storage.length("counters"):
        raise AbsentError(no_counters(profile))
    bins = RankBins(profile)
    levels = [profile.metrics_by("rank", region), profile.counters_by("rank", region)]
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
    return style.figure(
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
    quality = joined_quality(rows["quality"].unique())
    return go.Bar(
        x=bins.centres[values.index],
        y=values.to_numpy(float, na_value=np.nan),
        width=bins.width * 0.85,
        name=style.label(event) + ("" if quality == EXACT else f" ({style.label(quality)})"),
        marker_color=style.BLUE,
        customdata=[bins.names[index] for index in values.index],
        hovertemplate="%{customdata}: %{y:.4s}",
        visible=False,
    )


def _seats(profile: Profile, hosts: pd.DataFrame) -> pd.DataFrame:
    """Each thread's row of `hosts`, and its core: the last one, if it moved."""
    threads = profile.table("threads", columns=["rank", "thread", "core", "cpu"])
    seats = (
        threads.merge(profile.ranks[["rank", "host"]], on="rank")
        .merge(hosts[["host", "topology"]].assign(row=range(len(hosts))), on="host")
        .merge(profile.cpus.rename(columns={"core": "last"}), how="left", on=["topology", "cpu"])
    )
    seats["stayed"] = seats["core"] >= 0
    seats["core"] = seats["core"].where(seats["stayed"], seats["last"]).fillna(-1).astype(int)
    return seats[seats["core"] >= 0]


def _core_states(seats: pd.DataFrame, cores: Array) -> Array:
    """Hosts by cores; -1 beyond a host's last core."""
    columns = np.arange(max(cores.max(), seats["core"].max() + 1))
    states = np.where(columns < cores[:, None], np.int8(IDLE), np.int8(-1))
    states[seats["row"], seats["core"]] = MOVED
    settled = seats[seats["stayed"]].groupby(["row", "core"], as_index=False).size()
    states[settled["row"], settled["core"]] = np.where(settled["size"] > 1, SHARED, ALONE)
    return states


def _representatives(states: Array) -> dict[int, int]:
    """The hosts to draw, each with the number that it stands for. Trouble is never left out."""
    if len(states) <= MOST_HOSTS:
        return dict.fromkeys(range(len(states)), 1)
    alike: dict[bytes, list[int]] = {}
    for row, pattern in enumerate(states):
        alike.setdefault(pattern.tobytes(), []).append(row)
    groups = sorted(alike.values(), key=lambda rows: (-states[rows[0]].max(), -len(rows)))
    return {rows[0]: len(rows) for rows in sorted(groups[:MOST_HOSTS])}


def placement(profile: Profile) -> go.Figure:
    """Which rank ran on which core. In a large job, one row stands for all hosts like it."""
    hosts = profile.hosts.merge(profile.topologies[["topology", "cores"]], on="topology")
    seats = _seats(profile, hosts)
    if seats.empty:
        raise AbsentError("The profile does not say on which cores the ranks ran.")
    states = _core_states(seats, hosts["cores"].to_numpy())
    drawn = _representatives(states)
    rows, cores = list(drawn), states.shape[1]
    ranks, hover = (np.full((len(rows), cores), "", dtype=object) for _ in range(2))
    for _, here in seats[seats["row"].isin(rows)].groupby(["row", "core"]):
        cell = rows.index(here["row"].iloc[0]), here["core"].iloc[0]
        ranks[cell] = text.shorten(",".join(map(str, here["rank"].unique())), 12)
        threads = here[["rank", "thread"]].values[:8]
        hover[cell] = "".join(f"<br>rank {rank}, thread {thread}" for rank, thread in threads)
    labels = [
        style.label(hosts["host"][row], 30) + (f" and {alike - 1:,} like it" if alike > 1 else "")
        for row, alike in drawn.items()
    ]
    omitted = len(hosts) - sum(drawn.values())
    figure = style.figure(
        go.Heatmap(
            z=np.where(states[rows] < 0, np.nan, states[rows]),
            zmin=IDLE,
            zmax=SHARED,
            colorscale=[[state / SHARED, colour] for state, colour in enumerate(STATES.values())],
            showscale=False,
            text=ranks.tolist(),
            texttemplate="%{text}" if cores <= 64 else "",
            customdata=hover.tolist(),
            hovertemplate="core %{x}%{customdata}<extra></extra>",
            hoverongaps=False,
            xgap=2,
            ygap=2,
        ),
        height=130 + 34 * len(rows),
        showlegend=True,
        xaxis=style.whole_number_axis(
            "core" + (f" ({text.plural(omitted, 'more host')} not shown)" if omitted else ""), cores
        ),
        yaxis=style.named_axis(labels),
    )
    for name, colour in STATES.items():
        figure.add_bar(x=[None], y=[None], name=name, marker_color=colour)
    return figure
