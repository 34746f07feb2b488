"""Where a run's time went, in a form that compares across runs of different sizes.

Each time is the mean over all ranks, so that it is a part of the run's length.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, Union

import pandas as pd

from . import overview, places, text
from .profile import Profile, load
from .sums import EXACT, joined_quality

Source = Union[Profile, str, os.PathLike[str]]
OUTSIDE_MPI = "(outside MPI)"
OUTSIDE_REGIONS = "(outside regions)"


def opened(source: Source) -> Profile:
    return source if isinstance(source, Profile) else load(source)


def wall_quality(profile: Profile) -> str:
    doubts = {
        "incomplete": not profile.meta["complete"],
        "cpu_shortage": overview.shortage(profile),
    }
    return joined_quality(word for word, applies in doubts.items() if applies)


def unlike(runs: Sequence[Mapping[str, Any]]) -> list[str]:
    """What speaks against comparing the runs that have these `meta`; nothing if they are alike."""
    programs = dict.fromkeys(PurePosixPath(meta.get("program", "")).name for meta in runs)
    commands = dict.fromkeys(meta["command"] for meta in runs)
    if len(programs) > 1:
        return [f"The runs are of programs with different names: {_some(programs)}."]
    return [f"The runs have different commands: {_some(commands)}."] if len(commands) > 1 else []


def _some(texts: Collection[str]) -> str:
    quoted = [f'"{text.shorten(each, 120)}"' for each in texts]
    return ", ".join(quoted[:3]) + (f" and {len(quoted) - 3:,} more" if len(quoted) > 3 else "")


def _per_rank(profile: Profile, totals: pd.DataFrame, time: str = "time") -> pd.DataFrame:
    ranks = len(profile.ranks)
    return totals.assign(time=totals[time] / ranks, count=totals["count"] / ranks)


def _with_rest(rows: pd.DataFrame, name: str, times: pd.Series[float]) -> pd.DataFrame:
    rest = {"name": name, "time": times.mean(), "rank_time_max": times.max(), "quality": EXACT}
    return pd.DataFrame([*rows.to_dict("records"), rest], columns=rows.columns)


def regions(profile: Profile) -> pd.DataFrame:
    return _per_rank(profile, profile.region_totals).assign(name=lambda rows: rows["path"])


def own_times(profile: Profile) -> pd.DataFrame:
    """Regions without those inside them, so that a parent is not blamed for its child."""
    totals = profile.region_totals
    rows = _per_rank(profile, totals, "self_time").assign(name=totals["path"])
    rest = max(profile.ranks["wall_time"].mean() - rows["time"].sum(), 0)
    return _with_rest(rows, OUTSIDE_REGIONS, pd.Series([rest], dtype=float))


def _calls(profile: Profile, totals: pd.DataFrame) -> pd.DataFrame:
    return _per_rank(profile, totals[~totals["function"].isin(profile.functions_with["lifecycle"])])


def functions(profile: Profile) -> pd.DataFrame:
    rows = _calls(profile, profile.function_totals).assign(name=lambda rows: rows["function"])
    outside = profile.ranks["wall_time"] - profile.ranks["thread_mpi_time"]
    return _with_rest(rows, OUTSIDE_MPI, outside)


def code(profile: Profile) -> pd.DataFrame:
    """Sampled functions by their self time. `count` is the samples of the mean rank."""
    totals = profile.code_totals[profile.code_totals["self_time"] > 0]
    named = totals.assign(name=totals["function"], count=totals["samples"])
    return _per_rank(profile, named, "self_time").assign(rank_time_max=totals["rank_self_max"])


def activities(profile: Profile) -> pd.DataFrame:
    """The time of the mean core, so that runs with different numbers of threads compare."""
    totals, walls = profile.activity_totals, profile.ranks["wall_time"]
    slowest = totals["rank_share_max"] * walls.max()
    times = {"time": totals["share"] * walls.mean(), "rank_time_max": slowest}
    return totals.assign(name=totals["activity"], count=float("nan"), **times)


def constructs(profile: Profile) -> pd.DataFrame:
    """OpenMP's, in the columns of `sites`."""
    rows = _per_rank(profile, profile.parallel_region_totals).assign(function="parallel")
    return rows.assign(name=list(map(places.in_function, rows["site"], rows["caller"])))


def sites(profile: Profile) -> pd.DataFrame:
    rows = _calls(profile, profile.site_totals)
    return rows.assign(name=[f"{f} at {site}" for f, site in zip(rows["function"], rows["site"])])


def site_labels(profile: Profile) -> dict[str, str]:
    """For the names of `sites` that are addresses, ones that say in which function they are."""
    names, totals = places.names(profile), profile.site_totals
    return {
        f"{function} at {site}": f"{function} {'in ' if caller else ''}{names[site]}"
        for function, site, caller in totals[["function", "site", "caller"]].to_numpy()
        if names[site] != site
    }
