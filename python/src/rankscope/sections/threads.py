"""Whether the threads had a CPU when they wanted one."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from .. import figures, overview, text
from ..errors import AbsentError
from ..figures import RankBins
from ..listings import Field, Listing, index
from ..overview import Finding
from ..tables import Tables
from .section import Lead, Part, Scope, Section

LAYERS = {
    "user_time": ("running the program", figures.BLUE),
    "system_time": ("running in the kernel", figures.GREY),
    "cpu_wait_time": ("ready to run, but without a CPU", figures.RED),
}


def cpu_waits(profile: Tables) -> go.Figure:
    """Each rank's time on a CPU and waiting for one, summed over its threads."""
    if "threads" not in profile.tables or not profile.threads["cpu_wait_time"].notna().any():
        raise AbsentError("The profile does not say how long its threads waited for a CPU.")
    bins = RankBins(profile)
    ranks = profile.threads.groupby("rank", as_index=False)[list(LAYERS)].sum()
    means = ranks.groupby(bins.of(ranks["rank"])).mean()
    shared = {
        "x": bins.centres[means.index],
        "width": bins.width * 0.85,
        "customdata": [bins.names[each] for each in means.index],
        "hovertemplate": "%{customdata}: %{y:.3s}s",
    }
    return figures.figure(
        *(
            go.Bar(y=means[column], name=name, marker_color=colour, **shared)
            for column, (name, colour) in LAYERS.items()
        ),
        barmode="stack",
        height=280,
        xaxis=bins.axis(),
        yaxis={"title": "seconds, all threads"},
        legend_traceorder="normal",
    )


def list_threads(scope: Scope) -> Listing:
    is_known = "threads" in scope.profile.tables
    rows = scope.rows("threads", "threads") if is_known else pd.DataFrame()
    if len(rows):
        rows = rows.merge(scope.ranks[["rank", "host", "wall_time"]], on="rank")
        rows["waiting"] = rows["cpu_wait_time"] / rows["wall_time"]
        rows = rows.sort_values("cpu_wait_time", ascending=False, kind="stable")
    return scope.listing(
        "Threads{}, by their wait for a CPU",
        rows,
        *("rank", "thread", "host", Field("may run on", "cpuset"), Field("last on", "cpu", index)),
        Field("user", "user_time", text.seconds),
        Field("kernel", "system_time", text.seconds),
        Field("waited", "cpu_wait_time", text.seconds),
        Field("of run", "waiting", text.percent),
        Field("preempted", "forced_switches", text.count),
        Field("moves", "migrations", text.count),
        Field("major faults", "major_faults", text.count),
    )


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.kind in ("cpu_shortage", "shared_cores"):
        yield Lead("The waits for a CPU", "cpu_waits", is_main=True)
    if finding.kind in ("unbound_ranks", "numa_span", "memory_pressure"):
        yield Lead("The threads", "cpu_waits", list_threads, {"rank": finding.ranks})


def _is_minor(profile: Tables) -> bool:
    return not overview.shortage(profile)


GUIDE = """Red is time in which a thread had work, or was polling in MPI, while something else had
its CPU. It lengthens whatever the thread was doing, and the other ranks wait for it."""
PART = Part("Waiting for a CPU", GUIDE, cpu_waits, [list_threads], is_minor=_is_minor)
SECTION = Section([PART], details=[list_threads], leads=_leads)
