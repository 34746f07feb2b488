"""The digest of a profile that has none: one of release 0.1.0, or one edited through HDF5."""

from __future__ import annotations

from typing import Any

import h5py

from ..checksums import CheckedFile
from ..consistency import check_column, check_stored
from ..limited_read import read_within_limits
from ..recognition import check_version
from ..storage import plain

MOST_ROWS = 1 << 16
LONGEST_TEXT = 8192
SIZE_ALLOWED_FOR = 10 << 20  # a larger file gets no more time or memory

TABLES = {
    "allocation": ("host", "cores", "used_cores", "lost_cores", "memory", "used_memory"),
    "losses": ("cause", "cores"),
    "findings": ("kind", "seconds", "text"),
    "late_hosts": ("host", "late_ranks", "host_ranks", "late_time", "kind", "cause", "function"),
    "module_totals": ("module", "time"),
    "hosts": ("host", "ranks"),
}


def _item(group: h5py.Group, path: str) -> Any:
    """Unlike group[path], it follows no link, which could name another file."""
    for name in path.strip("/").split("/"):
        if not isinstance(group.get(name, getlink=True), h5py.HardLink):
            raise ValueError(f"{path} is missing, or is a link")
        group = group[name]
    return group


def _short(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, str):
        return value[:LONGEST_TEXT]
    return value if isinstance(value, (int, float)) else None


def _table(root: h5py.File, table: str, size: int) -> list[Any]:
    datasets = [_item(root, f"{table}/{name}") for name in TABLES[table]]
    columns = []
    for dataset in datasets:
        check_column(dataset, len(datasets[0]), size)
        values = dataset[:MOST_ROWS].tolist()
        if "strings" in dataset.attrs:
            strings = _item(root, plain(dataset.attrs["strings"]))
            check_stored(strings, 1, size)
            texts = [_short(each) for each in strings[:MOST_ROWS]]
            values = [texts[code] for code in values]
        columns.append(values)
    return [TABLES[table], *zip(*columns)]


def read_with_hdf5(path: str, file: CheckedFile) -> dict[str, Any]:
    def read() -> dict[str, Any]:
        with h5py.File(file, "r") as root:
            meta = {name: _short(root.attrs[name]) for name in root.attrs}
            check_version(path, meta.get("format_version") if "world_size" in meta else None)
            present = TABLES.keys() & set(root)
            wanted = present - {"hosts"} if "allocation" in present else present
            return {"meta": meta, **{name: _table(root, name, file.size) for name in wanted}}

    return read_within_limits(read, min(file.size, SIZE_ALLOWED_FOR))
