"""Longest paths through nodes with costs. longest_path.c has the loops."""

from __future__ import annotations

import ctypes
from functools import cache
from importlib.util import find_spec

import numpy as np

from ..errors import ProfileError
from ..storage import Array
from .arrays import size_of

LARGEST = 2**31 - 1
PROGRESS_FIELDS = 5  # of struct progress


class _Struct(ctypes.Structure):
    _fields_ = (
        ("nodes", ctypes.c_int64),
        *(
            (name, ctypes.c_void_p)
            for name in ("lane", "first_edge", "source", "position", "schedule")
        ),
    )


@cache
def _loops() -> ctypes.CDLL:
    spec = find_spec(f"{__package__}._longest_path")
    if spec is None:
        raise ProfileError(
            "this copy of the rankscope package lacks the compiled part that replays traces: "
            "install it with `pip install ./python` where there is a C compiler"
        )
    return ctypes.CDLL(spec.origin)


def _pointer(array: Array) -> ctypes.c_void_p:
    assert array.flags.c_contiguous
    return ctypes.c_void_p(array.ctypes.data)


class Graph:
    """Nodes in lanes, each following the one before it, and further edges between lanes."""

    def __init__(self, lane: Array, source: Array, target: Array) -> None:
        """`lane` and `target` are sorted. Edges that would close a cycle are dropped."""
        if len(lane) > LARGEST:
            raise ProfileError(f"a replay takes at most {LARGEST:,} events: lower --max-events")
        first_edge = np.zeros(len(lane) + 1, np.int64)
        np.cumsum(np.bincount(target, minlength=len(lane)), out=first_edge[1:])
        self._size = len(lane)
        self.position = np.empty(len(lane), np.int32)  # of each node, after all that it follows
        self._schedule = np.empty(2 * len(lane) + len(source), np.int32)
        inputs: tuple[Array, ...] = (lane.astype(np.int32), first_edge, source.astype(np.int32))
        self._arrays = (*inputs, self.position, self._schedule)
        self._struct = ctypes.byref(_Struct(len(lane), *map(_pointer, self._arrays)))
        scratch = np.empty((size_of(lane), PROGRESS_FIELDS), np.int64)
        _loops().rs_graph_sort(self._struct, _pointer(scratch))

    def accumulate(self, cost: Array) -> Array:
        """Overwrites the costs, which are by position, with the longest path to each one's end."""
        assert cost.dtype == np.float64 and len(cost) == self._size
        size = ctypes.c_int64(self._size)
        _loops().rs_graph_accumulate(size, _pointer(self._schedule), _pointer(cost))
        return cost

    def latest_before(self, value: Array) -> Array:
        """For each node, the one with the largest value of those that it follows, or -1."""
        assert value.dtype == np.float64 and len(value) == self._size
        latest = np.empty(self._size, np.int32)
        _loops().rs_graph_latest(self._struct, _pointer(value), _pointer(latest))
        return latest

    def path_to(self, node: int, latest_before: Array) -> Array:
        """The nodes of the longest path that ends with `node`, lane by lane."""
        marks = np.zeros(self._size, bool)
        _loops().rs_graph_mark_path(_pointer(latest_before), ctypes.c_int64(node), _pointer(marks))
        return np.flatnonzero(marks)
