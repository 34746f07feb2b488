"""The curves as a profile.coz: each point is an experiment, as if Coz had run it."""

from __future__ import annotations

from pathlib import Path

from ..tables import Tables
from ..text import printable
from ..whatif import analyse
from ..whatif.ranking import COLUMNS, REDUCTIONS
from ..writers import open_output

WHOLE_WINDOW = "window"  # stands in for a progress point


def _field(text: str) -> str:
    """Coz splits lines at tabs and fields at "=", and its plotter puts names into its page."""
    return printable(text).translate({ord(mark): f"\\x{ord(mark):02x}" for mark in "=<&"})


def write(profile: Tables, path: Path) -> None:
    analysis = analyse(profile)
    window = analysis.window * 1e9
    points = analysis.throughput(0)
    visits = {
        _field(name): max(round(rate * analysis.window), 1)
        for name, rate in zip(points["name"], points["rate"])
        if rate > 0
    }
    lines = [f"startup\ttime={analysis.replay.trace.windows['origin'].min()}"]
    for row in analysis.ranking().to_dict("records"):
        for reduction, column in zip(REDUCTIONS, COLUMNS):
            lines.append(
                f"experiment\tselected={_field(row['name'])}\tspeedup={reduction:.2f}\t"
                f"duration={max(round(window * (1 - row[column])), 1)}\t"
                f"selected-samples={round(row['share'] * window / 1e6)}"
            )
            lines += [
                f"throughput-point\tname={name}\tdelta={delta}"
                for name, delta in (visits or {WHOLE_WINDOW: 1}).items()
            ]
    lines.append(f"runtime\ttime={round(window)}")
    with open_output(path) as out:
        out.write("\n".join(lines) + "\n")
