"""The curves and the critical path, for the page and for notebooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from ..listings import Listing
from ..plots import style
from ..storage import Array
from . import analyse, report
from .arrays import numbered
from .ranking import COLUMNS, REDUCTIONS
from .replay import Replay
from .targets import OUTSIDE

if TYPE_CHECKING:
    from ..profile import Profile

CURVES = len(style.PALETTE)
CANDIDATES = 20
MAX_EVENTS = 3_000_000  # keeps the page quick
MOMENTS = 1500  # at which the critical path is drawn
IN_MPI, OTHER, WORK = "in MPI calls", "other regions", "work"
REGION_COLOURS = [colour for colour in style.PALETTE if colour != style.ORANGE]  # that is MPI's
STRETCHES = "The window has no regions, so a curve A -> B is for the code between two MPI calls."
BELOW = {"y": -0.2, "yanchor": "top"}


def notes(profile: Profile) -> list[str]:
    analysis = analyse(profile, MAX_EVENTS)
    stretches = [STRETCHES] if analysis.grouping == "stretch" else []
    return [*stretches, *analysis.notes, *analysis.doubts]


def path_details(profile: Profile, top: int) -> tuple[list[str], Listing]:
    """What goes below the figure of the critical path."""
    analysis = analyse(profile, MAX_EVENTS)
    course, rows = report.critical_path(analysis, top)
    headings = ["call site", *report.PATH_HEADINGS[1:]]
    sites = Listing("Share of the critical path", headings, "lrr", rows, 0, list(range(len(rows))))
    return [course, report.network(analysis)], sites


def _title(name: str, description: str) -> str:
    """Without source lines, the functions say more than the sites' addresses."""
    return description if description and "+0x" in name else name


def curves(profile: Profile) -> go.Figure:
    ranking = analyse(profile, MAX_EVENTS).ranking(limit=CANDIDATES).head(CURVES)
    lines = [
        go.Scatter(
            x=REDUCTIONS,
            y=[row[column] for column in COLUMNS],
            name=style.label(_title(row["name"], row["description"]), 100),
            text=style.label(row["name"], 160),
            mode="lines+markers",
            hovertemplate="%{x:.0%} less time saves %{y:.1%}<br>%{text}",
        )
        for row in ranking.to_dict("records")
    ]
    return style.figure(
        *lines,
        xaxis={"title": "Reduction of its time", "tickformat": ".0%"},
        yaxis={"title": "Share of the window saved", "tickformat": ".1~%", "rangemode": "tozero"},
        showlegend=True,
        legend=BELOW,
        height=440,
    )


def _path_at_moments(replay: Replay) -> tuple[Array, Array, Array]:
    """Evenly spaced times, and at each the path's node and whether it is in the node's call."""
    timeline, nodes = replay.timeline, replay.critical_nodes
    nodes = nodes[np.argsort(timeline.next_start[nodes], kind="stable")]
    times = (np.arange(MOMENTS) + 0.5) * replay.measured_time / MOMENTS
    at = nodes[np.minimum(np.searchsorted(timeline.next_start[nodes], times), len(nodes) - 1)]
    return times, at, times < timeline.end[at]


def critical_path(profile: Profile) -> go.Figure:
    analysis = analyse(profile, MAX_EVENTS)
    replay, timeline = analysis.replay, analysis.replay.timeline
    times, nodes, in_call = _path_at_moments(replay)
    outside = OUTSIDE if analysis.grouping == "region" else WORK
    paths = np.array([path or outside for path in timeline.paths], object)
    region = np.where(in_call, -1, timeline.region[nodes])
    group = numbered(region)
    common = np.argsort(-np.bincount(group), kind="stable")
    named = len(REGION_COLOURS) - 1
    group[np.isin(group, common[named:])] = -1

    ranks = timeline.ranks[timeline.lane[nodes]]
    marks, colours = [], iter(REGION_COLOURS)
    for each in [*common[:named], -1]:
        if len(chosen := np.flatnonzero(group == each)):
            first = chosen[0]
            name = OTHER if each < 0 else IN_MPI if in_call[first] else paths[region[first]]
            colour = style.ORANGE if name == IN_MPI else next(colours)
            marks.append(
                go.Scatter(
                    x=times[chosen] + replay.cut.start,
                    y=ranks[chosen],
                    name=style.label(name),
                    mode="markers",
                    marker_color=colour,
                    marker={"symbol": "line-ns-open", "size": 14, "line": {"width": 1.5}},
                    hovertemplate="rank %{y} at %{x:.4g} s",
                )
            )
    length = replay.trace.world_size
    return style.figure(
        *marks,
        xaxis={"title": "Seconds since MPI_Init"},
        yaxis={**style.whole_number_axis("Rank", length), "range": [length - 0.5, -0.5]},
        showlegend=True,
        legend=BELOW,
    )
