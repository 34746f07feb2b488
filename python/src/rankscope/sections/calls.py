"""The wrapped functions, and the sites that they were called from."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from .. import figures, overview, places, samples, text
from ..errors import AbsentError
from ..listings import NOTICEABLE_SHARE, Field, Listing
from ..overview import Finding
from ..tables import Tables
from .section import BYTES, TIME, UNEVEN_KINDS, Lead, Part, Scope, Section

MOST_SITES = 12


def _costliest(profile: Tables) -> pd.DataFrame:
    rows = profile.site_totals
    rows = rows[~rows["function"].isin(profile.functions_with["lifecycle"])]
    return rows.sort_values("time", ascending=False).head(MOST_SITES)


def _labels(profile: Tables, rows: pd.DataFrame) -> list[str]:
    labels = []
    for row, above in zip(rows.to_dict("records"), places.above(profile, rows, 40)):
        site, caller = row["site"], text.shorten(samples.short_name(row["caller"]), 40)
        place = places.name(text.shorten(site, 50), caller) + (above and f" < {above}")
        call = figures.label(row["function"]) + figures.mark(row["quality"])
        labels.append(f"{call} {'in' if caller and places.is_address(site) else 'at'} ")
        labels[-1] += figures.label(place, 110)
    return labels


def sites(profile: Tables) -> go.Figure:
    """The costliest MPI call sites: the mean rank's time, and the range over ranks."""
    rows = _costliest(profile)
    if rows.empty:
        raise AbsentError("No MPI call was recorded.")
    rows = rows[rows["time"] >= rows["time"].max() / 500]  # a shorter bar could not be seen
    mean = rows["rank_time_mean"]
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
        yaxis=figures.named_axis(_labels(profile, rows)),
    )


def has_file_bytes(profile: Tables) -> bool:
    """Whether the bytes of calls include some that MPI wrote to files or read from them."""
    totals = profile.function_totals
    return bool(
        totals[totals["function"].isin(profile.functions_with["io"])][[*BYTES]].any(axis=None)
    )


def _with_bytes(scope: Scope, title: str, rows: pd.DataFrame, *fields: Field | str) -> Listing:
    """MPI's file functions do not send or receive, so their bytes have columns of their own."""
    if has_file_bytes(scope.profile):
        is_file = rows["function"].isin(scope.profile.functions_with["io"])
        for name, column in zip(("written", "read"), BYTES):
            rows[name], rows[column] = rows[column] * is_file, rows[column] * ~is_file
    files = (Field(name, name, text.size) for name in ("written", "read"))
    return scope.costliest(title, rows, "function", *fields, "count", *TIME, *BYTES, *files)


def list_functions(scope: Scope) -> Listing:
    rows = scope.timed("function_totals", "calls", ["function"])
    return _with_bytes(scope, overview.kinds_of_calls(scope.profile) + " functions{}", rows)


def list_sites(scope: Scope) -> Listing:
    rows = scope.timed("site_totals", "calls", ["function", "site", "caller", "callers"])
    callers = zip(rows["caller"], places.above(scope.profile, rows, 60))
    rows["in"] = [
        (text.shorten(own, 50) + (above and f" < {above}")).lstrip() for own, above in callers
    ]
    return _with_bytes(scope, "Call sites{}", rows, "site", "in")


def _notes(scope: Scope) -> list[str]:
    addresses = any(map(places.is_address, _costliest(scope.profile)["site"]))
    return [ADDRESSES if addresses else "", scope.profile.note("unreturned_calls")]


def _is_minor(profile: Tables) -> bool:
    return bool(
        _costliest(profile)["time"].sum() < NOTICEABLE_SHARE * profile.ranks["wall_time"].sum()
    )


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.site and finding.kind not in UNEVEN_KINDS:
        yield Lead("The call site", "sites", list_sites, {"site": [finding.site]})


ADDRESSES = "A site such as 0x1a2b is an address. Code that is compiled with -g has lines instead."
GUIDE = """Where in the program the {calls} time was spent. A long line through a bar means that
ranks differ there, which points to waiting rather than to the network. In the tables, time is the
mean over all ranks, and calls and bytes are sums."""
TABLES = [list_sites, list_functions]
PART = Part("{calls} call sites", GUIDE, sites, TABLES, _notes, is_minor=_is_minor)
SECTION = Section([PART], TABLES, leads=_leads)
