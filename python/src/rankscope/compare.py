"""What got slower or faster between two runs."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from . import costs, overview, samples
from .profile import Profile
from .sums import joined_quality

FIGURES = {"time": "", "rank_time_max": "slowest_", "count": "count_"}
COLUMNS = ["kind", "name", "before", "after", "change", "ratio"]
COLUMNS += ["slowest_before", "slowest_after", "count_before", "count_after", "quality"]
NOISE = "within_noise"
DEVIATIONS = 2.5  # chance goes beyond it in one function of 80


def diff(before: costs.Source, after: costs.Source) -> pd.DataFrame:
    """Compares two profiles, or their files, which may have different numbers of ranks.

    The first row, of `kind` "job", is the wall time. Rows of kind "region", "function" and "site"
    follow, then "activity", OpenMP's "construct" and sampled "code" if both runs have them, each
    kind with its largest change first. `before` and `after` are the mean rank's seconds, NaN in a
    run that lacks the row. A change of "code" that chance could explain has "within_noise" in its
    `quality`, and the wall time has "cpu_shortage" there if a run lacked CPUs.
    """
    first, second = costs.opened(before), costs.opened(after)
    old_sites, new_sites = costs.sites(first), costs.sites(second)
    old_sites["name"] = old_sites["name"].map(_moved_sites(old_sites, new_sites))
    kinds = {
        "job": (_job(first), _job(second)),
        "region": (costs.regions(first), costs.regions(second)),
        "function": (costs.functions(first), costs.functions(second)),
        "site": (old_sites, new_sites),
    }
    if overview.has_activities(first) and overview.has_activities(second):
        kinds["activity"] = costs.activities(first), costs.activities(second)
        old, new = costs.constructs(first), costs.constructs(second)
        kinds["construct"] = old.assign(name=old["name"].map(_moved_sites(old, new))), new
    rows = [_compared(*sides).assign(kind=kind) for kind, sides in kinds.items()]
    if samples.has_samples(first) and samples.has_samples(second):
        rows.append(_code(first, second).assign(kind="code"))
    table = pd.concat([part for part in rows if len(part)], ignore_index=True)[COLUMNS]
    labels = costs.site_labels(first) | costs.site_labels(second)
    named = zip(table["kind"], table["name"])
    return table.assign(name=[labels.get(n, n) if kind == "site" else n for kind, n in named])


def _job(profile: Profile) -> pd.DataFrame:
    wall = profile.meta["wall_time"]
    quality = costs.wall_quality(profile)
    job = {"time": wall, "rank_time_max": wall, "count": np.nan, "quality": quality}
    return pd.DataFrame([{"name": "wall time", **job}])


def _code(first: Profile, second: Profile) -> pd.DataFrame:
    rows = _compared(costs.code(first), costs.code(second))
    doubtful = np.ones(len(rows), bool)
    # A count of n samples varies by the root of n. Work may also just have moved between ranks.
    for figure, ranks in (("", (len(first.ranks), len(second.ranks))), ("slowest_", (1, 1))):
        times = rows[[f"{figure}before", f"{figure}after"]].fillna(0).to_numpy()
        periods = rows[["before", "after"]] / rows[["count_before", "count_after"]].to_numpy()
        variance = (times * periods.fillna(0).to_numpy() / ranks).sum(axis=1)
        doubtful &= (times[:, 1] - times[:, 0]) ** 2 <= DEVIATIONS**2 * variance
    return rows.assign(quality=rows["quality"] + np.where(doubtful, f",{NOISE}", ""))


def _compared(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    rows = _side(old, "before").merge(_side(new, "after"), how="outer", on="name")
    marks = rows[["quality_before", "quality_after"]].astype(object).fillna("").to_numpy()
    rows["quality"] = [joined_quality(pair) for pair in marks]
    rows["change"] = rows["after"].fillna(0) - rows["before"].fillna(0)
    rows["ratio"] = rows["after"] / rows["before"].where(rows["before"] > 0)
    return rows.sort_values("change", key=abs, ascending=False, kind="stable")


def _side(rows: pd.DataFrame, side: str) -> pd.DataFrame:
    # One site can have several rows, for different callers.
    groups = rows.astype({"name": str}).groupby("name")
    figures = groups[["time", "count"]].sum(min_count=1)
    figures["rank_time_max"] = groups["rank_time_max"].max()
    named = figures.astype(float).rename(columns={old: new + side for old, new in FIGURES.items()})
    named[f"quality_{side}"] = groups["quality"].agg(joined_quality)
    return named.reset_index()


def _moved_sites(old: pd.DataFrame, new: pd.DataFrame) -> dict[str, str]:
    """Each old site's name in the new run.

    An edit shifts line numbers, and a new build shifts addresses. Where a function of the program
    calls an MPI function from as many sites as it did, they are taken to be the same, in order.
    """
    names = {name: name for name in old["name"]}
    now = _sites_by_caller(new)
    for key, then in _sites_by_caller(old).items():
        if len(then) == len(now.get(key, ())):
            names.update(zip(then, now[key]))
    return names


def _sites_by_caller(sites: pd.DataFrame) -> dict[tuple[str, str, str], list[str]]:
    groups = defaultdict(set)
    for function, caller, site, name in sites[["function", "caller", "site", "name"]].to_numpy():
        if place := re.fullmatch(r"(.*)(?::(\d+)|\+0x([0-9a-f]+))", site):
            position = int(place[2]) if place[2] else int(place[3], 16)
            groups[function, caller, place[1]].add((position, name))
    return {key: [name for _, name in sorted(places)] for key, places in groups.items()}


def regressions(rows: pd.DataFrame, threshold: float, *, strict: bool = False) -> pd.DataFrame:
    """The rows of a diff that grew by more than a fraction of the first run's wall time.

    Only the wall time counts unless `strict`: a cure often moves time from one row to another.
    Activities, constructs and sampled code never do.
    """
    judged = rows[rows["kind"].isin(["job", "region", "function", "site"] if strict else ["job"])]
    allowed: float = threshold * rows["before"].iloc[0]
    return judged[judged["change"] > allowed * (1 + 1e-9)]  # exactly the threshold passes
