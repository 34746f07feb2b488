"""The figure of a scaling study."""

from __future__ import annotations

from typing import TYPE_CHECKING

import plotly.graph_objects as go

from .. import paths
from . import style

if TYPE_CHECKING:
    from ..scaling import Scaling

MOST_PARTS = 5


def efficiency(scaling: Scaling) -> go.Figure:
    mode = "weak" if scaling.weak else "strong"
    sizes = scaling.runs["ranks"]
    figure = style.figure(
        go.Scatter(
            x=sizes,
            y=scaling.runs["efficiency"],
            name="whole job",
            line={"color": style.INK, "width": 3},
        ),
        showlegend=True,
        xaxis={"title": "ranks", "type": "log", "tickvals": sizes},
        yaxis={"title": f"{mode} scaling efficiency", "tickformat": ".0%", "rangemode": "tozero"},
    )
    limits = scaling.limits
    kind = "region" if (limits["kind"] == "region").any() else "function"
    parts = scaling.parts[scaling.parts["kind"] == kind]
    for name in limits["name"][limits["kind"] == kind].head(MOST_PARTS):
        rows = parts[parts["name"] == name]
        figure.add_scatter(x=sizes, y=rows["efficiency"], name=style.label(paths.shown(name), 40))
    return figure
