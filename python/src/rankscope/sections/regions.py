"""The parts of the program that it timed."""

from __future__ import annotations

from collections.abc import Iterator

import plotly.graph_objects as go

from .. import figures, overview, paths, text
from ..errors import AbsentError
from ..listings import Field, Listing
from ..overview import Finding
from ..tables import Tables
from .progress import list_progress
from .section import TIME, Lead, Part, Scope, Section

MOST_REGIONS = 400
WIDE_BOX = 0.15  # of the figure
NO_REGIONS = (
    "The program timed no regions. rankscope_start and rankscope_stop, GPTL calls or "
    "-finstrument-functions would show which part of it the time belongs to."
)


def regions(profile: Tables) -> go.Figure:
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
    names = shown["name"].map(figures.label) + shown["quality"].map(figures.mark)
    details = [f"{text.seconds(t)}, {text.percent(s)} in MPI" for t, s in zip(totals, shares)]
    return figures.figure(
        go.Icicle(
            ids=list(number.values()),
            parents=["", *(number[parent] for parent in parents)],
            labels=[f"{figures.label(overview.program(profile))} (whole run)", *names],
            values=[max(time, 0) for time in own.values()],
            # Plotly hides a box's name too, unless all of its text fits.
            text=[said if t >= WIDE_BOX * max(totals) else "" for said, t in zip(details, totals)],
            customdata=details,
            marker={"colors": shares, **figures.MPI_SHARE, "cmin": 0, "cmax": 1},
            tiling={"orientation": "v"},
            maxdepth=6,
            hovertemplate="%{label}<br>%{customdata}<extra></extra>",
        ),
        height=130 + 55 * min(max(path.count("/") for path in order) + 2, 6),
        margin={"l": 0, "t": 30, "b": 10},
        uniformtext={"minsize": 10, "mode": "hide"},
    )


def list_regions(scope: Scope) -> Listing:
    rows = scope.timed("region_totals", "regions", ["path", "name"], "self_time", "mpi_time")
    rows = rows.set_index("path")
    order = paths.tree_order(dict(zip(rows.index, rows["time"])), scope.top)
    rows = rows.loc[[*order, *rows.index.difference(order)]]
    indents = ["  " * min(path.count("/"), 20) for path in rows.index]
    rows["region"] = [indent + name for indent, name in zip(indents, rows["name"])]
    rows["path"] = rows.index
    rows["self_time"] /= len(scope.ranks)
    rows["mpi_share"] = rows["mpi_time"] / rows["time"]
    if scope.rank is None:
        rows = rows.join(scope.profile.efficiency.set_index("region")["load_balance"])
    times = Field("entries", "count", text.count), *TIME, Field("self", "self_time", text.seconds)
    tree = scope.listing("Regions{}", rows, "region", *times, "mpi_share", "load_balance")
    tree.precedence = [int(n) - 1 for n in rows["time"].rank(method="first", ascending=False)]
    return tree


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.region:
        yield Lead("The region", "regions", list_regions, {"path": [finding.region]})


GUIDE = """The parts of the program that it timed. Each box is as wide as its time on the mean rank,
and sits below the region that called it; click one to zoom. Self time leaves out inner regions."""
PART = Part("Regions", GUIDE, regions, [list_regions, list_progress])
SECTION = Section([PART], [list_regions], leads=_leads)
