"""Figures of the program's code: its regions and its MPI call sites."""

from __future__ import annotations

from typing import TYPE_CHECKING

import plotly.graph_objects as go

from .. import overview, paths, text
from ..aggregate import EXACT
from ..errors import AbsentError
from . import style

if TYPE_CHECKING:
    from ..profile import Profile

MOST_REGIONS = 400
MOST_SITES = 12
WIDE_BOX = 0.15  # of the figure
NO_REGIONS = (
    "The program timed no regions. rankscope_start and rankscope_stop, GPTL calls or "
    "-finstrument-functions would show which part of it the time belongs to."
)


def _mark(quality: str) -> str:
    return "" if quality == EXACT else f" ({style.label(quality)})"


def regions(profile: Profile) -> go.Figure:
    """The region tree: each box as wide as its time, above the regions inside it."""
    if profile.region_totals.empty:
        raise AbsentError(NO_REGIONS)
    rows = profile.region_totals.set_index("path")
    ranks = profile.meta["ranks_recorded"]
    times = {str(path): time / ranks for path, time in rows["time"].items()}
    order = paths.tree_order(times, MOST_REGIONS)
    parents = [paths.nearest_ancestor(path, set(order)) for path in order]
    own = {"": profile.ranks["wall_time"].mean(), **{path: times[path] for path in order}}
    for path, parent in zip(order, parents):
        own[parent] -= times[path]
    number = {path: str(index) for index, path in enumerate(own)}
    shown = rows.loc[order]
    shares = [profile.meta["mpi_share"], *(shown["mpi_time"] / shown["time"]).fillna(0)]
    totals = [profile.ranks["wall_time"].mean(), *(times[path] for path in order)]
    names = [style.label(name) + _mark(mark) for name, mark in shown[["name", "quality"]].values]
    details = [f"{text.seconds(t)}, {text.percent(s)} in MPI" for t, s in zip(totals, shares)]
    return style.figure(
        go.Icicle(
            ids=list(number.values()),
            parents=["", *(number[parent] for parent in parents)],
            labels=[f"{style.label(overview.program(profile))} (whole run)", *names],
            values=[max(time, 0) for time in own.values()],
            # Plotly hides a box's name too, unless all of its text fits.
            text=[said if t >= WIDE_BOX * max(totals) else "" for said, t in zip(details, totals)],
            customdata=details,
            marker={
                "colors": shares,
                "colorscale": style.MPI_SHARE_COLOURS,
                "cmin": 0,
                "cmax": 1,
                "colorbar": {"title": "in MPI", "tickformat": ".0%"},
            },
            tiling={"orientation": "v"},
            maxdepth=6,
            hovertemplate="%{label}<br>%{customdata}<extra></extra>",
        ),
        height=130 + 55 * min(max(path.count("/") for path in order) + 2, 6),
        margin={"l": 0, "t": 30, "b": 10},
        uniformtext={"minsize": 10, "mode": "hide"},
    )


def sites(profile: Profile) -> go.Figure:
    """The costliest MPI call sites: the mean rank's time, and the range over ranks."""
    rows = overview.call_sites(profile).head(MOST_SITES)
    if rows.empty:
        raise AbsentError("No MPI call was recorded.")
    rows = rows[rows["time"] >= rows["time"].max() / 500]  # a shorter bar could not be seen
    mean = rows["rank_time_mean"]
    labels = [
        f"{style.label(row['function'])}{_mark(row['quality'])} at "
        + style.label(overview.site_name(row["site"], row["caller"]), 45)
        for row in rows.to_dict("records")
    ]
    return style.figure(
        go.Bar(
            x=mean,
            y=list(range(len(rows))),
            orientation="h",
            marker_color=style.ORANGE,
            error_x={
                "array": rows["rank_time_max"] - mean,
                "arrayminus": mean - rows["rank_time_min"],
                "color": style.INK,
                "thickness": 1,
            },
            customdata=rows[["rank_time_min", "rank_time_max", "max_rank"]].to_numpy(float),
            hovertemplate="mean %{x:.3s}s; least %{customdata[0]:.3s}s; "
            "most %{customdata[1]:.3s}s, on rank %{customdata[2]}<extra></extra>",
        ),
        height=100 + 26 * len(rows),
        margin_t=10,
        xaxis={"title": "seconds a rank (bar: mean; line: least to most)", "rangemode": "tozero"},
        yaxis=style.named_axis(labels),
    )
