"""What a profile must satisfy before anything is sized by it. Each check raises ValueError."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

MOST_RANKS = 1 << 24
MOST_COMPRESSION = 1100  # deflate cannot pass 1,032 to one
SMALL_COLUMNS = ("thread", "cpu", "core", "cores")  # figures have a cell for each value
SMALL = 1 << 16

ATTRIBUTES: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(["complete", "world_size", "ranks_recorded", "host_count"], int),
    **dict.fromkeys(["wall_time", "mpi_share", "core_hours"], (int, float)),
    **dict.fromkeys(["ending", "command", "program", "user", "date", "missing_ranks"], str),
}


def check_world(size: int, recorded: int, complete: int) -> None:
    if not 1 <= recorded <= size <= MOST_RANKS or (complete and recorded != size):
        run = "a complete run" if complete else "a run"
        raise ValueError(f"it claims {recorded:,} recorded ranks in {run} of {size:,}")


def check_attributes(attributes: Mapping[str, Any], recorded: int) -> None:
    """A file that another program made, such as a simulated trace, names no release of ours. It
    may leave out what it has no use for."""
    for name, kind in ATTRIBUTES.items():
        needed = name in attributes or name == "world_size" or "version" in attributes
        if needed and not isinstance(attributes.get(name), kind):
            raise ValueError(f"its attribute {name} is missing or of the wrong type")
    if attributes.get("ranks_recorded", recorded) != recorded:
        raise ValueError(f"it has {recorded:,} ranks, not {attributes['ranks_recorded']:,}")
    check_world(attributes["world_size"], recorded, attributes.get("complete", 0))
    if not 0 <= attributes.get("wall_time", 0) < float("inf"):
        raise ValueError(f"its wall_time is {attributes['wall_time']}")


def check_stored(dataset: h5py.Dataset, dimensions: int, file_size: int) -> None:
    """HDF5 makes up the values of a dataset that is declared larger than what is stored."""
    if not isinstance(dataset, h5py.Dataset) or len(dataset.shape or ()) != dimensions:
        raise ValueError(f"{dataset.name} has the wrong shape")
    rows = max(dataset.size, *(dataset.chunks or (0,))) if dataset.size else 0
    stored = min(dataset.id.get_storage_size(), file_size)
    if dataset.external or rows * dataset.dtype.itemsize > MOST_COMPRESSION * stored:
        raise ValueError(f"{dataset.name} declares {rows:,} values, which the file does not hold")


def check_column(dataset: h5py.Dataset, length: int, file_size: int) -> None:
    check_stored(dataset, 1, file_size)
    if dataset.dtype.kind not in "iuf":
        raise ValueError(f"{dataset.name} holds no numbers")
    if len(dataset) != length:
        raise ValueError(f"{dataset.name} has {len(dataset):,} rows, not {length:,}")


def check_codes(name: str, codes: NDArray[Any], limit: int, meaning: str) -> None:
    """For values that index something: ranks, and the codes of text."""
    if len(codes) and not (codes.dtype.kind in "iu" and 0 <= codes.min() <= codes.max() < limit):
        raise ValueError(f"{name} has a value that is no {meaning}")


def check_small(name: str, values: NDArray[Any]) -> None:
    if name.rpartition("/")[2] in SMALL_COLUMNS and np.any((values < -1) | (values >= SMALL)):
        raise ValueError(f"{name} has a value that is not below {SMALL:,}, or is below -1")


def check_sorted(name: str, ranks: NDArray[Any]) -> None:
    if np.any(ranks[1:] < ranks[:-1]):
        raise ValueError(f"{name} is not sorted")
