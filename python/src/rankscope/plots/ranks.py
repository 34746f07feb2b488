"""Figures with a place for each rank, or for each group of ranks in a large job."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import text
from ..aggregate import scan
from ..errors import AbsentError
from ..storage import Array
from . import style

if TYPE_CHECKING:
    from ..profile import Profile

TIME_BINS = 120
LAYERS = {
    "computing": ("computing (outside MPI)", style.BLUE),
    "waiting": ("in MPI, waiting for late ranks (estimated)", style.RED),
    "unfinished": ("in an MPI call that had not returned", style.GREY),
    "mpi": ("other time in MPI", style.ORANGE),
}


class RankBins:
    """Groups of consecutive ranks, few enough to be seen."""

    def __init__(self, profile: Profile, most: int = 128) -> None:
        self.ranks = int(profile.meta["world_size"])
        self.width = math.ceil(self.ranks / most)
        first = np.arange(0, self.ranks, self.width)
        last = np.minimum(first + self.width, self.ranks) - 1
        self.count = len(first)
        self.centres = first + (self.width - 1) / 2
        self.names = [f"rank {a}" if a == b else f"ranks {a}-{b}" for a, b in zip(first, last)]

    def of(self, ranks: pd.Series[int]) -> Array:
        return ranks.to_numpy() // self.width

    def axis(self, title: str = "rank", *, downwards: bool = False) -> dict[str, Any]:
        grouped = f" (in groups of {self.width:,})" if self.width > 1 else ""
        span = [-0.5, self.count * self.width - 0.5]
        return {
            **style.whole_number_axis(title + grouped, self.ranks),
            "range": span[::-1] if downwards else span,
        }

    def cells(self, axis: str) -> dict[str, float]:
        """Where a heat map's cells lie along an axis."""
        return {f"{axis}0": self.centres[0], f"d{axis}": self.width}


def _time_parts(ranks: pd.DataFrame) -> pd.DataFrame:
    """Each rank's wall time, split into LAYERS. A layer that no rank has is NaN."""
    mpi = ranks["thread_mpi_time"]
    unfinished = ranks["current_time"].where(ranks["current_call"] != "").clip(upper=mpi)
    waiting = ranks["wait_time"].clip(upper=mpi - unfinished.fillna(0))
    known = pd.DataFrame({"waiting": waiting, "unfinished": unfinished})
    known = known.fillna({name: 0 for name in known if known[name].notna().any()})
    return known.assign(computing=ranks["wall_time"] - mpi, mpi=mpi - known.sum(axis=1))


def time_per_rank(profile: Profile) -> go.Figure:
    """Each rank's time: computing, in MPI, and the part of that spent waiting for other ranks."""
    ranks, bins = profile.ranks, RankBins(profile)
    parts = _time_parts(ranks)
    groups = parts.groupby(bins.of(ranks["rank"]))
    means = groups.mean()
    shared = {
        "x": bins.centres[means.index],
        "customdata": [bins.names[index] for index in means.index],
        "hovertemplate": "%{customdata}: %{y:.3s}s",
    }
    figure = style.figure(
        *(
            go.Bar(y=means[part], name=name, marker_color=colour, width=bins.width * 0.85, **shared)
            for part, (name, colour) in LAYERS.items()
            if parts[part].notna().any()
        ),
        barmode="stack",
        xaxis=bins.axis(),
        yaxis={"title": "seconds" + (", mean of the group" if bins.width > 1 else "")},
        legend_traceorder="normal",
    )
    if bins.width > 1:  # a mean would hide one straggler
        figure.add_scatter(
            y=groups["computing"].max(),
            name="most computing by one rank",
            mode="markers",
            marker={"color": style.INK, "size": 4},
            **shared,
        )
        busiest = parts["computing"].to_numpy().argmax()
        rank = ranks["rank"].iloc[busiest]
        figure.add_annotation(
            x=bins.centres[rank // bins.width],
            y=parts["computing"].iloc[busiest],
            text=f"busiest: rank {rank}",
            bgcolor="white",
            ay=40,
        )
    elif len(ranks) < bins.ranks:
        for rank in sorted(set(range(bins.ranks)) - set(ranks["rank"])):
            figure.add_annotation(
                x=rank, y=0.5, yref="paper", text="no record", textangle=-90, showarrow=False
            )
    return figure


class _TimeGrid:
    """Spreads amounts evenly over their intervals, into cells of ranks by time.

    Ranks' own bins differ in width. Each interval raises the rate where it starts and lowers it
    where it ends, so a running sum gives every cell's amount in time proportional to the rows.
    """

    def __init__(self, rows: int, step: float) -> None:
        self._step = step
        self._changes = np.zeros((rows, TIME_BINS + 2))

    def add(self, row: Array, start: Array, end: Array, rate: Array) -> None:
        flat = self._changes.reshape(-1)
        for moment, change in ((start, rate), (end, -rate)):
            fraction, column = np.modf(np.clip(moment / self._step, 0, TIME_BINS))
            cell = row * (TIME_BINS + 2) + column.astype(np.int64)
            flat += np.bincount(cell, change * (1 - fraction), len(flat))
            flat += np.bincount(cell + 1, change * fraction, len(flat))

    def mean_rates(self) -> Array:
        return self._changes.cumsum(axis=1)[:, :TIME_BINS].clip(0)


def _timeline_grids(profile: Profile, bins: RankBins, step: float) -> dict[str, Array]:
    grids = {
        name: _TimeGrid(bins.count, step) for name in ("ranks", "mpi", "bytes", "rss", "rss_ranks")
    }
    for piece in scan(profile, "timeline"):
        rows = piece[piece["end"] > piece["start"]]
        start, end, rss = (rows[name].to_numpy(float) for name in ("start", "end", "rss"))
        rates = {
            "ranks": np.ones(len(rows)),
            "mpi": rows["mpi_time"].to_numpy() / (end - start),
            "bytes": rows["bytes"].to_numpy() / (end - start),
            "rss": rss.clip(0),
            "rss_ranks": (rss > 0) * 1.0,
        }
        for name, rate in rates.items():
            grids[name].add(bins.of(rows["rank"]), start, end, rate)
    return {name: grid.mean_rates() for name, grid in grids.items()}


def _mean(total: Array, ranks: Array) -> Array:
    return total / np.where(ranks > 1e-6, ranks, np.nan)


def timeline(profile: Profile) -> go.Figure:
    """The share of time in MPI for each rank as the run went on, with traffic and memory."""
    if not profile.storage.length("timeline") or not profile.meta["wall_time"] > 0:
        raise AbsentError("This profile has no timeline.")
    bins, step = RankBins(profile), profile.meta["wall_time"] / TIME_BINS
    grids = _timeline_grids(profile, bins, step)
    times = {"x0": step / 2, "dx": step}
    byte_axis = {"tickformat": "~s", "rangemode": "tozero", "nticks": 4}
    return style.figure(
        go.Heatmap(
            z=_mean(grids["mpi"], grids["ranks"]).clip(0, 1).round(3),
            zmin=0,
            zmax=1,
            colorscale=style.MPI_SHARE_COLOURS,
            colorbar={
                "title": "in MPI",
                "tickformat": ".0%",
                "len": 0.56,
                "y": 1,
                "yanchor": "top",
            },
            hovertemplate="rank %{y:,.0f} at %{x:.3s}s: %{z:.0%} in MPI<extra></extra>",
            hoverongaps=False,
            **times,
            **bins.cells("y"),
        ),
        go.Scatter(
            y=grids["bytes"].sum(axis=0).round(),
            yaxis="y2",
            line_color=style.BLUE,
            hovertemplate="%{y:.3s}B/s<extra></extra>",
            **times,
        ),
        go.Scatter(
            y=_mean(grids["rss"].sum(axis=0), grids["rss_ranks"].sum(axis=0)).round(),
            yaxis="y3",
            line_color=style.GREEN,
            connectgaps=True,
            hovertemplate="%{y:.3s}B<extra></extra>",
            **times,
        ),
        height=540,
        showlegend=False,
        xaxis={
            "title": f"seconds since MPI_Init, in steps of {text.seconds(step)}",
            "anchor": "y3",
            "range": [0, step * TIME_BINS],
        },
        yaxis={**bins.axis(downwards=True), "domain": [0.46, 1]},
        yaxis2={
            "title": "sent and<br>received",
            "ticksuffix": "B/s",
            "domain": [0.23, 0.4],
            **byte_axis,
        },
        yaxis3={
            "title": "memory,<br>mean rank",
            "ticksuffix": "B",
            "domain": [0, 0.17],
            **byte_axis,
        },
    )
