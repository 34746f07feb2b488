"""Tables for people, as text cells. The terminal report and the page show the same ones."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from . import text

if TYPE_CHECKING:
    import pandas as pd

CELL_LIMIT = 120
NOTICEABLE_SHARE = 0.001  # of the run; less is noise, and shown only among all rows


class Field(NamedTuple):
    heading: str
    column: str
    show: Callable[[Any], str] | None = None  # None for text, which is aligned to the left


def index(value: int) -> str:
    """A rank, thread or core, which is negative if there is none."""
    return str(value) if value >= 0 else "-"


# How columns that many tables have are shown. Any other that is given by name is text.
USUAL = {
    each.column: each
    for each in (
        *(Field(name, name, index) for name in ("rank", "thread", "core")),
        *(Field(name, name, text.count) for name in ("ranks", "runs", "messages")),
        *(Field(name, name, text.seconds) for name in ("time", "ideal", "lost")),
        Field("calls", "count", text.count),
        Field("wall time", "wall_time", text.seconds),
        Field("of run", "share", text.percent),
        Field("slowest rank", "slowest", str),
        Field("in MPI", "mpi_share", text.percent),
        Field("efficiency", "efficiency", text.percent),
        Field("load balance", "load_balance", text.percent),
        Field("sent", "bytes_sent", text.size),
        Field("received", "bytes_recv", text.size),
    )
}


@dataclass
class Listing:
    title: str
    headings: list[str]
    align: str
    rows: list[list[str]]
    omitted: int = 0
    # Of each row, from 0: the page shows the first few until asked for more.
    precedence: Sequence[int] = range(sys.maxsize)
    empty: str = "none"

    def __str__(self) -> str:
        if not self.rows:
            return f"{self.title}: {self.empty}"
        more = f"\n({text.plural(self.omitted, 'more row')})" if self.omitted else ""
        return f"{self.title}\n{text.table(self.headings, self.rows, self.align)}{more}"


def listing(title: str, frame: pd.DataFrame, top: int | None, *wanted: Field | str) -> Listing:
    """The first rows. Fields that the frame lacks are left out, and inexact rows are marked."""
    from .sums import EXACT  # only now: it imports pandas, which a site's tables do without

    shown = frame.iloc[:top]
    fields = [USUAL.get(f, Field(f, f)) if isinstance(f, str) else f for f in wanted]
    fields = [field for field in fields if field.column in frame]
    if "quality" in shown and (shown["quality"] != EXACT).any():
        shown = shown.assign(quality=shown["quality"].replace(EXACT, ""))
        fields.append(Field("not exact", "quality"))
    rows = zip(*(map(field.show or _cell, shown[field.column]) for field in fields))
    align = "".join("r" if field.show else "l" for field in fields)
    headings = [field.heading for field in fields]
    return Listing(title, headings, align, list(map(list, rows)), len(frame) - len(shown))


def _cell(value: object) -> str:
    return text.shorten(text.printable(value), CELL_LIMIT)
