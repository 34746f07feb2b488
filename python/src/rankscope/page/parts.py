"""A section's parts, filled with one profile's figures, tables and notes."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .. import overview, text
from ..errors import AbsentError
from ..listings import Listing
from ..sections.section import Part, Scope, Sourced, Table

NAMES = ("path", "function", "caller", "callers")  # columns whose cells may be cut short


@dataclass
class FilledTable:
    maker: Table
    listing: Listing
    anchors: list[str] = field(default_factory=list)
    marks: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))

    def mark(self, wanted: Mapping[str, Collection[object]], anchor: str) -> bool:
        """Ties the rows that have any of those values to an anchor. False if there is none.
        With nothing wanted, the evidence is the table as a whole."""
        if not wanted or not isinstance(self.listing, Sourced):
            return bool(self.listing.rows)
        source = self.listing.source
        hits = [
            source[name].isin(list(values)) for name, values in wanted.items() if name in source
        ]
        rows = np.flatnonzero(np.any(hits, axis=0))
        for row in rows:
            self.marks[int(row)].append(anchor)
        return len(rows) > 0

    @property
    def attributes(self) -> list[dict[str, str | None]]:
        """Of each row's element: its anchors, and the names that its cells do not show whole."""
        source = self.listing.source if isinstance(self.listing, Sourced) else pd.DataFrame()
        columns = [list(source[name]) for name in NAMES if name in source]
        attributes = []
        for number, cells in enumerate(self.listing.rows):
            names = (text.printable(column[number]) for column in columns)
            cut = [name for name in names if not any(name in cell for cell in cells)]
            marks = " ".join(self.marks.get(number, ()))
            attributes.append({"title": ", ".join(cut) or None, "data-evidence": marks or None})
        return attributes


@dataclass
class Filled:
    title: str
    guide: str
    opens: bool
    tables: Sequence[FilledTable] = ()
    figure: Any = None
    notes: Sequence[str] = ()
    absent: str = ""  # why there is no figure
    is_minor: bool = True  # it is folded away at the page's end


Filler = Callable[[Part], Filled]


def filled(scope: Scope, part: Part) -> Filled:
    calls = overview.kinds_of_calls(scope.profile)
    title, guide = (" ".join(each.replace("{calls}", calls).split()) for each in part[:2])
    result = Filled(title, guide, part.opens)
    try:
        tables = (FilledTable(table, table(scope)) for table in part.tables)
        result.tables = [table for table in tables if table.listing.rows]
        result.figure = json.loads(part.plot(scope.profile).to_json())
        result.notes = [" ".join(note.split()) for note in part.notes(scope) if note]
        result.is_minor = part.is_minor(scope.profile)
    except AbsentError as absence:
        result.absent = str(absence)
    return result
