"""Lists the profiles (*.h5) in directories and below them, oldest first."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Sequence

from .. import text, writers
from ..catalog import Entry, entries
from ..text import warn
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("places", metavar="DIR", nargs="*", default=["."], help="default: .")
    options.add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    show(entries(arguments.places, warn), arguments.format)
    return 0


def show(found: Sequence[Entry], form: str) -> None:
    if form != "table":
        writers.WRITERS[form](sys.stdout, Entry._fields, found)
        return
    if found:
        headings = ["started (UTC)", "job", "user", "program", "ranks", "wall time", "core-hours"]
        print(text.table([*headings, "in MPI", "ending", "file"], map(_cells, found), "llllrrrrll"))
    hours = sum(entry.core_hours for entry in found if math.isfinite(entry.core_hours))
    print(f"{text.plural(len(found), 'profile')}, {hours:,.3f} core-hours")


def _cells(entry: Entry) -> list[str]:
    return [
        entry.date[:16].replace("T", " "),
        (entry.array_task or entry.job or "-") + (f".{entry.step}" if entry.step else ""),
        text.shorten(entry.user, 20),
        text.shorten(entry.program.rpartition("/")[2], 30),
        text.count(entry.ranks),
        text.seconds(entry.wall_time),
        f"{entry.core_hours:,.3f}",
        text.percent(entry.mpi_share),
        entry.ending,
        entry.file,
    ]
