"""Sums over tables that may be too large to hold, and the marks of what is not exact."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

EXACT = "exact"


def joined_quality(marks: Iterable[str]) -> str:
    """The quality of a sum: all that is said against any of its terms."""
    flags = {flag for mark in set(marks) for flag in mark.split(",")}
    return ",".join(sorted(flags - {EXACT, ""})) or EXACT


def sum_by(
    pieces: Iterable[pd.DataFrame], keys: Sequence[str], values: Sequence[str]
) -> pd.DataFrame:
    """The sums of `values`, and their `quality`, for each distinct `keys`. NaN stays NaN."""
    fine = [*keys, "quality"]
    partial = pd.concat([_sums(piece, fine, values) for piece in pieces], ignore_index=True)
    marks = partial["quality"].unique()
    flags = {
        flag: partial["quality"].isin([mark for mark in marks if flag in mark.split(",")])
        for flag in joined_quality(marks).split(",")
        if flag != EXACT
    }
    totals = _sums(partial.assign(**flags), keys, [*values, *flags])
    quality = np.full(len(totals), "", dtype=object)
    for flag in flags:
        quality[totals.pop(flag) > 0] += f",{flag}"
    return totals.assign(quality=pd.Series([mark[1:] or EXACT for mark in quality], dtype=str))


def _sums(frame: pd.DataFrame, keys: Sequence[str], values: Sequence[str]) -> pd.DataFrame:
    return frame.groupby(list(keys), as_index=False, sort=False)[list(values)].sum(min_count=1)
