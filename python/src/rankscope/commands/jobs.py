"""Lists the profiles (*.h5) in directories and below them, oldest first.

A LIST has names or patterns, such as 'lmp*,gmx*'. A run is listed if it passes every filter.
"""

from __future__ import annotations

import argparse
import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from operator import attrgetter

from .. import text, writers
from ..catalog import Entry, entries, indexed_entries, oldest_first
from ..errors import ProfileError
from ..site.selection import date_of
from ..text import warn
from . import options

FILTERS = ("user", "account", "program", "finding", "ending")
LARGEST_FIRST = (
    *("ranks", "wall_time", "core_hours", "mpi_share", "allocated_core_hours", "lost_core_hours"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("places", metavar="DIR", nargs="*", help="default: .")
    parser.add_argument(
        "--index",
        metavar="FILE",
        help="list a site's index instead, or that of this directory, with deleted profiles too",
    )
    options.add_period(parser)
    for name in FILTERS:
        parser.add_argument(
            f"--{name}",
            metavar="LIST",
            type=lambda words: [each.strip() for each in re.split("[,;]", words)],
            action="extend",
            help=f"only runs with such a {'first finding' if name == 'finding' else name}",
        )
    parser.add_argument(
        "--min-core-hours", metavar="N", type=_amount, help="only runs that were allocated as many"
    )
    parser.add_argument(
        "--max-efficiency", metavar="PERCENT", type=_amount, help="only runs that are no better"
    )
    parser.add_argument(
        "--sort",
        metavar="COLUMN",
        type=_column,
        choices=Entry._fields,
        help="as CSV names it; the largest amounts and the lowest efficiencies come first",
    )
    parser.add_argument("--reverse", action="store_true", help="in the opposite order")
    parser.add_argument("--top", metavar="N", type=options.natural, help="only the first N")
    options.add_format(parser)


def _amount(word: str) -> float:
    if not re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*%?\s*", word):
        raise argparse.ArgumentTypeError(f"{word!r} is not a number such as 50 or 2.5")
    return float(word.replace("%", ""))


def _column(word: str) -> str:
    name = re.sub(r"[- ]", "_", options.keyword(word))
    return next((each for each in (name, f"{name}_core_hours") if each in Entry._fields), name)


def _filtered(
    found: list[Entry], arguments: argparse.Namespace, since: float, until: float
) -> list[Entry]:
    if since > 0:
        first = date_of(since)
        found = [entry for entry in found if entry.date >= first]
    if until < math.inf:
        last = date_of(until)
        found = [entry for entry in found if entry.date < last]
    for name in FILTERS:
        if patterns := getattr(arguments, name):
            value = attrgetter(name)
            wanted = {
                each
                for each in set(map(value, found))
                if each in patterns or any(fnmatchcase(each.lower(), p.lower()) for p in patterns)
            }
            found = [entry for entry in found if value(entry) in wanted]
    if arguments.min_core_hours is not None:
        found = [each for each in found if each.allocated_core_hours >= arguments.min_core_hours]
    if arguments.max_efficiency is not None:
        found = [each for each in found if 100 * each.efficiency <= arguments.max_efficiency]
    return found


def _sorted(found: list[Entry], column: str | None, reverse: bool) -> list[Entry]:
    """What is unknown comes last either way."""
    if column is None:
        return found[::-1] if reverse else found
    value = attrgetter(column)
    is_numbered = column in ("job", "step", "array_task")
    known: list[Entry] = []
    unknown: list[Entry] = []
    for entry, cell in zip(found, map(value, found)):
        (known if cell == cell and cell != "" else unknown).append(entry)
    key = (lambda each: (len(value(each)), value(each))) if is_numbered else value
    return sorted(known, key=key, reverse=reverse != (column in LARGEST_FIRST)) + unknown


@dataclass
class Totals:
    profiles: int = 0
    own: float = 0
    held: float = 0
    lost: float = 0

    def add(self, found: Sequence[Entry]) -> Totals:
        self.profiles += len(found)
        self.own += sum(entry.core_hours for entry in found)
        self.held += sum(entry.allocated_core_hours for entry in found)
        self.lost += sum(entry.lost_core_hours for entry in found)
        return self

    def __str__(self) -> str:
        line = f"{text.plural(self.profiles, 'profile')}, {self.own:,.3f} core-hours"
        if not self.held:
            return line
        share = text.percent(self.lost / self.held)
        return f"{line}; {self.lost:,.3f} lost of {self.held:,.3f} allocated ({share})"


def run(arguments: argparse.Namespace) -> int:
    period = options.period(arguments)
    if arguments.index and arguments.places:
        raise ProfileError("name either directories or an index, not both")
    top = arguments.top or None

    def first(found: list[Entry]) -> list[Entry]:
        return _sorted(oldest_first(found), arguments.sort, arguments.reverse)[:top]

    kept: list[Entry] = []
    totals = Totals()
    for batch in (
        indexed_entries(arguments.index, *period)
        if arguments.index
        else [entries(arguments.places or ["."], warn)]
    ):
        passed = _filtered(batch, arguments, *period)
        totals.add(passed)
        kept += passed
        if top and len(kept) > 2 * top:  # an index can hold years
            kept = first(kept)
    show(first(kept), totals, arguments.format)
    return 0


def show(shown: Sequence[Entry], totals: Totals, form: str) -> None:
    if form != "table":
        writers.WRITERS[form](sys.stdout, Entry._fields, shown)
        return
    if shown:
        headings = ["started (UTC)", "job", "user", "program", "ranks", "wall time", "core-hours"]
        headings += ["allocated", "efficiency", "in MPI", "ending", "first finding", "file"]
        print(text.table(headings, map(_cells, shown), "llllrrrrrrlll"))
    if len(shown) < totals.profiles:
        print(f"({text.plural(totals.profiles - len(shown), 'more row')})")
    print(totals)


def _cells(entry: Entry) -> list[str]:
    return [
        entry.date[:16].replace("T", " "),
        (entry.array_task or entry.job or "-") + (f".{entry.step}" if entry.step else ""),
        text.shorten(entry.user, 20),
        text.shorten(entry.program, 30),
        text.count(entry.ranks),
        text.seconds(entry.wall_time),
        f"{entry.core_hours:,.3f}",
        f"{entry.allocated_core_hours:,.3f}",
        text.percent(entry.efficiency),
        text.percent(entry.mpi_share),
        entry.ending,
        text.shorten(entry.finding, 30) or "-",
        entry.file or "(only in the index)",
    ]
