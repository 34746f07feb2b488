"""Who sent messages to whom, and of what size."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import figures, text
from ..errors import AbsentError
from ..figures import RankBins
from ..listings import Field, Listing, index
from ..overview import Finding
from ..storage import Array
from ..sums import EXACT, joined_quality
from ..tables import Tables
from .section import BYTES, TIME, Lead, Part, Scope, Section

IN_FILES = {"sent": "written", "received": "read"}


def _traffic(profile: Tables, bins: RankBins) -> tuple[Array, Array, list[str]]:
    """Bytes and messages between groups of ranks, and what the picture cannot show."""
    sums = {name: np.zeros(bins.count**2) for name in ("bytes", "messages")}
    outside, marks = 0, set()
    for piece in profile.scan("pairs", ["src", "dst", "bytes", "messages", "quality"]):
        marks.update(piece["quality"].unique())
        inside = piece["dst"].between(0, bins.ranks - 1)
        outside += int(piece["bytes"][~inside].sum())
        rows = piece[inside]
        cell = bins.of(rows["src"]) * bins.count + bins.of(rows["dst"])
        for name, total in sums.items():
            total += np.bincount(cell, rows[name].to_numpy(float), len(total))
    unseen = f"Not shown: {text.size(outside)} to other worlds, or to ranks that were not recorded."
    notes = [unseen] if outside else []
    if joined_quality(marks) != EXACT:
        notes.append(f"Some pairs are not exact: {joined_quality(marks)}.")
    return sums["bytes"].reshape(bins.count, -1), sums["messages"].reshape(bins.count, -1), notes


def matrix(profile: Tables) -> go.Figure:
    """The bytes that each rank sent to each other one, in point-to-point and one-sided calls."""
    if not profile.storage.length("pairs"):
        raise AbsentError("No point-to-point or one-sided message was sent.")
    bins = RankBins(profile)
    volume, messages, notes = _traffic(profile, bins)
    # Colours follow the logarithm, over at least two powers of ten so that noise looks even.
    level = np.where(messages > 0, np.log10(volume.clip(1)), np.nan)
    top = max(np.log10(max(volume.max(), 1)), 2)
    bottom = min(np.floor(np.nanmin(level, initial=top)), top - 2)
    ticks = np.arange(np.ceil(bottom), top + 1)
    near = "around " if bins.width > 1 else ""
    return figures.figure(
        go.Heatmap(
            z=level.round(2),
            zmin=bottom,
            zmax=top,
            text=np.where(messages > 0, np.vectorize(text.size)(volume), "").tolist(),
            texttemplate="%{text}" if bins.count <= 8 else "",
            customdata=messages,
            colorscale=[[0, "#c6dbef"], [0.6, "#4292c6"], [1, "#08306b"]],
            colorbar={"tickvals": ticks, "ticktext": [*map(text.size, 10**ticks)], "title": "sent"},
            hovertemplate=f"from {near}%{{y:,.0f}} to {near}%{{x:,.0f}}: %{{text}}"
            "<extra>%{customdata:,} messages</extra>",
            hoverongaps=False,
            **dict.fromkeys(("xgap", "ygap"), 1 if bins.count <= 64 else 0),
            **bins.cells("x"),
            **bins.cells("y"),
        ),
        title={"text": figures.label(" ".join(notes), 200), "font_size": 13},
        height=400 if bins.count <= 16 else 600,
        width=520 if bins.count <= 16 else 720,
        plot_bgcolor="#f7f8fa",
        xaxis=bins.axis("receiving rank"),
        yaxis=bins.axis("sending rank", downwards=True),
    )


def sizes(profile: Tables) -> go.Figure:
    """How many messages of each size were sent, by the function that sent them."""
    rows = profile.size_totals
    direction = "sent" if (rows["direction"] == "sent").any() else "received"
    rows = rows[rows["direction"] == direction]
    if rows.empty:
        raise AbsentError("No MPI call moved data.")
    has_files = rows["function"].isin(profile.functions_with["io"]).any()
    in_files = f" or {IN_FILES[direction]}" if has_files else ""
    busiest = rows.groupby("function")["messages"].sum().nlargest(len(figures.PALETTE) - 1).index
    rows = rows.assign(function=rows["function"].where(rows["function"].isin(busiest), "others"))
    classes = sorted(set(zip(rows["min_bytes"], rows["max_bytes"])))
    position = {least: index for index, (least, _) in enumerate(classes)}
    figure = figures.figure(
        barmode="stack",
        showlegend=True,
        legend_traceorder="normal",
        xaxis={
            "title": "message size (only sizes that occur)",
            "tickvals": list(range(len(classes))),
            "tickangle": -40 if len(classes) > 10 else 0,
            "ticktext": [text.size_range(*limits) for limits in classes],
        },
        yaxis={"title": f"messages {direction}{in_files}, all ranks"},
    )
    for function in [*busiest, "others"]:
        counts = rows[rows["function"] == function].groupby("min_bytes")["messages"].sum()
        if x := [position[least] for least in counts.index]:
            figure.add_bar(x=x, y=counts, name=figures.label(function))
    return figure.update_traces(width=0.7, hovertemplate="%{y:,} messages")


def list_pairs(scope: Scope) -> Listing:
    pieces = scope.profile.scan("pairs", rank=scope.rank)
    if scope.top is not None and scope.rank is None:
        pieces = (piece.nlargest(scope.top, "bytes") for piece in pieces)
    rows = pd.concat(pieces).sort_values("bytes", ascending=False, kind="stable")
    ends = Field("from", "src", index), Field("to", "dst", index)
    size = Field("bytes", "bytes", text.size)
    pairs = scope.listing("Pairs{}", rows, *ends, "kind", "messages", size)
    if scope.rank is None:
        pairs.omitted = scope.profile.storage.length("pairs") - len(pairs.rows)
    return pairs


def list_sizes(scope: Scope) -> Listing:
    rows = scope.rows("size_totals", "sizes").sort_values("messages", ascending=False)
    rows["size"] = list(map(text.size_range, rows["min_bytes"], rows["max_bytes"]))
    is_file = rows["function"].isin(scope.profile.functions_with["io"])
    rows["direction"] = rows["direction"].mask(is_file, rows["direction"].replace(IN_FILES))
    size = Field("size", "size", str)
    return scope.listing("Message sizes{}", rows, "function", "direction", size, "messages")


def list_communicators(scope: Scope) -> Listing:
    # The two groups of an intercommunicator may differ in size, and then have a row each.
    keys, sums = ["id", "size", "remote_size"], ["count", "time", *BYTES]
    totals = dict.fromkeys(sums, "sum") | {"name": "max", "rank": "min"}
    pieces = scope.profile.scan("communicators", rank=scope.rank)
    rows = pd.concat(piece.groupby(keys, as_index=False).agg(totals) for piece in pieces)
    rows = rows.groupby(keys, as_index=False).agg(totals).sort_values("time", ascending=False)
    named = zip(rows["name"], rows["id"])
    rows["communicator"] = [name or f"(unnamed, id {number})" for name, number in named]
    groups = zip(rows["size"], rows["remote_size"])
    rows["members"] = [f"{own:,} + {far:,}" if far else text.count(own) for own, far in groups]
    rows["rank_time"] = rows["time"] / len(scope.ranks)
    rows["share"] = rows["time"] / scope.ranks["wall_time"].sum()
    members = [Field("ranks", "members", str)]
    members += [Field("lowest", "rank", index)] if scope.rank is None else []
    return scope.listing("Communicators{}", rows, "communicator", *members, "count", *TIME, *BYTES)


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.kind == "rank_order":
        yield Lead("Who sent to whom", "matrix", is_main=True)
    if finding.kind == "small_messages":
        yield Lead("The sizes of the messages", "sizes")


MATRIX_GUIDE = """Each row is a sender and each column a receiver; darker is more bytes. Collective
calls, such as MPI_Allreduce, are not in this picture."""
SIZES_GUIDE = """Many messages under a few kB cost mostly latency, and are cheaper when packed
together. A collective call counts as one message on each rank."""
SECTION = Section(
    [
        Part("Who sent to whom", MATRIX_GUIDE, matrix, [list_communicators]),
        Part("Message sizes", SIZES_GUIDE, sizes),
    ],
    [list_pairs, list_sizes],
    details=[list_communicators],
    leads=_leads,
)
