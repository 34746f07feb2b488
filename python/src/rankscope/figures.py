"""The one look of all figures, and users' text made safe for them."""

from __future__ import annotations

import html
import itertools
import math
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .storage import Array
from .sums import EXACT
from .tables import Tables
from .text import printable, shorten

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, RED, GREEN = "#0072b2", "#e69f00", "#d55e00", "#009e73"
SKY, PINK, GREY = "#56b4e9", "#cc79a7", "#999999"
PALETTE = [BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY]
INK, FAINT = "#1f2933", "#e4e7eb"
ACTIVITIES = {
    "compute": BLUE,
    "io": GREEN,
    "openmp": PINK,
    "upc": "#f0e442",
    "blocked": GREY,
    "cpu_wait": SKY,
    "paused": FAINT,
    "mpi": ORANGE,
}
MPI_SHARE: dict[str, Any] = {
    "colorscale": [[0, "#fff6e0"], [0.5, "#f5c15c"], [1, "#b34700"]],
    "colorbar": {"title": "in MPI", "tickformat": ".0%"},
}

_AXIS = {
    **dict.fromkeys(("gridcolor", "zerolinecolor", "tickcolor"), FAINT),
    "ticks": "outside",
    "automargin": True,
    "title": {"font": {"size": 13}, "standoff": 8},
}
LAYOUT = {
    "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
    "colorway": PALETTE,
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "margin": {"l": 60, "r": 20, "t": 40, "b": 50},
    "height": 360,
    "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    "hoverlabel": {"namelength": -1},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}


def label(text: object, width: int = 60) -> str:
    """Plotly reads tags and %{fields} in text, so all text from a profile passes through here."""
    return html.escape(shorten(printable(text), width), quote=False).replace("%{", "&#37;{")


def mark(quality: str) -> str:
    """What follows the name of a figure that is not exact."""
    return "" if quality == EXACT else f" ({label(quality)})"


def figure(*traces: Any, **layout: Any) -> go.Figure:
    return go.Figure(list(traces), {"template": {"layout": LAYOUT}}).update_layout(**layout)


def whole_number_axis(title: str, length: int) -> dict[str, Any]:
    """An axis of ranks or cores, which has no tick between two of them."""
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    step = next(step for step in steps if length <= step * (16 if length <= 32 else 10))
    return {
        "title": title,
        "tickvals": list(range(0, length, step)),
        "tickformat": ",d",
        "showgrid": False,
        "zeroline": False,
    }


def named_axis(labels: list[str]) -> dict[str, Any]:
    """Rows 0, 1, ... from the top. Plotly would merge equal labels, and parse some as dates.
    Names that became equal when they were cut short are numbered."""
    seen: Counter[str] = Counter()
    numbered = []
    for each in labels:
        seen[each] += 1
        numbered.append(each if labels.count(each) == 1 else f"{each} ({seen[each]})")
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": numbered,
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


class RankBins:
    """Groups of consecutive ranks, few enough to be seen."""

    def __init__(self, profile: Tables, most: int = 128) -> None:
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
            **whole_number_axis(title + grouped, self.ranks),
            "range": span[::-1] if downwards else span,
        }

    def cells(self, axis: str) -> dict[str, float]:
        """Where a heat map's cells lie along an axis."""
        return {f"{axis}0": self.centres[0], f"d{axis}": self.width}
