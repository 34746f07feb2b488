"""Rows as CSV that a spreadsheet does not run, and as JSON that any parser takes."""

from __future__ import annotations

import csv
import gzip
import json
import math
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from .errors import ProfileError
from .ranges import format_ranges
from .recognition import HDF5_MAGIC
from .text import printable

if TYPE_CHECKING:
    import pandas as pd

Row = Sequence[Any]
FORMULA_STARTS = ("=", "+", "-", "@")


def shared_mask(directory: Path) -> int:
    """The permissions that a new file must lack: as for a profile, where all may write."""
    mode = directory.stat().st_mode
    if not mode & stat.S_IWOTH:
        return 0
    return stat.S_IRWXO if mode & stat.S_ISGID else stat.S_IRWXO | stat.S_IRWXG


def make_directory(path: Path) -> None:
    path.mkdir(0o777 & ~shared_mask(path.parent), exist_ok=True)


def _is_hdf5(path: Path) -> bool:
    """Without h5py, whose import would take a fifth of the time of a site's page."""
    with path.open("rb") as file:
        places = [0, *(1 << bit for bit in range(9, path.stat().st_size.bit_length()))]
        return any(os.pread(file.fileno(), len(HDF5_MAGIC), at) == HDF5_MAGIC for at in places)


def refuse_profile(path: Path) -> None:
    if path.is_file() and _is_hdf5(path):
        raise ProfileError(f"{path} is an HDF5 file, and would be lost: choose another output")


def create(path: Path) -> None:
    """Makes ready a file to write. It never replaces a profile."""
    refuse_profile(path)
    if not path.exists():
        path.touch(0o666 & ~shared_mask(path.resolve().parent))


def open_output(path: Path) -> TextIO:
    """Such a file for text, compressed if its name says so."""
    create(path)
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "wt", 3, encoding="utf-8")
    return path.open("w", encoding="utf-8")


def rows_of(frame: pd.DataFrame) -> Iterator[Row]:
    """Plain Python values, with None for what is unknown."""
    columns = (frame[name].astype(object).where(frame[name].notna(), None) for name in frame)
    return zip(*(column.tolist() for column in columns))


def _known(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return format_ranges(value) if isinstance(value, list) else _known(value)
    cell = printable(value)
    return "'" + cell if cell.lstrip().startswith(FORMULA_STARTS) else cell


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    csv.writer(out, lineterminator="\n").writerow(map(_cell, columns))
    # Quoting all text keeps it whole where the spreadsheet's separator is a semicolon.
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_cell, row) for row in rows)


def json_object(values: Mapping[str, Any]) -> str:
    return json.dumps({name: _known(value) for name, value in values.items()})


def write_json(out: TextIO, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """An array with an object for each row, a line each."""
    out.write("[")
    for number, row in enumerate(rows):
        out.write((",\n" if number else "\n") + json_object(dict(zip(columns, row))))
    out.write("\n]\n")


WRITERS = {"csv": write_csv, "json": write_json}


def print_frame(frame: pd.DataFrame, form: str) -> None:
    WRITERS[form](sys.stdout, list(frame.columns), rows_of(frame))
