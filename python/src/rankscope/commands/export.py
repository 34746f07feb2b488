"""Writes a profile for other programs.

csv       one table (calls, or --table) to a .csv file or the terminal; all to a directory
json      an object with "meta" and an array of rows for each table
folded    stacks of regions and MPI calls, in microseconds, for flamegraph.pl or speedscope
tau       a directory of TAU profiles, for Hatchet
perfetto  the trace, with message arrows (needs RANKSCOPE_TRACE=on)
coz       the what-if curves, for Coz's plotter (needs RANKSCOPE_TRACE=on)
"""

from __future__ import annotations

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from .. import overview
from ..errors import ProfileError
from ..export import stacks, tables, tau
from ..profile import Profile, load
from . import options, warn

FORMATS = ["csv", "json", "folded", "tau", "perfetto", "coz"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a profile")
    parser.add_argument(
        "--format", type=options.keyword, choices=FORMATS, help="default: the ending of OUT"
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    parser.add_argument(
        "--table",
        metavar="LIST",
        type=options.keywords,
        action="extend",
        help="the tables for csv and json (default: all but the trace's)",
    )
    parser.add_argument("--rank", type=options.natural, metavar="N", help="only this rank")


def run(arguments: argparse.Namespace) -> int:
    profile = load(arguments.file)
    path = None if arguments.output in (None, "-") else options.output_path(arguments.output)
    form = arguments.format or (path.suffix[1:].lower() if path else "")
    _check(form, arguments)
    rank = options.recorded_rank(profile, arguments.rank)
    for table in arguments.table or ():
        profile.storage.column_names(table)  # refuses an unknown one before anything is written
    names = list(dict.fromkeys(arguments.table or tables.usual_tables(profile)))

    if form == "csv":
        _write_csv(profile, names, rank, path, arguments)
    elif form == "json":
        with _stream(path) as out:
            tables.write_json(profile, names, rank, out)
    elif form == "folded":
        with _stream(path) as out:
            stacks.write_folded(profile, rank, out)
    elif path is None:
        raise ProfileError(f"--format {form} needs -o OUT")
    elif form == "tau":
        tau.write(profile, rank, path)
    else:
        from ..whatif import coz, perfetto

        (coz if form == "coz" else perfetto).write(profile, path)
    if notice := overview.incomplete(profile):
        warn(notice)
    return 0


def _check(form: str, arguments: argparse.Namespace) -> None:
    if form not in FORMATS:
        raise ProfileError(f"choose a --format: {', '.join(FORMATS)}")
    if arguments.table and form not in ("csv", "json"):
        raise ProfileError("--table is for csv and json")
    if arguments.rank is not None and form in ("perfetto", "coz"):
        raise ProfileError(f"--format {form} covers all ranks: leave out --rank")


def _stream(path: Path | None) -> AbstractContextManager[TextIO]:
    return path.open("w", encoding="utf-8") if path else nullcontext(sys.stdout)


def _write_csv(
    profile: Profile,
    names: list[str],
    rank: int | None,
    path: Path | None,
    arguments: argparse.Namespace,
) -> None:
    if path and (path.is_dir() or not (path.suffix.lower() == ".csv" or len(names) == 1)):
        tables.write_csv_files(profile, names, rank, path)
    elif arguments.table and len(names) > 1:
        raise ProfileError("a CSV file holds one table: give -o a directory for several")
    else:
        with _stream(path) as out:
            tables.write_csv(profile, names[0] if arguments.table else "calls", rank, out)
