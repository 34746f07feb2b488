"""Grouping and searching, for arrays of tens of millions of items."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..storage import Array

NONE = -1  # in an array of positions


def numbered(*columns: Array) -> Array:
    """A number for each row, equal for equal rows, counting from 0 in order of appearance."""
    key = np.zeros(len(columns[0]), np.int64)
    if not len(key):
        return key
    keys = 1
    for column in columns:
        digits = column.astype(np.int64) - int(column.min())
        if (base := int(digits.max()) + 1) > 1 << 31:
            digits = pd.factorize(digits)[0]
            base = int(digits.max()) + 1
        if keys * base > 1 << 62:
            key = pd.factorize(key)[0]
            keys = int(key.max()) + 1
        key *= base
        key += digits
        keys *= base
    return pd.factorize(key)[0]


def size_of(numbers: Array) -> int:
    """How many groups there are, if `numbers` count from 0."""
    return int(numbers.max(initial=-1)) + 1


def one_of_each(numbers: Array) -> Array:
    """For each group, the position of one of its members."""
    positions = np.zeros(size_of(numbers), np.int64)
    positions[numbers] = np.arange(len(numbers))
    return positions


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]])[: len(values)])


def concatenated_ranges(starts: Array, stops: Array) -> Array:
    lengths = stops - starts
    ranges: Array = np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    return ranges


def picked(values: Array, positions: Array, missing: float = NONE) -> Array:
    """values[positions], with `missing` where a position is NONE."""
    return np.append(values, np.array(missing, values.dtype))[positions]


def latest_marked(marks: Array) -> Array:
    """For each position, the latest marked one up to it, or NONE."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), NONE))


def next_marked(marks: Array) -> Array:
    """For each position, the first marked one from it on, or the length."""
    return len(marks) - 1 - latest_marked(marks[::-1])[::-1]


def search_within(
    groups: Array, times: Array, wanted_groups: Array, wanted_times: Array, *, inclusive: bool
) -> Array:
    """How many (group, time) pairs, which are sorted, come before each wanted pair."""
    if not len(wanted_groups):
        return np.zeros(0, np.int64)
    # numpy orders complex numbers by their real part first.
    wanted = wanted_groups + 1j * wanted_times
    return np.searchsorted(groups + 1j * times, wanted, "right" if inclusive else "left")
