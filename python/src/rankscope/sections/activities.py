"""What the threads spent their time on, and what the job used of its cores and memory."""

from __future__ import annotations

from collections.abc import Iterator

import plotly.graph_objects as go

from .. import figures, text
from ..errors import AbsentError
from ..listings import NOTICEABLE_SHARE, Field, Listing
from ..overview import Finding
from ..sums import sum_by
from ..tables import Tables
from .section import Lead, Part, Scope, Section


def activities(profile: Tables) -> go.Figure:
    """The job's core time as one bar, split by activity."""
    if "activity_totals" not in profile.tables or profile.activity_totals.empty:
        raise AbsentError("The profile does not split its time into activities.")
    rows = profile.activity_totals[profile.activity_totals["share"] >= NOTICEABLE_SHARE]
    bars = [
        go.Bar(
            x=[row["share"]],
            orientation="h",
            name=figures.label(row["label"]),
            marker_color=figures.ACTIVITIES.get(row["activity"], figures.GREY),
            text=figures.label(f"{row['label']} {row['share']:.0%}"),
            textposition="inside",
            insidetextanchor="middle",
            hovertemplate=f"%{{x:.1%}}: {figures.label(row['meaning'], 120)}",
        )
        for row in rows.to_dict("records")
    ]
    return figures.figure(
        *bars,
        barmode="stack",
        height=120,
        showlegend=True,
        margin={"l": 10, "r": 20, "t": 30, "b": 25},
        xaxis={"tickformat": ".0%", "range": [0, 1]},
        yaxis={"visible": False},
        legend_traceorder="normal",
        uniformtext={"minsize": 12, "mode": "hide"},
    )


def list_activities(scope: Scope) -> Listing:
    totals = scope.profile.activity_totals
    if scope.rank is not None:
        rows = sum_by([scope.rows("", "activities")], ["thread", "activity"], ["time"])
        rows["share"] = rows["time"] / scope.ranks["wall_time"].sum()
        rows["activity"] = rows["activity"].replace(dict(totals[["activity", "label"]].values))
        return scope.listing("Threads{}", rows, "thread", "activity", "time", "share")
    rows = totals[totals["share"] >= (0 if scope.top is None else NOTICEABLE_SHARE)]
    if len(scope.ranks) > 1:
        spreads = rows[["rank_share_min", "rank_share_max", "max_rank"]].itertuples(index=False)
        said = [f"{text.percent(a)} to {text.percent(b)} (rank {rank})" for a, b, rank in spreads]
        rows = rows.assign(spread=said)
    share, spread = Field("share", "share", text.percent), Field("on one rank", "spread", str)
    fields = Field("activity", "label"), share, "time", spread, "meaning"
    return scope.listing("Core time", rows.sort_values("time", ascending=False), *fields)


def list_usage(scope: Scope) -> Listing:
    rows = scope.profile.usage
    if scope.rank is not None:
        rows = rows[rows["host"].isin(scope.ranks["host"])]
    rows = rows.assign(
        used=rows["cpu_time"] / (rows["cores"] * scope.profile.meta["wall_time"]),
        full=rows["memory"] / rows["memory_limit"],
    )
    cpus = Field("cores", "cores", text.count), Field("CPU time used", "used", text.percent)
    memory = Field("peak memory", "memory", text.size), Field("limit", "memory_limit", text.size)
    rows = rows.sort_values("full", ascending=False)
    return scope.listing("Hosts", rows, "host", *cpus, *memory, Field("set by", "limited_by"))


def _usage(scope: Scope) -> list[str]:
    rows = scope.profile.usage
    if rows.empty:
        return []
    fullest = rows.iloc[(rows["memory"] / rows["memory_limit"]).to_numpy().argmax()]
    cores = text.plural(rows["cores"].sum(), "core")
    return [
        f"The job used {text.percent(scope.profile.meta['cpu_share'])} of the CPU time of {cores}, "
        f"and {text.size(fullest['memory'])} of the {fullest['limited_by']}'s "
        f"{text.size(fullest['memory_limit'])} of memory on {fullest['host']}."
    ]


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.kind == "memory_pressure":
        hosts = {"host": set(profile.ranks["host"][profile.ranks["rank"].isin(finding.ranks)])}
        yield Lead("The hosts' memory", "activities", list_usage, hosts, is_main=True)


GUIDE = """The time of the cores that the job's threads need. Only computing runs the program's
own code; a core that waits in MPI or OpenMP may look busy, but is not."""
SECTION = Section(
    [
        Part(
            "Where the time went",
            GUIDE,
            activities,
            [list_activities, list_usage],
            _usage,
            opens=True,
            is_optional=True,
        )
    ],
    [list_activities, list_usage],
    needs=["activities"],
    leads=_leads,
)
