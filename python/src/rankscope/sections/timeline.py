"""The share of time in MPI, the traffic, file I/O and the memory as the run went on."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go

from .. import figures, text
from ..errors import AbsentError
from ..figures import RankBins
from ..listings import NOTICEABLE_SHARE
from ..overview import Finding
from ..storage import Array
from ..tables import Tables
from .calls import has_file_bytes
from .section import Lead, Part, Section

TIME_BINS = 120


def _add_rates(changes: Array, row: Array, moments: Array, rates: Array) -> None:
    """Changes the rates of rows from moments on, which are counted in bins."""
    flat = changes.reshape(-1)
    fraction, column = np.modf(np.clip(moments, 0, TIME_BINS))
    cell = row * changes.shape[1] + column.astype(np.int64)
    flat += np.bincount(cell, rates * (1 - fraction), len(flat))
    flat += np.bincount(cell + 1, rates * fraction, len(flat))


def _mean_rates(profile: Tables, bins: RankBins, step: float) -> Array:
    """Grids of ranks by time: ranks, MPI, bytes, memory, ranks whose memory is known, and I/O.

    Ranks' own bins differ in width. Each raises the rate where it starts and lowers it where it
    ends, so a running sum gives every cell's amount in time proportional to the rows.
    """
    grids = np.zeros((6, bins.count, TIME_BINS + 2))
    for piece in profile.scan("timeline"):
        rows = piece[piece["end"] > piece["start"]]
        start, end, mpi, size, rss = rows[["start", "end", "mpi_time", "bytes", "rss"]].to_numpy().T
        rates = np.ones(len(rows)), mpi / (end - start), size / (end - start), rss.clip(0), rss > 0
        io = np.asarray(rows.get("io_time", 0)) / (end - start)  # older files have none
        for changes, rate in zip(grids, (*rates, io)):
            _add_rates(changes, bins.of(rows["rank"]), start / step, 1.0 * rate)
            _add_rates(changes, bins.of(rows["rank"]), end / step, -1.0 * rate)
    return grids.cumsum(axis=2)[..., :TIME_BINS].clip(0)


def _mean(total: Array, ranks: Array) -> Array:
    return total / np.where(ranks > 1e-6, ranks, np.nan)


def timeline(profile: Tables) -> go.Figure:
    """The share of time in MPI for each rank as the run went on, with traffic and memory."""
    if not profile.storage.length("timeline") or not profile.meta["wall_time"] > 0:
        raise AbsentError("This profile has no timeline.")
    bins, step = RankBins(profile), profile.meta["wall_time"] / TIME_BINS
    ranks, mpi, traffic, rss, rss_ranks, io = _mean_rates(profile, bins, step)
    times = {"x0": step / 2, "dx": step}
    share = go.Heatmap(
        z=_mean(mpi, ranks).clip(0, 1).round(3),
        zmin=0,
        zmax=1,
        **figures.MPI_SHARE,
        hovertemplate="rank %{y:,.0f} at %{x:.3s}s: %{z:.0%} in MPI<extra></extra>",
        hoverongaps=False,
        **times,
        **bins.cells("y"),
    )
    share.colorbar.update(len=0.56, y=1, yanchor="top")
    figure = figures.figure(share, height=540, showlegend=False, yaxis_domain=[0.46, 1])
    memory = _mean(rss.sum(axis=0), rss_ranks.sum(axis=0))
    moved = "through MPI<br>and its files" if has_file_bytes(profile) else "sent and<br>received"
    for axis, title, unit, values, colour, domain in (
        (2, moved, "B/s", traffic.sum(axis=0), figures.BLUE, [0.23, 0.4]),
        (3, "memory,<br>mean rank", "B", memory, figures.GREEN, [0, 0.17]),
    ):
        line = {"line_color": colour, "hovertemplate": f"%{{y:.3s}}{unit}<extra></extra>"}
        figure.add_scatter(y=values.round(), yaxis=f"y{axis}", connectgaps=True, **line, **times)
        ticks = {"ticksuffix": unit, "tickformat": "~s", "rangemode": "tozero", "nticks": 4}
        figure.layout[f"yaxis{axis}"] = {"title": title, "domain": domain, **ticks}
    in_files = _mean(io.sum(axis=0), ranks.sum(axis=0))
    if (in_files >= NOTICEABLE_SHARE).any():
        line = {"line_color": figures.PINK, "hovertemplate": "%{y:.1%}<extra></extra>"}
        figure.add_scatter(y=in_files.round(4), yaxis="y4", **line, **times)
        ticks = {"tickformat": ".1~%", "rangemode": "tozero", "nticks": 4}
        figure.layout["yaxis4"] = {"title": "in file calls,<br>mean rank", **ticks}
        figure.data[0].colorbar.len = 0.44
        domains = {"": [0.57, 1], 4: [0.38, 0.52], 2: [0.19, 0.33], 3: [0, 0.14]}
        figure.update_layout({f"yaxis{n}": {"domain": d} for n, d in domains.items()}, height=660)
    title = f"seconds since MPI_Init, in steps of {text.seconds(step)}"
    return figure.update_layout(
        xaxis={"title": title, "anchor": "y3", "range": [0, step * TIME_BINS]},
        yaxis=bins.axis(downwards=True),
    )


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if finding.kind in ("hang", "memory_pressure", "serial_phase"):
        yield Lead("The timeline", "timeline")


GUIDE = """The run from left to right, a row for each rank. Dark is time in MPI, and pale not. A
pale row among dark ones is a rank that the others wait for."""
SECTION = Section([Part("Timeline", GUIDE, timeline)], leads=_leads)
