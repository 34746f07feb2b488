"""The HDF5 file as numpy arrays. docs/file-format.md describes the layout."""

from __future__ import annotations

import os
import stat
import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

from . import consistency
from .checksums import CheckedFile
from .errors import ProfileError, ProfileNotFoundError
from .limited_read import read_within_limits
from .recognition import HDF5_MAGIC, check_version, explain_by_start

SORTED_BY = ("rank", "src")
# What h5py raises for a file that is not as expected, and what our own checks do.
HDF5_ERRORS = (OSError, LookupError, RuntimeError, TypeError, ValueError, AttributeError)

Array = NDArray[Any]


class Column(NamedTuple):
    """Numbers, or for text the codes that index `strings`."""

    values: Array
    strings: Array | None = None

    def decoded(self) -> Array:
        return self.values if self.strings is None else self.strings[self.values]

    def texts(self) -> Array:
        assert self.strings is not None
        return self.strings

    def equals(self, value: object) -> Array:
        if self.strings is None:
            return np.asarray(self.values == value)
        return np.asarray((self.strings == value)[self.values])


def plain(value: Any) -> Any:
    """An attribute's value as a Python str, int, float or list."""
    if isinstance(value, (np.generic, np.ndarray)):
        value = value.tolist()
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def check_regular(path: Path) -> None:
    """Refuses what is no file before it is opened: opening a pipe could wait for ever."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        raise ProfileNotFoundError(f"{path}: no such file") from None
    except OSError as error:
        raise ProfileError(f"{path}: {error.strerror}") from None
    if stat.S_ISDIR(mode):
        raise ProfileError(
            f"{path} is a directory: name a profile in it (`rankscope jobs` lists them)"
        )
    if not stat.S_ISREG(mode):
        raise ProfileError(f"{path} is not a regular file")


def explain(path: Path, error: Exception) -> ProfileError:
    """Why HDF5 could not read a file, in a user's terms."""
    try:
        with path.open("rb") as file:
            start = file.read(len(HDF5_MAGIC))
    except OSError as denied:
        return ProfileError(f"{path}: {denied.strerror}")
    return explain_by_start(path, start, path.stat().st_size, error)


def _read_all_text(root: h5py.File, file_size: int) -> None:
    def read(name: str, item: h5py.HLObject) -> None:
        dict(item.attrs)
        if isinstance(item, h5py.Dataset) and item.dtype.kind == "O":
            consistency.check_stored(item, item.ndim, file_size)
            item[()]

    root.visititems(read)


class Storage:
    """An open profile.

    It holds a plain file, and lends that to HDF5 for each read. So it takes no lock, does not
    conflict with the caller's own h5py.File, and still reads the same run once the name is reused.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        check_regular(self.path)
        try:
            self._file = CheckedFile(self.path)
        except OSError as error:
            raise explain(self.path, error) from None
        self.close = weakref.finalize(self, self._file.close)
        self._strings: dict[str, Array] = {}
        self._lengths: dict[str, int] = {}
        if not self._file.has_checksums:
            with self.explained():
                read_within_limits(self._try_text, self._file.size)
        with self.open() as root:
            self.attributes, self.tables = self._read_root(root)

    def _read_root(self, root: h5py.File) -> tuple[dict[str, Any], dict[str, list[str]]]:
        known = "format_version" in root.attrs
        check_version(self.path, plain(root.attrs["format_version"]) if known else None)
        attributes = {name: plain(root.attrs[name]) for name in root.attrs}
        tables = {
            name: plain(group.attrs["columns"]).split(",")
            for name in root
            if "columns" in (group := root[name]).attrs
        }
        if "ranks" not in tables:
            check_version(self.path, None)
        consistency.check_attributes(attributes, len(root["ranks/rank"]))
        return attributes, tables

    def _try_text(self) -> None:
        with self.open() as root:
            self._read_root(root)
            _read_all_text(root, self._file.size)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """What HDF5 or a check of the contents raises meanwhile becomes a ProfileError."""
        try:
            yield
        except ProfileError:
            raise
        except HDF5_ERRORS as error:
            raise explain(self.path, error) from error

    @contextmanager
    def open(self) -> Iterator[h5py.File]:
        """The root group. What HDF5 raises meanwhile becomes a ProfileError."""
        if self._file.closed:
            raise ProfileError(f"{self.path} has been closed")
        with self.explained(), h5py.File(self._file, "r") as root:
            yield root

    def text(self, name: str) -> str:
        with self.open() as root:
            return str(plain(root[name][()])) if name in root else ""

    def column_names(self, table: str) -> list[str]:
        if table not in self.tables:
            raise ProfileError(f"{self.path} has no table {table!r}, only {', '.join(self.tables)}")
        return self.tables[table]

    def length(self, table: str) -> int:
        """The number of rows, on which all columns must agree."""
        names = self.column_names(table)
        if table not in self._lengths:
            with self.open() as root:
                group = root[table]
                length = len(group[names[0]])
                for name in names:
                    consistency.check_column(group[name], length, self._file.size)
                if length and (key := self.rank_column(table)):  # a read by rank would miss them
                    self._check(table, key, Column(np.array([group[key][0], group[key][-1]])))
            self._lengths[table] = length
        return self._lengths[table]

    def describe(self, table: str) -> list[tuple[str, str, str]]:
        """Each column's name, units and description."""
        names = self.column_names(table)
        with self.open() as root:
            attributes = {name: root[table][name].attrs for name in names}
            return [(n, plain(a["units"]), plain(a["description"])) for n, a in attributes.items()]

    def rank_column(self, table: str) -> str | None:
        """The column of ranks by which a table is sorted, if it has one."""
        return next((name for name in SORTED_BY if name in self.column_names(table)), None)

    def rows_of_rank(self, table: str, rank: int, last_rank: int | None = None) -> slice:
        """The rows of one rank, or up to another's, found by bisection."""
        key = self.rank_column(table)
        if key is None:
            raise ProfileError(f"the table {table!r} is for the whole job, not by rank")
        length = self.length(table)
        with self.open() as root:
            ranks = root[table][key]
            first = bisect_left(ranks, rank, 0, length)
            return slice(
                first, bisect_right(ranks, rank if last_rank is None else last_rank, first)
            )

    def read(
        self, table: str, columns: Sequence[str] | None = None, rows: slice = slice(None)
    ) -> dict[str, Column]:
        """Some rows of some columns; by default, all."""
        known = self.column_names(table)
        for name in columns or ():
            if name not in known:
                raise ProfileError(f"{table!r} has no column {name!r}, only {', '.join(known)}")
        self.length(table)
        with self.open() as root:
            read = {name: self._read(root[table][name], rows) for name in columns or known}
            for name, column in read.items():
                self._check(table, name, column)
        return read

    def _read(self, dataset: h5py.Dataset, rows: slice) -> Column:
        if "strings" not in dataset.attrs:
            return Column(dataset[rows])
        source = dataset.parent[plain(dataset.attrs["strings"])]
        if source.name not in self._strings:
            self._strings[source.name] = source.asstr("utf-8", "backslashreplace")[:]
        return Column(dataset[rows], self._strings[source.name])

    def _check(self, table: str, name: str, column: Column) -> None:
        path, values = f"/{table}/{name}", column.values
        if column.strings is not None:
            consistency.check_codes(path, values, len(column.strings), "code of a text")
        elif name == self.rank_column(table):
            consistency.check_codes(path, values, self.attributes["world_size"], "rank of the run")
            consistency.check_sorted(path, values)
        else:
            consistency.check_small(path, values)
