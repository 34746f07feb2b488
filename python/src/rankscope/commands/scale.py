"""Shows how runs with different numbers of ranks or threads scale, and which part stops scaling.

Strong scaling keeps the problem's size, so the time should fall as the job grows. Weak scaling
keeps the size for each thread, so the time should stay. The smallest run is the measure.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

import pandas as pd

from .. import paths, samples, text, writers
from ..costs import OUTSIDE_MPI
from ..listings import Field, index, listing
from ..progress_bar import progress
from ..scaling import GOOD_EFFICIENCY, Scaling, scale
from . import options

NOTICEABLE_CODE = 0.005  # of the run
TITLES = {
    "activity": "Activities",
    "region": "Regions, without those inside them",
    "code": "Code outside MPI, by sample",
    "construct": "Parallel regions",
    "function": "{} functions",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="profiles, in any order")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--strong", action="store_true", help="the runs solve one problem (default)")
    mode.add_argument("--weak", action="store_true", help="the problem grows with the ranks")
    options.add_top(parser)
    options.add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    scaling = scale(progress(arguments.files, "reading"), weak=arguments.weak)
    if arguments.format == "table":
        _print(scaling, options.top(arguments))
    else:
        writers.print_frame(scaling.rows, arguments.format)
        for doubt in scaling.doubts:
            text.warn(doubt)
    return 0


def _print(scaling: Scaling, top: int | None) -> None:
    runs, limits = scaling.runs, scaling.limits
    limits["name"] = limits["name"].map(paths.shown)
    speedup = Field("speed-up", "speedup", "{:.2f}".format)
    communication = Field("communication eff.", "communication_efficiency", text.percent)
    shares = "efficiency", "mpi_share", "load_balance", communication
    title = "Weak scaling" if scaling.weak else "Strong scaling (--weak if the problem grew)"
    threads = [Field("threads", "threads", text.count)] if scaling.has_threads else []
    print(listing(title, runs, None, "ranks", *threads, "runs", "wall_time", speedup, *shares))
    for doubt in scaling.doubts:
        print(f"\n{text.wrapped(doubt)}")
    print(f"\n{text.wrapped(_verdict(limits, scaling.has_threads))}")
    if runs["load_balance"].iloc[-1] < GOOD_EFFICIENCY:
        print("The work is uneven, so time in MPI may be waiting: see the largest run's findings.")
    fields: Sequence[Field | str]
    fields = "time", "ideal", "lost", "efficiency", Field("stops at", "stops_at", index)
    if scaling.has_threads:
        fields = *fields[:-1], Field("stops at threads", "stops_at_threads", index)
    for kind, heading in TITLES.items():
        unit = "threads" if scaling.has_threads and kind in ("activity", "code") else "ranks"
        heading = heading.format(scaling.calls) + f", on the mean of {runs[unit].iloc[-1]:,} {unit}"
        rows = limits[limits["kind"] == kind]
        if kind in ("code", "construct"):
            rows = rows[rows["time"] >= NOTICEABLE_CODE * runs["wall_time"].iloc[-1]]
            marks = [samples.without(each, samples.SAMPLED) for each in rows["quality"]]
            rows = rows.assign(quality=marks)
        if kind in ("region", "function") or len(rows):
            print(f"\n{listing(heading, rows, top, Field(kind, 'name'), *fields)}")


def _verdict(limits: pd.DataFrame, has_threads: bool) -> str:
    stopped = limits[limits["stops_at"] >= 0].sort_values("kind", ascending=False, kind="stable")
    if stopped.empty:
        return "No part stops scaling."
    worst, code = stopped.iloc[0], stopped[stopped["kind"] == "code"]
    others = stopped[(stopped["kind"] == "activity") & (stopped["name"] != "mpi")].head(1)
    # Samples see only the time on a CPU.
    causes = others if len(others) and others["name"].iloc[0] != "compute" else code
    if worst["name"] == OUTSIDE_MPI and len(causes):
        worst = causes.iloc[0]
    kind = {"region": "Region ", "activity": "Activity "}.get(str(worst["kind"]), "")
    stop, last = f"{worst['stops_at']:,} ranks", f"{worst['ranks']:,}"
    if has_threads:
        stop = f"{worst['stops_at_threads']:,} threads in {text.plural(worst['stops_at'], 'rank')}"
        last = f"{worst['threads']:,}"
    return (
        f"{kind}{worst['name']} stops scaling at {stop}. At {last} it takes "
        f"{text.seconds(worst['time'])}, where the ideal is {text.seconds(worst['ideal'])}."
    )
