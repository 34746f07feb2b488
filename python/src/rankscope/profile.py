"""A profile as pandas tables."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import counters, older, overview, text
from .ranges import parse_ranges
from .storage import Column, Storage

if TYPE_CHECKING:
    from .plots import Plots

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
        if name not in (*vars(self).get("tables", ()), *older.TABLES):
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

    def __repr__(self) -> str:
        return text.printable(f"<Profile {self.path}, {overview.one_line(self)}>")

    def _repr_html_(self) -> str:
        from .page import notebook_summary

        return notebook_summary(self)

    def close(self) -> None:
        """Gives up the file. Tables that have been read stay."""
        self.storage.close()

    @property
    def summary(self) -> str:
        """The text that the job printed."""
        return self.storage.text("summary")

    @property
    def plot(self) -> Plots:
        """The page's figures, one call each: `profile.plot.matrix()`."""
        from .plots import Plots

        return Plots(self)

    def table(
        self, name: str, *, rank: int | range | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Reads a table afresh: all of it, or only the rows of a rank or of a range of ranks."""
        if name in older.TABLES and name not in self.tables:
            return self._finished(name, older.TABLES[name](self.table, self.summary))
        if rank is None:
            return self._frame(name, self.storage.read(name, columns))
        ranks = rank if isinstance(rank, range) else range(rank, rank + 1)
        if ranks.step != 1:
            raise ValueError(f"ranks must be consecutive, not {ranks}")
        rows = self.storage.rows_of_rank(name, ranks.start, ranks.stop - 1)
        return self._frame(name, self.storage.read(name, columns, rows))

    def batch_count(self, name: str) -> int:
        return max(-(-self.storage.length(name) // BATCH_ROWS), 1)

    def batches(
        self,
        name: str,
        columns: Sequence[str] | None = None,
        where: Mapping[str, object] | None = None,
    ) -> Iterator[pd.DataFrame]:
        """A table in pieces of bounded size: at least one, which may be empty.

        `where` keeps the rows that have those values, such as `{"function": "MPI_Send"}`.
        """
        for batch in range(self.batch_count(name)):
            rows = slice(batch * BATCH_ROWS, (batch + 1) * BATCH_ROWS)
            piece = self.storage.read(name, columns, rows)
            if where:
                tested = self.storage.read(name, list(where), rows)
                keep = np.all([tested[key].equals(value) for key, value in where.items()], axis=0)
                piece = {key: Column(c.values[keep], c.strings) for key, c in piece.items()}
            yield self._frame(name, piece)

    def describe(self, name: str) -> pd.DataFrame:
        """The units and meaning of a table's columns, as the file gives them."""
        described = self.storage.describe(name)
        return pd.DataFrame(described, columns=["column", "units", "description"])

    def counters_by(self, level: str, region: str | None = None) -> pd.DataFrame:
        """Counters summed for each `core`, `numa`, `package`, `host` or `rank`."""
        return counters.counters_by(self, level, region)

    def metrics_by(self, level: str, region: str | None = None) -> pd.DataFrame:
        """Derived events at the same levels as `counters_by`, each a ratio of sums."""
        return counters.metrics_by(self, level, region)

    def whatif(self, region: str, reduction: float) -> float:
        """The fraction of the traced window saved if a region took `1 - reduction` of its time."""
        from .whatif import predict

        return predict(self, region, reduction)

    def _frame(self, table: str, columns: dict[str, Column]) -> pd.DataFrame:
        frame = pd.DataFrame(
            {name: _series(column) for name, column in columns.items()}, copy=False
        )
        return self._finished(table, frame)

    def _finished(self, table: str, frame: pd.DataFrame) -> pd.DataFrame:
        if table in ("findings", "positions") and "ranks" in frame:
            with self.storage.explained():
                ranks = [parse_ranges(each, self.meta["world_size"] - 1) for each in frame["ranks"]]
            frame["ranks"] = pd.Series(ranks, dtype=object)
        return counters.mark_unknown(frame) if table == "counters" else frame


def _series(column: Column) -> pd.Series[Any]:
    if column.strings is not None:
        return pd.Series(column.decoded(), dtype=str)
    # Signed 64-bit integers, so that a user's sums and differences do not wrap around.
    whole = column.values.dtype.kind in "iu"
    return pd.Series(column.values.astype(np.int64, copy=False) if whole else column.values)
