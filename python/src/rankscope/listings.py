"""Tables for people, as text cells. The terminal report and the page show the same ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from . import text
from .aggregate import EXACT

CELL_LIMIT = 120
NOTICEABLE_SHARE = 0.001  # of the run; less is noise, and shown only among all rows


class Field(NamedTuple):
    heading: str
    column: str
    show: Callable[[Any], str] | None = None  # None for text, which is aligned to the left


@dataclass
class Listing:
    title: str
    headings: list[str]
    align: str
    rows: list[list[str]]
    omitted: int
    precedence: list[int]  # of each row, from 0: the page shows the first few until asked for more
    empty: str = "none"

    def __str__(self) -> str:
        if not self.rows:
            return f"{self.title}: {self.empty}"
        more = f"\n({text.plural(self.omitted, 'more row')})" if self.omitted else ""
        return f"{self.title}\n{text.table(self.headings, self.rows, self.align)}{more}"


def listing(title: str, frame: pd.DataFrame, fields: Sequence[Field], top: int | None) -> Listing:
    """The first rows. Fields that the frame lacks are left out, and inexact rows are marked."""
    shown = frame.iloc[:top]
    fields = [field for field in fields if field.column in frame]
    if "quality" in shown and (shown["quality"] != EXACT).any():
        shown = shown.assign(quality=shown["quality"].replace(EXACT, ""))
        fields = [*fields, Field("not exact", "quality")]
    columns = [map(field.show or _cell, shown[field.column]) for field in fields]
    return Listing(
        title,
        [field.heading for field in fields],
        "".join("r" if field.show else "l" for field in fields),
        [list(row) for row in zip(*columns)],
        len(frame) - len(shown),
        list(range(len(shown))),
    )


def _cell(value: object) -> str:
    return text.shorten(text.printable(value), CELL_LIMIT)


def index(value: int) -> str:
    """A rank, thread or core, which is negative if there is none."""
    return str(value) if value >= 0 else "-"
