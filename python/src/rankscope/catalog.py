"""The profiles under a directory, known by their root attributes alone.

A site has thousands, so this stays with h5py's low-level calls, and imports no pandas.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from h5py import h5a, h5f, h5fd, h5i, h5p, h5t

from .checksums import CheckedFile
from .consistency import check_world
from .errors import ProfileError
from .limited_read import read_within_limits
from .progress_bar import progress
from .storage import HDF5_ERRORS, check_regular, check_version, explain, plain

_INTEGER = np.dtype(np.int64)
_FLOAT = np.dtype(np.float64)
_TEXT = h5py.string_dtype()
_SCALAR_BYTES = 16  # the most: a reference to a string
_IN_MEMORY = {dtype: h5t.py_create(dtype) for dtype in (_INTEGER, _FLOAT, _TEXT)}


class Entry(NamedTuple):
    file: str
    date: str
    job: str
    step: str
    array_task: str  # such as 1200_7
    user: str
    program: str
    ranks: int
    wall_time: float
    core_hours: float
    mpi_share: float
    ending: str


def _attribute(root: h5f.FileID, name: bytes, dtype: np.dtype[Any]) -> Any:
    attribute = h5a.open(root, name)
    # h5py would read past the room that it is given. The size is quicker to ask than the shape.
    if not 0 < attribute.get_storage_size() <= _SCALAR_BYTES:
        raise KeyError(name)
    values = np.empty(_SCALAR_BYTES, dtype)
    attribute.read(values, _IN_MEMORY[dtype])
    return plain(values.item(0))


def _entry(path: Path, root: h5f.FileID) -> Entry:
    def text(name: bytes) -> str:
        return str(_attribute(root, name, _TEXT))

    def optional(name: bytes) -> str:
        return text(name) if h5a.exists(root, name) else ""

    known = h5a.exists(root, b"format_version") and h5a.exists(root, b"world_size")
    check_version(path, _attribute(root, b"format_version", _INTEGER) if known else None)
    ranks = _attribute(root, b"world_size", _INTEGER)
    check_world(ranks, recorded=1, complete=False)
    job = optional(b"slurm_job")
    array = job and optional(b"slurm_array_job")
    return Entry(
        file=str(path),
        date=text(b"date"),
        job=job,
        step=job and optional(b"slurm_step"),
        array_task=array and f"{array}_{optional(b'slurm_array_task')}",
        user=text(b"user"),
        program=text(b"program"),
        ranks=ranks,
        wall_time=_attribute(root, b"wall_time", _FLOAT),
        core_hours=_attribute(root, b"core_hours", _FLOAT),
        mpi_share=_attribute(root, b"mpi_share", _FLOAT),
        ending=text(b"ending"),
    )


def _read(path: Path, access: h5p.PropFAID) -> Entry:
    def read() -> Entry:
        access.set_fileobj_driver(h5fd.fileobj_driver, file)
        root = h5f.open(os.fsencode(path), h5f.ACC_RDONLY, access)
        try:
            return _entry(path, root)
        finally:
            h5i.dec_ref(root)  # close() would also search all of h5py's objects

    check_regular(path)
    try:
        with CheckedFile(path) as file:
            return read() if file.has_checksums else read_within_limits(read, file.size)
    except ProfileError:
        raise
    except HDF5_ERRORS as error:
        raise explain(path, error) from error


def _files(place: Path, warn: Callable[[object], None]) -> Iterator[Path]:
    if not place.exists():
        raise ProfileError(f"{place}: no such directory")
    if not place.is_dir():
        yield place
        return
    walk = os.walk(place, onerror=lambda why: warn(f"{why.filename}: {why.strerror} (skipped)"))
    for directory, inner, names in walk:
        inner[:] = [name for name in inner if not name.startswith(".")]
        yield from (Path(directory, name) for name in names if name.lower().endswith(".h5"))


def entries(places: Sequence[str], warn: Callable[[object], None]) -> list[Entry]:
    """Oldest first. A file that cannot be read is skipped, with a call of `warn`, unless it
    is the only place."""
    access = h5p.create(h5p.FILE_ACCESS)
    files = (path for place in places for path in _files(Path(place).expanduser(), warn))
    found = []
    for path in progress({os.path.abspath(path): path for path in files}.values(), "reading"):
        try:
            found.append(_read(path, access))
        except ProfileError as error:
            if [path] == [Path(place).expanduser() for place in places]:
                raise
            warn(f"{error} (skipped)")
    return sorted(found, key=lambda entry: (entry.date, len(entry.step), entry.step, entry.file))
