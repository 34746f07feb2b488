"""What a speed-up would save, and the critical path. Both need RANKSCOPE_TRACE=on."""

from __future__ import annotations

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import figures, places
from ..errors import AbsentError, ProfileError
from ..listings import Listing
from ..storage import Array
from ..tables import Tables
from ..whatif import Analysis, analyse, has_trace, report
from ..whatif.ranking import COLUMNS, REDUCTIONS
from ..whatif.replay import Replay
from ..whatif.targets import OUTSIDE
from .section import Part, Scope, Section

CURVES = len(figures.PALETTE)
CANDIDATES = 20
PATH_ROWS = 10
MAX_EVENTS = 3_000_000  # keeps the page quick
MOMENTS = 1500  # at which the critical path is drawn
IN_MPI, OTHER, WORK = "in MPI calls", "other regions", "work"
REGION_COLOURS = [colour for colour in figures.PALETTE if colour != figures.ORANGE]  # that is MPI's
STRETCHES = "The window has no regions, so a curve A -> B is for the code between two MPI calls."
BELOW = {"y": -0.2, "yanchor": "top"}


def _analysis(profile: Tables) -> Analysis:
    if not has_trace(profile):
        raise AbsentError("This run has no trace. RANKSCOPE_TRACE=on records one.")
    try:
        return analyse(profile, MAX_EVENTS)
    except ProfileError as unusable:
        raise AbsentError(str(unusable)) from None


def _notes(scope: Scope) -> list[str]:
    analysis = _analysis(scope.profile)
    return [STRETCHES if analysis.grouping == "stretch" else "", *analysis.notes, *analysis.doubts]


def _path_notes(scope: Scope) -> list[str]:
    analysis = _analysis(scope.profile)
    return [report.critical_path(analysis, PATH_ROWS)[0], report.network(analysis)]


def list_path(scope: Scope) -> Listing:
    rows = report.critical_path(_analysis(scope.profile), PATH_ROWS)[1]
    headings = ["call site", *report.PATH_HEADINGS[1:]]
    return Listing("Share of the critical path", headings, "lrr", rows)


def whatif(profile: Tables) -> go.Figure:
    """What speeding up each region would save."""
    ranking = _analysis(profile).ranking(limit=CANDIDATES).head(CURVES)
    lines = [
        go.Scatter(
            x=REDUCTIONS,
            y=savings,
            name=figures.label(
                description if description and places.is_address(name) else name, 100
            ),
            text=figures.label(name, 160),
            mode="lines+markers",
            hovertemplate="%{x:.0%} less time saves %{y:.1%}<br>%{text}",
        )
        for name, description, *savings in ranking[["name", "description", *COLUMNS]].values
    ]
    return figures.figure(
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


def critical_path(profile: Tables) -> go.Figure:
    """The ranks and regions that the critical path runs through."""
    analysis = _analysis(profile)
    replay, timeline = analysis.replay, analysis.replay.timeline
    times, nodes, in_call = _path_at_moments(replay)
    outside = OUTSIDE if analysis.grouping == "region" else WORK
    paths = np.array([path or outside for path in timeline.paths], object)
    names = pd.Series(np.where(in_call, IN_MPI, paths[timeline.region[nodes]]), dtype=str)
    common = names.groupby(names, sort=False).size().nlargest(len(REGION_COLOURS) - 1).index
    names = names.where(names.isin(common), OTHER)
    ranks = timeline.ranks[timeline.lane[nodes]]
    marks, colours = [], iter(REGION_COLOURS)
    for name in [*common, OTHER]:
        if (chosen := names == name).any():
            colour = figures.ORANGE if name == IN_MPI else next(colours)
            at = {"x": times[chosen] + replay.cut.start, "y": ranks[chosen]}
            marks.append(go.Scatter(**at, name=figures.label(name), marker_color=colour))
    length = replay.trace.world_size
    return figures.figure(
        *marks,
        xaxis={"title": "Seconds since MPI_Init"},
        yaxis={**figures.whole_number_axis("Rank", length), "range": [length - 0.5, -0.5]},
        showlegend=True,
        legend=BELOW,
    ).update_traces(
        mode="markers",
        marker={"symbol": "line-ns-open", "size": 14, "line": {"width": 1.5}},
        hovertemplate="rank %{y} at %{x:.4g} s",
    )


GUIDE = """The predicted saving for the whole job, against how much of a region's time is removed. A
flat curve means that the region would only wait longer in its next MPI call."""
PATH_GUIDE = "The chain of work and messages that set the length of the traced part of the run."
WHATIF = Part("What a speed-up would save", GUIDE, whatif, notes=_notes)
PATH = Part("Critical path", PATH_GUIDE, critical_path, [list_path], _path_notes, anchor="path")
SECTION = Section([WHATIF, PATH])
