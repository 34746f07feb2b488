"""A profile's tables as pandas DataFrames. Reports build on this; `Profile` adds them to it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Optional

import numpy as np
import pandas as pd

from . import older
from .progress_bar import progress
from .ranges import parse_ranges
from .storage import Column, Storage

BATCH_ROWS = 1 << 19
Columns = Optional[Sequence[str]]
Where = Optional[Mapping[str, object]]
Conversion = Callable[[pd.DataFrame], pd.DataFrame]


class Tables:
    """Each table of the file is an attribute: a DataFrame, read on first use."""

    def __init__(self, path: str | os.PathLike[str], conversions: Mapping[str, Conversion]) -> None:
        self.storage = Storage(path)
        self.path: Path = self.storage.path
        self.tables: list[str] = list(self.storage.tables)
        self.meta: dict[str, Any] = dict(self.storage.attributes)
        self.meta["complete"] = bool(self.meta.get("complete"))
        self._conversions = conversions

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in (*vars(self).get("tables", ()), *older.TABLES):
            raise AttributeError(f"a profile has no table or attribute {name!r}")
        table = vars(self)[name] = self.table(name)
        return table

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.tables})

    @property
    def summary(self) -> str:
        """The text that the job printed."""
        return self.storage.text("summary")

    def table(
        self, name: str, *, rank: int | range | None = None, columns: Columns = None
    ) -> pd.DataFrame:
        """Reads a table afresh: all of it, or only the rows of a rank or of a range of ranks."""
        if name in older.TABLES and name not in self.tables:
            return self._converted(name, older.TABLES[name](self.storage))
        if rank is None:
            frame = self._frame(name, self.storage.read(name, columns))
            return frame if columns else older.completed(name, frame)
        ranks = rank if isinstance(rank, range) else range(rank, rank + 1)
        if ranks.step != 1:
            raise ValueError(f"ranks must be consecutive, not {ranks}")
        rows = self.storage.rows_of_rank(name, ranks.start, ranks.stop - 1)
        return self._frame(name, self.storage.read(name, columns, rows))

    def batches(
        self, name: str, columns: Columns = None, where: Where = None
    ) -> Iterator[pd.DataFrame]:
        """A table in pieces of bounded size: at least one, which may be empty.

        `where` keeps the rows that have those values, such as `{"function": "MPI_Send"}`.
        """
        for start in range(0, self.storage.length(name) or 1, BATCH_ROWS):
            rows = slice(start, start + BATCH_ROWS)
            piece = self.storage.read(name, columns, rows)
            if where:
                tested = self.storage.read(name, list(where), rows)
                keep = np.all([tested[key].equals(value) for key, value in where.items()], axis=0)
                piece = {key: Column(c.values[keep], c.strings) for key, c in piece.items()}
            yield self._frame(name, piece)

    def describe(self, name: str) -> pd.DataFrame:
        """The units and meaning of a table's columns, as the file gives them."""
        rows = [(*row, older.REWORDED.get(d, d)) for *row, d in self.storage.describe(name)]
        return pd.DataFrame(rows, columns=["column", "units", "description"])

    def scan(
        self, name: str, columns: Columns = None, where: Where = None, *, rank: int | None = None
    ) -> Iterator[pd.DataFrame]:
        """`batches` with a progress bar; or all of one rank's rows in one piece."""
        if rank is not None:
            return iter([self.table(name, rank=rank, columns=columns)])
        count = -(-self.storage.length(name) // BATCH_ROWS)
        return progress(self.batches(name, columns, where), f"reading {name}", count)

    def note(self, topic: str) -> str:
        """What the job's summary judged of a topic; empty if it had nothing to say."""
        return " ".join(self.notes["text"][self.notes["topic"] == topic])

    @cached_property
    def functions_with(self) -> defaultdict[str, set[str]]:
        """The functions that have each activity, category or trait, such as "upc" or "poll"."""
        found = defaultdict(set)
        for name, *words in self.functions[["function", "activity", "category", "traits"]].values:
            for word in ",".join(words).split(","):
                found[word].add(name)
        return found

    def _frame(self, table: str, columns: dict[str, Column]) -> pd.DataFrame:
        series = {name: _series(column) for name, column in columns.items()}
        return self._converted(table, pd.DataFrame(series, copy=False))

    def _converted(self, table: str, frame: pd.DataFrame) -> pd.DataFrame:
        if "ranks" in frame and frame["ranks"].dtype.kind == "O":  # as text, they are ranges
            with self.storage.explained():
                ranks = [parse_ranges(each, self.meta["world_size"] - 1) for each in frame["ranks"]]
            frame["ranks"] = pd.Series(ranks, dtype=object)
        return self._conversions[table](frame) if table in self._conversions else frame


def _series(column: Column) -> pd.Series[Any]:
    if column.strings is not None:
        return pd.Series(column.decoded(), dtype=str)
    # Signed 64-bit integers, so that a user's sums and differences do not wrap around.
    whole = column.values.dtype.kind in "iu"
    return pd.Series(column.values.astype(np.int64, copy=False) if whole else column.values)
