"""What reports share about the sampled code: the tables `code` and `stacks`, and their totals."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import accumulate

import pandas as pd

from .errors import AbsentError
from .sums import EXACT, sum_by
from .tables import Tables

SAMPLED, FEW = "sampled", "few_samples"
FEW_SAMPLES = 20  # as for the word in the file


def has_samples(profile: Tables) -> bool:
    """Whether there are enough to say which functions took the time."""
    if "code_totals" not in profile.tables:
        return False
    return bool(profile.code_totals["samples"].sum() >= FEW_SAMPLES)


def require(profile: Tables, *, enough: bool = True) -> None:
    """Raises AbsentError, with the reason, if there are too few samples or none."""
    if "stacks" not in profile.tables:
        raise AbsentError(f"{profile.path} is from a release that sampled no stacks.")
    if not (has_samples(profile) if enough else profile.storage.length("stacks")):
        raise AbsentError(profile.note("stacks") or "No stacks were sampled: see RANKSCOPE_STACKS.")


def stack_times(
    profile: Tables, ranks: Collection[int] | None = None, keys: Collection[str] = ()
) -> pd.DataFrame:
    """`time` and `samples` by `stack` and any other keys, of some ranks or all; longest first."""
    by = [*keys, "stack"]
    columns = ["rank", *by, "time", "samples", "quality"]
    only = next(iter(ranks)) if ranks is not None and len(ranks) == 1 else None
    pieces = profile.scan("stacks", columns, rank=only)
    if ranks is not None:
        pieces = (piece[piece["rank"].isin(ranks)] for piece in pieces)
    rows = sum_by(pieces, by, ["time", "samples"])
    return judged(rows).sort_values("time", ascending=False, kind="stable", ignore_index=True)


def cpu_time(profile: Tables, ranks: Collection[int] | None = None) -> float:
    """What shares are of: all CPU time of the sampled threads, also what no sample covers."""
    sums = profile.sampling.groupby("rank")[["time", "cpu_time"]].sum().max(axis=1)
    return float((sums if ranks is None else sums[sums.index.isin(ranks)]).sum())


def without(quality: str, *words: str) -> str:
    return ",".join(each for each in quality.split(",") if each not in words) or EXACT


def judged(sums: pd.DataFrame) -> pd.DataFrame:
    """A sum of rows that each have few samples need not have few."""
    marks = zip(sums["quality"], sums["samples"] >= FEW_SAMPLES)
    return sums.assign(quality=[without(mark, FEW) if many else mark for mark, many in marks])


def modules(profile: Tables) -> dict[str, str]:
    """The library of each name in a stack. Of functions that share a name, the hottest's."""
    totals = profile.code_totals[::-1]
    calls = {name: word.upper() for word in ("mpi", "upc") for name in profile.functions_with[word]}
    return {**dict(zip(totals["function"], totals["module"])), **calls, "(MPI)": "MPI"}


def innermost(stack: str, width: int = 100) -> str:
    """A stack's end, as "inner < outer < ...", in about this many letters."""
    names = [short_name(name) for name in reversed(stack.split(";"))]
    fitting = max(sum(end <= width for end in accumulate(len(name) + 3 for name in names)), 1)
    return " < ".join([*names[:fitting], "..."][: len(names)])


def short_name(name: str) -> str:
    """With its class, but without namespaces and template arguments."""
    shorter, name = None, name.replace("<locals>.", "")
    while shorter != name:
        shorter, name = name, re.sub(r"(?<=\w)(?<!operator)<[^<>]*>", "", name)
    return re.sub(r"^((\w+|\(anonymous namespace\))::)+(?=\w+::)", "", name)
