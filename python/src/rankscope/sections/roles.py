"""The groups of ranks that run different code."""

from __future__ import annotations

from collections.abc import Iterator

import plotly.graph_objects as go

from .. import figures, overview, text
from ..errors import AbsentError
from ..listings import Field, Listing
from ..overview import Finding
from ..tables import Tables
from .section import Lead, Part, Scope, Section

MOST_BARS = 12


def roles(profile: Tables) -> go.Figure:
    """Each role's work beside the length of the run."""
    if "roles" not in profile.tables or profile.roles.empty:
        raise AbsentError("The ranks were not seen to run different code.")
    rows = profile.roles.sort_values("work_time", ascending=False).head(MOST_BARS)
    work = rows["work_time"]
    busiest = {"array": rows["work_time_max"] - work, "arrayminus": [0] * len(rows)}
    labels = [
        f"{figures.label(name, 50)}: {overview.some_ranks(ranks)}"
        for name, ranks in zip(rows["name"], rows["ranks"])
    ]
    bars = {"y": list(range(len(rows))), "orientation": "h", "hovertemplate": "%{x:.3s}s"}
    spread = {**busiest, "color": figures.INK, "thickness": 1}
    rest = (profile.meta["wall_time"] - work).clip(lower=0)
    return figures.figure(
        go.Bar(x=work, name="work", marker_color=figures.BLUE, error_x=spread, **bars),
        go.Bar(x=rest, name="the rest of the run", marker_color=figures.ORANGE, **bars),
        barmode="stack",
        height=130 + 30 * len(rows),
        legend_traceorder="normal",
        xaxis={"title": "seconds (bar: the role's mean rank; line: its busiest)"},
        yaxis=figures.named_axis(labels),
    )


def list_roles(scope: Scope) -> Listing:
    rows = scope.profile.roles.sort_values("work_time", ascending=False)
    if scope.rank is not None:
        rows = rows.loc[rows["ranks"].map(lambda ranks: scope.rank in ranks).astype(bool)]
    rows = rows.assign(
        who=rows["ranks"].map(overview.some_ranks),
        first=rows["ranks"].map(min),
        share=rows["work_time"] / scope.profile.meta["wall_time"],
    )
    work = Field("work", "work_time", text.seconds), "share"
    busiest = Field("on its busiest rank", "work_time_max", text.seconds)
    own = Field("costliest function of its own", "function")
    title = "Roles" if scope.rank is None else "Role{}"
    table = scope.listing(title, rows, Field("role", "name"), "who", *work, busiest, own)
    table.empty = "the ranks were not seen to run different code"
    return table


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.kind == "role_imbalance":
        yield Lead("The roles", "roles", list_roles, {"first": finding.ranks}, is_main=True)


GUIDE = """Ranks that run different code have different roles. A role that works for nearly the
whole run holds up those that work less, and would be faster with some of their ranks."""
SECTION = Section(
    [Part("Roles", GUIDE, roles, [list_roles], is_optional=True)],
    [list_roles],
    needs=["roles"],
    leads=_leads,
)
