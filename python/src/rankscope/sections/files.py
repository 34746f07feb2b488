"""The files that the program used, and what they cost."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
import plotly.graph_objects as go

from .. import figures, paths, text
from ..errors import AbsentError
from ..listings import NOTICEABLE_SHARE, Field, Listing
from ..overview import Finding
from ..sums import sum_by
from ..tables import Tables
from .section import Lead, Part, Scope, Section

MOST_FILES = 10
TIMES = {
    "read_time": ("reading", figures.SKY),
    "write_time": ("writing", figures.PINK),
    "meta_time": ("opening, closing and other metadata", figures.GREY),
}
SUMS = ["opens", "reads", "writes", "bytes_read", "bytes_written", *TIMES]
COST = Field("time", "rank_time", text.seconds), "share"
VOLUME = (
    *(Field(name, name, text.count) for name in ("opens", "reads", "writes")),
    Field("read", "bytes_read", text.size),
    Field("written", "bytes_written", text.size),
)


def _tail(path: str, width: int) -> str:
    return path if len(path) <= width else "..." + path[3 - width :]


def _binary_size(size: int) -> str:
    power = max(int(size).bit_length() - 1, 0) // 10
    return f"{int(size) >> 10 * power} {('B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB')[power]}"


def _costliest_first(rows: pd.DataFrame, ranks: pd.DataFrame) -> pd.DataFrame:
    time = rows[list(TIMES)].sum(axis=1)
    rows = rows.assign(rank_time=time / len(ranks), share=time / ranks["wall_time"].sum())
    rows["file"] = [_tail(path, 60) for path in rows["path"]]
    return rows.sort_values(["rank_time", "path"], ascending=[False, True])


def files(profile: Tables) -> go.Figure:
    """The costliest files: the mean rank's time in reading, writing and metadata."""
    if "file_totals" not in profile.tables or profile.file_totals.empty:
        raise AbsentError("No file I/O was recorded.")
    rows = _costliest_first(sum_by([profile.file_totals], ["path"], SUMS), profile.ranks)
    if not rows["share"].sum() >= NOTICEABLE_SHARE:
        raise AbsentError("File I/O took next to no time.")
    rows = rows[rows["share"] >= rows["share"].max() / 500].head(MOST_FILES)
    bars = {"y": list(range(len(rows))), "orientation": "h", "hovertemplate": "%{x:.3s}s"}
    return figures.figure(
        *(
            go.Bar(x=rows[column] / len(profile.ranks), name=name, marker_color=colour, **bars)
            for column, (name, colour) in TIMES.items()
        ),
        barmode="stack",
        height=130 + 26 * len(rows),
        legend_traceorder="normal",
        xaxis={"title": "seconds on the mean rank"},
        yaxis=figures.named_axis([figures.label(name) for name in rows["file"]]),
    )


def list_files(scope: Scope) -> Listing:
    rows = _costliest_first(scope.rows("file_totals", "files"), scope.ranks)
    order, system = Field("sequential", "sequential", text.percent), Field("on", "file_system")
    return scope.listing("Files{}", rows, "file", "ranks", *COST, *VOLUME, order, system)


def list_file_regions(scope: Scope) -> Listing:
    pieces = scope.profile.scan("file_regions", rank=scope.rank)
    rows = _costliest_first(sum_by(pieces, ["region", "path"], SUMS), scope.ranks)
    rows["region"] = rows["region"].map(paths.shown)
    return scope.listing("Files by region{}", rows, "region", "file", *COST, *VOLUME)


def list_file_sizes(scope: Scope) -> Listing:
    pieces = scope.profile.scan("file_sizes", rank=scope.rank)
    keys = ["min_bytes", "max_bytes"]
    rows = pd.concat(piece.groupby(keys)[["reads", "writes"]].sum() for piece in pieces)
    rows = rows.groupby(keys).sum().reset_index()
    least = Field("from", "min_bytes", _binary_size)
    limit = Field(
        "to under", "max_bytes", lambda most: _binary_size(most + 1) if 0 <= most < 1 << 60 else "-"
    )
    return scope.listing("Sizes of file requests{}", rows, least, limit, *VOLUME)


def _notes(scope: Scope) -> list[str]:
    return [UNSEEN] if "(unseen)" in set(scope.profile.file_totals["path"]) else []


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    is_about_calls = finding.kind in ("small_io", "metadata_io", "slow_io")
    if finding.path:
        yield Lead("The file", "files", list_files, {"path": [finding.path]}, is_about_calls)
    elif is_about_calls or finding.kind == "output_cost":
        yield Lead("The files", "files", list_files, is_main=is_about_calls)
    if finding.kind == "small_io":
        yield Lead("The sizes of the requests", "files", list_file_sizes)


UNSEEN = """The row (unseen) has bytes that the kernel counted and Rankscope did not see, as those
of child processes or raw system calls."""
GUIDE = """Time in calls that use files, MPI's included. Formatting text is the program's own work,
and is not here. A file with several ranks is shared. Counts and bytes are sums over them."""
TABLES = [list_files, list_file_regions, list_file_sizes]
SECTION = Section(
    [Part("Files", GUIDE, files, TABLES, _notes)], TABLES, needs=["files"], leads=_leads
)
