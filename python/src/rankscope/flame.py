"""The sampled stacks as a flame graph, which hangs from its root as Plotly's icicle chart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from . import figures, samples, text
from .errors import AbsentError
from .tables import Tables

MOST_BOXES = 1000
NARROWEST = 0.0005  # of all
LEVELS, LEVEL_HEIGHT = 30, 24  # shown at once; pixels
# Light, so that names can be read on them.
LIBRARY_COLOURS = ["#9ecae9", "#9fdcc6", "#e6b8d2", "#c5b8e8", "#d3dd9a"]
MPI_COLOUR, OTHER_COLOUR, MARK_COLOUR = "#f5c15c", "#d9dde2", "#f4867a"
UNSAMPLED, OFF_CPU = "(kernel, or not sampled)", "(not on a CPU)"
WIDE, FEWEST_LEVELS = 0.1, 12  # of all; shown in a comparison
GAP = 0.02  # between graphs, of the figure's width


@dataclass
class Box:
    name: str
    time: float = 0
    samples: int = 0
    inner: dict[str, Box] = field(default_factory=dict)


class View(NamedTuple):
    name: str
    ranks: Collection[int]
    stacks: pd.DataFrame  # as samples.stack_times gives them


def tree(profile: Tables, ranks: Collection[int] | None, name: str, rows: pd.DataFrame) -> Box:
    root = Box(name)
    for stack, time, number in zip(rows["stack"], rows["time"], rows["samples"]):
        path = [root]
        for frame in stack.split(";"):
            path.append(path[-1].inner.get(frame) or path[-1].inner.setdefault(frame, Box(frame)))
        for box in path:
            box.time += time
            box.samples += number
    if root.inner and (rest := samples.cpu_time(profile, ranks) - root.time) > 0:
        root.inner[UNSAMPLED] = Box(UNSAMPLED, rest)
        root.time += rest
    return root


def _widest(root: Box) -> list[tuple[Box, int, int]]:
    """Each with its parent's place in the list, and its level."""
    chosen: list[tuple[Box, int, int]] = []
    turns = count()
    waiting = [(-root.time, next(turns), root, -1, 1)]
    while waiting and len(chosen) < MOST_BOXES:
        *_, box, parent, level = heappop(waiting)
        for inner in box.inner.values():
            if inner.time >= NARROWEST * root.time:
                heappush(waiting, (-inner.time, next(turns), inner, len(chosen), level + 1))
        chosen.append((box, parent, level))
    return chosen


def _colours(boxes: list[Box], modules: dict[str, str]) -> dict[str, str]:
    weights: Counter[str] = Counter()
    for box in boxes:
        weights[modules.get(box.name, "")] += box.samples
    fixed = {"MPI": MPI_COLOUR, "UPC": MPI_COLOUR, "": OTHER_COLOUR}
    libraries = [name for name, _ in weights.most_common() if name not in fixed]
    calls = {name: MPI_COLOUR for name in ("MPI", "UPC") if name in weights}
    return {**dict(zip(libraries, LIBRARY_COLOURS)), **calls}


def _icicle(
    boxes: list[tuple[Box, int, int]],
    modules: dict[str, str],
    colours: dict[str, str],
    marked: str = "",
) -> go.Icicle:
    own, whole = [box.time for box, _, _ in boxes], boxes[0][0].time or 1
    details = []
    for box, parent, _ in boxes:
        if parent >= 0:
            own[parent] -= box.time
        module = f"<br>in {figures.label(modules[box.name])}" if box.name in modules else ""
        few = ": too few to rely on" if 0 < box.samples < samples.FEW_SAMPLES else ""
        details.append(
            f"<b>{figures.label(box.name, 120)}</b>{module}<br>{text.percent(box.time / whole)}, "
            f"{text.seconds(box.time)} of CPU<br>{text.plural(box.samples, 'sample')}{few}"
        )
    names = [figures.label(samples.short_name(box.name), 100) for box, _, _ in boxes]
    fills = [
        MARK_COLOUR if box.name == marked else colours.get(modules.get(box.name, ""), OTHER_COLOUR)
        for box, _, _ in boxes
    ]
    return go.Icicle(
        ids=[str(number) for number in range(len(boxes))],
        parents=[str(parent) if parent >= 0 else "" for _, parent, _ in boxes],
        labels=names,
        meta={"names": names, "times": [box.time for box, _, _ in boxes]},  # for the page's script
        values=[max(time, 0) for time in own],
        customdata=details,
        marker={"colors": fills, "line": {"color": "white", "width": 1}},
        leaf={"opacity": 1},
        textfont={"size": 12, "color": figures.INK},
        textposition="middle left",
        tiling={"orientation": "v"},
        maxdepth=LEVELS,
        hovertemplate="%{customdata}<extra></extra>",
    )


def figure(profile: Tables, views: dict[str, Collection[int] | None]) -> go.Figure:
    """A graph for each name and its ranks, with buttons to choose one."""
    modules = samples.modules(profile)
    graphs = {
        name: _widest(tree(profile, ranks, name, samples.stack_times(profile, ranks)))
        for name, ranks in views.items()
    }
    graphs = {name: boxes for name, boxes in graphs.items() if len(boxes) > 1}
    if not graphs:
        raise AbsentError("No stack of these ranks was sampled.")
    everything = [each for boxes in graphs.values() for each in boxes]
    colours = _colours([box for box, _, _ in everything], modules)
    icicles = [
        _icicle(boxes, modules, colours).update(visible=not number)
        for number, boxes in enumerate(graphs.values())
    ]
    buttons = [
        {
            "label": name,
            "method": "restyle",
            "args": [{"visible": [each == name for each in graphs]}, list(range(len(graphs)))],
        }
        for name in graphs
    ]
    choice = {"type": "buttons", "direction": "right", "x": 0, "xanchor": "left", "y": 1}
    choice.update(yanchor="bottom", pad={"b": 28}, buttons=buttons)
    levels = min(max(level for _, _, level in everything), LEVELS)
    menus = [choice] if len(graphs) > 1 else []
    return _framed(icicles, colours, levels, top=66 if menus else 30).update_layout(
        updatemenus=menus
    )


def _scale(box: Box, factor: float) -> None:
    waiting = [box]
    while waiting:
        each = waiting.pop()
        each.time *= factor
        waiting += each.inner.values()


def beside(profile: Tables, views: Sequence[View], marked: str) -> go.Figure:
    """The mean rank of each view, side by side and on one scale, with one function marked."""
    roots = [tree(profile, view.ranks, view.name, view.stacks) for view in views]
    for root, view in zip(roots, views):
        _scale(root, 1 / len(view.ranks))
    longest = max(root.time for root in roots)
    for root in roots:
        root.inner[OFF_CPU], root.time = Box(OFF_CPU, longest - root.time), longest
    graphs, modules = list(map(_widest, roots)), samples.modules(profile)
    everything = [each for boxes in graphs for each in boxes]
    colours = _colours([box for box, _, _ in everything], modules)
    # Zooming shows what lies deeper than the wide boxes. The marked function is always in sight.
    wide = max(level for box, _, level in everything if box.time >= WIDE * longest)
    mark = next((level for box, _, level in graphs[0] if box.name == marked), 0)
    wanted = max(FEWEST_LEVELS, min(wide + 1, LEVELS), mark + 2)
    levels = min(max(level for _, _, level in everything), wanted)
    step = (1 + GAP) / len(graphs)
    icicles = []
    for number, boxes in enumerate(graphs):
        # Plotly stretches a graph over its domain, and the rows are to be equally high.
        height = min(max(level for _, _, level in boxes) / levels, 1)
        domain = {"x": [number * step, min((number + 1) * step - GAP, 1)], "y": [1 - height, 1]}
        icicles.append(
            _icicle(boxes, modules, colours, marked).update(domain=domain, maxdepth=levels)
        )
    key = {samples.short_name(marked): MARK_COLOUR} if marked else {}
    return _framed(icicles, key | colours, levels, top=30)


def _framed(icicles: list[go.Icicle], key: dict[str, str], levels: int, top: int) -> go.Figure:
    legend = [
        go.Bar(x=[None], y=[None], name=figures.label(name, 30), marker_color=colour)
        for name, colour in key.items()
    ]
    return figures.figure(
        *icicles,
        *legend,
        height=top + 44 + LEVEL_HEIGHT * levels,
        margin={"l": 0, "r": 0, "t": top, "b": 36},
        uniformtext={"minsize": 10, "mode": "hide"},
        showlegend=True,
        legend={"y": 0, "yanchor": "top", "itemclick": False, "itemdoubleclick": False},
        xaxis={"visible": False},
        yaxis={"visible": False},
    )
