"""The digest of a profile that has none: one of release 0.1.0, or one edited through HDF5.

It uses h5py's low-level interface, which is quicker.
"""

from __future__ import annotations

import io
import os
from typing import Any

import h5py
import numpy as np
from h5py import h5a, h5l, h5o, h5s, h5t

from ..checksums import CheckedFile
from ..consistency import check_column, check_stored
from ..recognition import FORMAT_VERSION
from ..storage import plain

MOST_ROWS = 1 << 16
LONGEST_TEXT = 8192

TABLES = {
    "allocation": ("host", "cores", "used_cores", "lost_cores", "memory", "used_memory"),
    "losses": ("cause", "cores"),
    "findings": ("kind", "seconds", "text"),
    "late_hosts": ("host", "late_ranks", "host_ranks", "late_time", "kind", "cause", "function"),
    "module_totals": ("module", "time"),
    "hosts": ("host", "ranks"),
}

_TEXT = h5py.string_dtype()
_KINDS = {
    h5t.INTEGER: (np.dtype(np.int64), h5t.NATIVE_INT64),
    h5t.FLOAT: (np.dtype(np.float64), h5t.NATIVE_DOUBLE),
    h5t.STRING: (_TEXT, h5t.py_create(_TEXT)),
}


def _short(value: Any) -> Any:
    value = plain(value)
    return value[:LONGEST_TEXT] if isinstance(value, str) else value


def _attribute(owner: Any, name: bytes) -> Any:
    """None unless it is one number or text."""
    if not h5a.exists(owner, name):
        return None
    attribute = h5a.open(owner, name)
    stored = attribute.get_type()
    kind = stored.get_class()
    if kind not in _KINDS or attribute.shape != ():
        return None
    is_fixed = kind == h5t.STRING and not stored.is_variable_str()
    dtype, in_memory = (attribute.dtype, None) if is_fixed else _KINDS[kind]
    value = np.empty((), dtype)
    attribute.read(value, in_memory)
    return _short(value)


def _item(group: Any, path: str) -> Any:
    """Unlike group[path], it follows no link, which could name another file."""
    for name in path.encode().strip(b"/").split(b"/"):
        if not group.links.exists(name) or group.links.get_info(name).type != h5l.TYPE_HARD:
            raise ValueError(f"{path} is missing, or is a link")
        group = h5o.open(group, name)
    return group


def _dataset(group: Any, path: str) -> h5py.Dataset:
    return h5py.Dataset(_item(group, path), readonly=True)


def _values(dataset: h5py.Dataset) -> list[Any]:
    if len(dataset) > MOST_ROWS:
        return list(dataset[:MOST_ROWS].tolist())
    values = np.empty(dataset.shape, dataset.dtype)
    dataset.id.read(h5s.ALL, h5s.ALL, values)
    return list(values.tolist())


def _table(root: Any, table: str, size: int) -> list[Any]:
    columns: list[list[Any]] = []
    group = _item(root, table)
    first = _dataset(group, TABLES[table][0])
    for name in TABLES[table] if len(first) else ():
        dataset = _dataset(group, name) if columns else first
        check_column(dataset, len(first), size)
        values = _values(dataset)
        if place := _attribute(dataset.id, b"strings"):
            strings = _dataset(root, place)
            check_stored(strings, 1, size)
            texts = [_short(each) for each in _values(strings)]
            values = [texts[code] for code in values]
        columns.append(values)
    return [TABLES[table], *zip(*columns)]


def read_with_hdf5(descriptor: int) -> dict[str, Any]:
    """Of a foreign file or a later format, it gives only the version."""
    with CheckedFile(os.dup(descriptor)) as file, h5py.File(io.BufferedReader(file), "r") as opened:
        root = h5o.open(opened.id, b"/")
        version = _attribute(root, b"format_version") if h5a.exists(root, b"world_size") else None
        if not isinstance(version, int) or version > FORMAT_VERSION:
            return {"meta": {"format_version": version}}
        names: list[bytes] = []
        h5a.iterate(root, names.append)
        meta = {plain(name): _attribute(root, name) for name in names}
        present = {name for name in TABLES if root.links.exists(name.encode())}
        wanted = present - {"hosts"} if "allocation" in present else present
        return {"meta": meta, **{name: _table(root, name, file.size) for name in wanted}}
