"""OpenMP's parallel regions and efficiencies."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from .. import figures, overview, places, text
from ..errors import AbsentError
from ..listings import Field, Listing
from ..overview import Finding
from ..tables import Tables
from .section import Lead, Part, Scope, Section

DRAWN = 12
FACTORS = ["serialisation", "load_balance", "scheduling"]
LAYERS = {
    "work_time": ("work", figures.BLUE),
    "barrier_time": ("waiting at barriers", figures.PINK),
    "lock_time": ("waiting for locks", figures.RED),
}


def _costliest_first(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(team_time=rows[list(LAYERS)].sum(axis=1))
    return rows.sort_values("team_time", ascending=False)


def parallel_regions(profile: Tables) -> go.Figure:
    """The threads' time in the longest OpenMP constructs: work, and waiting."""
    if "parallel_regions" not in profile.tables or profile.parallel_region_totals.empty:
        raise AbsentError("The profile has no parallel region of OpenMP.")
    rows = _costliest_first(profile.parallel_region_totals).head(DRAWN)
    names = map(places.in_function, rows["site"], rows["caller"])
    return figures.figure(
        *(
            go.Bar(
                x=rows[column],
                y=list(range(len(rows))),
                orientation="h",
                name=name,
                marker_color=colour,
                hovertemplate="%{x:.3s}s",
            )
            for column, (name, colour) in LAYERS.items()
        ),
        barmode="stack",
        height=120 + 26 * len(rows),
        xaxis={"title": "seconds, summed over threads and ranks"},
        yaxis=figures.named_axis([figures.label(name) for name in names]),
        legend_traceorder="normal",
    )


def list_parallel_regions(scope: Scope) -> Listing:
    rows = _costliest_first(scope.rows("parallel_region_totals", "parallel_regions"))
    rows["share"] = rows["time"] / scope.ranks["wall_time"].sum()
    rows["time"] /= len(scope.ranks)
    shares = {"work_time": "work", "barrier_time": "at barriers", "lock_time": "at locks"}
    shares["imbalance_time"] = "lost to uneven work"
    rows[list(shares)] = rows[list(shares)].div(rows["team_time"], axis=0)
    counts = Field("entries", "count", text.count), Field("threads", "threads", text.count)
    parts = (Field(heading, column, text.percent) for column, heading in shares.items())
    place = "site", Field("in", "caller")
    return scope.listing("Parallel regions{}", rows, *place, *counts, "time", "share", *parts)


def list_thread_efficiency(scope: Scope) -> Listing:
    rows = scope.rows("thread_efficiency", "thread_efficiency").sort_values("efficiency")
    factors = (Field(name.replace("_", " "), name, text.percent) for name in FACTORS)
    threads = Field("threads", "threads", text.count)
    return scope.listing("OpenMP efficiency{}", rows, "rank", threads, "efficiency", *factors)


def _factors(scope: Scope) -> list[str]:
    meanings = scope.profile.describe("thread_efficiency").set_index("column")["description"]
    shares = {name: text.percent(scope.profile.meta[f"openmp_{name}"]) for name in FACTORS}
    return [f"{overview.title(name)} {shares[name]}: {meanings[name]}." for name in FACTORS]


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if not finding.kind.startswith("openmp"):
        return
    if finding.site:
        site = {"site": [finding.site]}
        yield Lead("The construct", "parallel_regions", list_parallel_regions, site, is_main=True)
    ranks = {"rank": finding.ranks} if finding.ranks else {}
    yield Lead("OpenMP's efficiency", "parallel_regions", list_thread_efficiency, ranks)


GUIDE = """A bar for each parallel construct, with the time of all its threads. The job's OpenMP
efficiency is the product of the three figures below it."""
TABLES = [list_parallel_regions, list_thread_efficiency]
SECTION = Section(
    [Part("OpenMP", GUIDE, parallel_regions, TABLES, _factors, is_optional=True)],
    TABLES,
    needs=["parallel_regions"],
    leads=_leads,
)
