"""Writes a profile for other programs.

csv       one table (calls, or --table) to a .csv file or the terminal; all to a directory
json      an object with "meta" and an array of rows for each table
folded    stacks in microseconds, for flamegraph.pl or speedscope: of the regions and MPI calls
          (--table regions), as sampled (--table stacks, the default if there are no regions) or
          of the threads' activities (--table activities)
pprof     the sampled stacks, for pprof
tau       a directory of TAU profiles, for Hatchet
perfetto  the trace, with message arrows (needs RANKSCOPE_TRACE=on)
coz       the what-if curves, for Coz's plotter (needs RANKSCOPE_TRACE=on)
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TextIO

from .. import overview, samples
from ..errors import ProfileError
from ..export import coz, perfetto, pprof, stacks, tables, tau
from ..profile import Profile, load
from ..text import warn
from ..writers import open_output
from . import options

FORMATS = ["csv", "json", "folded", "pprof", "tau", "perfetto", "coz"]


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
        help="the tables for csv and json (default: all but the trace's), or the one for folded",
    )
    parser.add_argument("--rank", type=options.natural, metavar="N", help="only this rank")


def _folder(
    profile: Profile, chosen: list[str] | None
) -> Callable[[Profile, int | None, TextIO], None]:
    writers = {
        "stacks": stacks.write_sampled,
        "regions": stacks.write_folded,
        "activities": stacks.write_activities,
    }
    is_sampled = profile.region_totals.empty and samples.has_samples(profile)
    table, *more = chosen or ["stacks" if is_sampled else "regions"]
    if more or table not in writers:
        raise ProfileError("with --format folded, --table is one of stacks, regions and activities")
    if table == "stacks":
        samples.require(profile, enough=False)
    return writers[table]


def run(arguments: argparse.Namespace) -> int:
    profile = load(arguments.file)
    output = arguments.output or "-"
    form = arguments.format or Path(output.lower().removesuffix(".gz")).suffix[1:]
    form = "pprof" if form == "pb" else form  # as pprof names its own
    if form not in FORMATS:
        raise ProfileError(f"choose a --format: {', '.join(FORMATS)}")
    if arguments.table and form not in ("csv", "json", "folded"):
        raise ProfileError("--table is for csv, json and folded")
    fold = _folder(profile, arguments.table if form == "folded" else ["regions"])
    if arguments.rank is not None and form in ("perfetto", "coz"):
        raise ProfileError(f"--format {form} covers all ranks: leave out --rank")
    several_files = form in ("csv", "tau")
    path = None if output == "-" else options.output_path(output, directory_allowed=several_files)
    rank = options.recorded_rank(profile, arguments.rank)
    for table in arguments.table or ():
        profile.storage.column_names(table)  # refuses an unknown one before anything is written
    names = list(dict.fromkeys(arguments.table or tables.usual_tables(profile)))

    one_file = len(names) == 1 or (path and path.suffix.lower() in (".csv", ".txt", ".gz"))
    if form == "csv" and path and (path.is_dir() or output.endswith("/") or not one_file):
        tables.write_csv_files(profile, names, rank, path)
    elif form == "csv" and arguments.table and len(names) > 1:
        raise ProfileError("a CSV file holds one table: give -o a directory for several")
    elif form in ("csv", "json", "folded"):
        with open_output(path) if path else nullcontext(sys.stdout) as out:
            if form == "csv":
                tables.write_csv(profile, names[0] if arguments.table else "calls", rank, out)
            elif form == "json":
                tables.write_json(profile, names, rank, out)
            else:
                fold(profile, rank, out)
    elif path is None:
        raise ProfileError(f"--format {form} needs -o OUT")
    elif form in ("tau", "pprof"):
        (tau if form == "tau" else pprof).write(profile, rank, path)
    else:
        (coz if form == "coz" else perfetto).write(profile, path)
    if notice := overview.incomplete(profile):
        warn(notice)
    return 0
