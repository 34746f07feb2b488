"""A profile as pandas tables."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .ranges import parse_ranges
from .storage import Array, Column, Storage

BATCH_ROWS = 1 << 19


def load(path: str | os.PathLike[str]) -> Profile:
    """Opens a profile. Raises ProfileError, with the cause, if it cannot be read."""
    return Profile(path)


class Profile:
    """One run. Each table of the file is an attribute: a DataFrame, read on first use.

    `meta` is a dict of facts about the run, and `tables` lists the tables' names.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.storage = Storage(path)
        self.path: Path = self.storage.path
        self.tables: list[str] = list(self.storage.tables)
        self.meta: dict[str, Any] = dict(self.storage.attributes)
        self.meta["complete"] = bool(self.meta.get("complete"))

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(f"a profile has no table or attribute {name!r}")
        table = vars(self)[name] = self.table(name)
        return table

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.tables})

    def __enter__(self) -> Profile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.path.absolute(),)

    def close(self) -> None:
        """Gives up the file. Tables that have been read stay."""
        self.storage.close()

    @property
    def summary(self) -> str:
        """The text that the job printed."""
        return self.storage.text("summary")

    def table(
        self, name: str, *, rank: int | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Reads a table afresh: all of it, or only one rank's rows or some columns."""
        rows = slice(None) if rank is None else self.storage.rows_of_rank(name, rank)
        return _frame(name, self.storage.read(name, columns, rows))

    def batches(self, name: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """A table in pieces of bounded size. An empty table gives one empty piece."""
        for start in range(0, self.storage.length(name) or 1, BATCH_ROWS):
            yield _frame(name, self.storage.read(name, columns, slice(start, start + BATCH_ROWS)))

    def whatif(self, region: str, reduction: float) -> float:
        """The fraction of the traced window saved if a region took `1 - reduction` of its time."""
        return float(import_module(".whatif", __package__).predict(self, region, reduction))


def _widened(column: Column) -> Array:
    """Signed 64-bit integers, so that a user's sums and differences do not wrap around."""
    values = column.decoded()
    return values.astype(np.int64, copy=False) if values.dtype.kind in "iu" else values


def _frame(table: str, columns: dict[str, Column]) -> pd.DataFrame:
    frame = pd.DataFrame(
        {
            name: pd.Series(_widened(column), dtype=None if column.strings is None else str)
            for name, column in columns.items()
        },
        copy=False,
    )
    if table == "findings" and "ranks" in frame:
        frame["ranks"] = pd.Series([parse_ranges(text) for text in frame["ranks"]], dtype=object)
    return frame
