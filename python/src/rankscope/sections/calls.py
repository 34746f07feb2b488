"""The wrapped functions, and the sites that they were called from."""

from __future__ import annotations

import pandas as pd
import plotly.graph_objects as go

from .. import figures, overview, samples, text
from ..errors import AbsentError
from ..listings import Listing
from ..tables import Tables
from .section import BYTES, TIME, Part, Scope, Section

MOST_SITES = 12


def _costliest(profile: Tables) -> pd.DataFrame:
    rows = profile.site_totals
    rows = rows[~rows["function"].isin(profile.functions_with["lifecycle"])]
    return rows.sort_values("time", ascending=False).head(MOST_SITES)


def _place(site: str, caller: str, above: str) -> str:
    name = overview.site_name(site, caller)
    return f"{samples.short_name(name)} < {above}" if above else name


def sites(profile: Tables) -> go.Figure:
    """The costliest MPI call sites: the mean rank's time, and the range over ranks."""
    rows = _costliest(profile)
    if rows.empty:
        raise AbsentError("No MPI call was recorded.")
    rows = rows[rows["time"] >= rows["time"].max() / 500]  # a shorter bar could not be seen
    mean = rows["rank_time_mean"]
    labels = [
        f"{figures.label(row['function'])}{figures.mark(row['quality'])} at "
        + figures.label(_place(row["site"], row["caller"], row.get("sampled_callers", "")), 60)
        for row in rows.to_dict("records")
    ]
    spread = {"array": rows["rank_time_max"] - mean, "arrayminus": mean - rows["rank_time_min"]}
    return figures.figure(
        go.Bar(
            x=mean,
            y=list(range(len(rows))),
            orientation="h",
            marker_color=figures.ORANGE,
            error_x={**spread, "color": figures.INK, "thickness": 1},
            customdata=rows[["rank_time_min", "rank_time_max", "max_rank"]].to_numpy(float),
            hovertemplate="mean %{x:.3s}s; least %{customdata[0]:.3s}s; "
            "most %{customdata[1]:.3s}s, on rank %{customdata[2]}<extra></extra>",
        ),
        height=100 + 26 * len(rows),
        margin_t=10,
        xaxis={"title": "seconds a rank (bar: mean; line: least to most)", "rangemode": "tozero"},
        yaxis=figures.named_axis(labels),
    )


def list_functions(scope: Scope) -> Listing:
    rows = scope.timed("function_totals", "calls", ["function"])
    title = overview.kinds_of_calls(scope.profile) + " functions{}"
    return scope.listing(title, rows, "function", "count", *TIME, *BYTES)


def list_sites(scope: Scope) -> Listing:
    rows = scope.timed("site_totals", "calls", ["function", "site", "caller", "callers"])
    totals = scope.profile.site_totals
    sampled = dict(zip(totals["site"], totals.get("sampled_callers", ())))
    walked = zip(rows["callers"], rows["site"])
    callers = zip(rows["caller"], (above or sampled.get(site, "") for above, site in walked))
    rows["in"] = [
        (text.shorten(caller, 50) + (above and f" < {above}")).lstrip() for caller, above in callers
    ]
    return scope.listing("Call sites{}", rows, "function", "site", "in", "count", *TIME, *BYTES)


def _notes(scope: Scope) -> list[str]:
    addresses = any(map(overview.is_address, _costliest(scope.profile)["site"]))
    return [ADDRESSES if addresses else "", scope.profile.note("unreturned_calls")]


ADDRESSES = "A site such as lib.so+0x1a2b is an address. Compile with -g for its line."
GUIDE = """Where in the program the {calls} time was spent. A long line through a bar means that
ranks differ there, which points to waiting rather than to the network. In the tables, time is the
mean over all ranks, and calls and bytes are sums."""
TABLES = [list_sites, list_functions]
SECTION = Section([Part("{calls} call sites", GUIDE, sites, TABLES, _notes)], TABLES)
