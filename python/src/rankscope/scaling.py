"""How a program scales over runs of different sizes, and which part of it does not."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from . import costs, figures, overview, paths, samples
from .errors import ProfileError
from .profile import Profile
from .sums import joined_quality

GOOD_EFFICIENCY = 0.7
NOTICEABLE_SHARE = 0.05
PARTS_DRAWN = 5
SIZE = ["threads", "ranks"]  # in the order of growth
RUN_FIGURES = ["wall_time", "mpi_share", "load_balance", "communication_efficiency"]


@dataclass(frozen=True)
class Scaling:
    """`runs` has a row for each size: a number of `ranks`, and of busy `threads` in all of them.
    `parts` has one at each size for each region and MPI function and, if all runs have them, each
    activity, OpenMP construct and sampled function. The smallest run is the measure of all.
    Repeated sizes give their median."""

    weak: bool
    runs: pd.DataFrame
    parts: pd.DataFrame
    calls: str  # what the functions are: "MPI" or the like
    doubts: Sequence[str] = ()  # why the runs may not compare

    @property
    def has_threads(self) -> bool:
        return bool((self.runs["threads"] != self.runs["ranks"]).any())

    @property
    def limits(self) -> pd.DataFrame:
        """Each part in the largest run, with the most seconds `lost` first.

        `stops_at` is the number of ranks from which on its efficiency is under 70% and its loss is
        at least 5% of the run, or -1 if it scales. `stops_at_threads` are that run's threads.
        """
        sizes = self.runs[[*SIZE, "wall_time"]].assign(step=range(len(self.runs)))
        parts = self.parts.merge(sizes, "left", on=SIZE)
        is_costly = parts["lost"] >= NOTICEABLE_SHARE * parts["wall_time"]
        bad = (parts["efficiency"] < GOOD_EFFICIENCY) & is_costly
        first_bad = parts[~bad].groupby(["kind", "name"])["step"].max() + 1
        stops = sizes[["ranks", "threads"]].reindex(first_bad.to_numpy(), fill_value=-1)
        stops = stops.set_axis(first_bad.index).set_axis(["stops_at", "stops_at_threads"], axis=1)
        largest: pd.DataFrame = self.parts[parts["step"] == len(sizes) - 1]
        largest = largest.join(stops, on=["kind", "name"])
        return largest.sort_values("lost", ascending=False, kind="stable", ignore_index=True)

    @property
    def rows(self) -> pd.DataFrame:
        """`parts`, after the wall times as rows of kind "job"."""
        time, efficiency = self.runs["wall_time"], self.runs["efficiency"]
        job = self.runs.assign(kind="job", name="wall time", time=time, ideal=time * efficiency)
        job = job.assign(lost=time - job["ideal"])
        return pd.concat([job[self.parts.columns], self.parts], ignore_index=True)

    def plot(self) -> go.Figure:
        """The efficiency of the job, and of the parts that lose most, against the size."""
        sizes, limits, mode = self.runs["threads"], self.limits, "weak" if self.weak else "strong"
        unit = "threads of all ranks" if self.has_threads else "ranks"
        line = {"color": figures.INK, "width": 3}
        figure = figures.figure(
            go.Scatter(x=sizes, y=self.runs["efficiency"], name="whole job", line=line),
            showlegend=True,
            xaxis={"title": unit, "type": "log", "tickvals": sizes},
            yaxis={"title": f"{mode} scaling efficiency", "tickformat": ".0%"},
            yaxis_rangemode="tozero",
        )
        kind = "region" if (limits["kind"] == "region").any() else "function"
        for name in limits["name"][limits["kind"] == kind].head(PARTS_DRAWN):
            rows = self.parts[(self.parts["kind"] == kind) & (self.parts["name"] == name)]
            label = figures.label(paths.shown(name), 40)
            figure.add_scatter(x=sizes, y=rows["efficiency"], name=label)
        return figure


def scale(sources: Iterable[costs.Source], *, weak: bool = False) -> Scaling:
    """Compares runs of one problem (strong scaling), or of one problem for each rank (weak)."""
    metas, runs, parts, doubts, lacking = [], [], [], [], set[str]()
    for number, source in enumerate(sources):
        profile = costs.opened(source)
        metas.append(profile.meta)
        runs.append(_run(profile))
        lacking |= set() if samples.has_samples(profile) else {"code"}
        lacking |= set() if overview.has_activities(profile) else {"activity", "construct"}
        parts += [rows.assign(run=number) for rows in _parts(profile)]
        if shortage := overview.shortage(profile):
            doubts.append(f"{profile.path} lacked CPUs, so it says little of scaling. {shortage}")
    each = pd.DataFrame(runs)
    if not all("busy_threads" in meta for meta in metas):
        each["threads"] = each["ranks"]
    table = _medians(each, weak)
    measured = pd.concat(parts, ignore_index=True).join(each[SIZE], on="run")
    measured = measured[~measured["kind"].isin(lacking)]
    # Samples sum a rank's threads. The mean thread's time is a part of the run's length.
    measured["time"] /= (measured["threads"] / measured["ranks"]).where(
        measured["kind"] == "code", 1
    )
    calls = overview.kinds_of_calls(profile)
    return Scaling(weak, table, _against_ideal(measured, weak), calls, costs.unlike(metas) + doubts)


def _run(profile: Profile) -> dict[str, float | str]:
    if not profile.meta["complete"]:
        raise ProfileError(f"{profile.path} is incomplete, so its time is not a whole run's")
    ranks = profile.meta["world_size"]
    size = {"ranks": ranks, "threads": max(profile.meta.get("busy_threads", 0), ranks)}
    figures = {name: profile.meta.get(name, np.nan) for name in RUN_FIGURES}
    return {**size, **figures, "quality": costs.wall_quality(profile)}


def _medians(runs: pd.DataFrame, weak: bool) -> pd.DataFrame:
    if runs.empty or len(runs[SIZE].drop_duplicates()) < 2:
        raise ProfileError("scaling needs profiles with two different numbers of ranks or threads")
    by_size = runs.groupby(SIZE)
    table = by_size[RUN_FIGURES].median().assign(runs=by_size.size())
    table = table.assign(quality=by_size["quality"].agg(joined_quality)).reset_index()
    growth = table["threads"] / table["threads"][0]
    table["efficiency"] = table["wall_time"][0] / table["wall_time"] / (1 if weak else growth)
    table["speedup"] = table["efficiency"] * growth
    return table[["ranks", *RUN_FIGURES, "runs", "efficiency", "speedup", "threads", "quality"]]


def _parts(profile: Profile) -> list[pd.DataFrame]:
    kinds = {"function": costs.functions(profile)}
    if len(profile.region_totals):
        kinds["region"] = costs.own_times(profile)
    if samples.has_samples(profile):
        kinds["code"] = costs.code(profile)
    if overview.has_activities(profile):
        kinds["activity"] = costs.activities(profile)
        if len(profile.parallel_region_totals):
            kinds["construct"] = costs.constructs(profile)
    return [rows[["name", "time", "quality"]].assign(kind=kind) for kind, rows in kinds.items()]


def _against_ideal(measured: pd.DataFrame, weak: bool) -> pd.DataFrame:
    keys = ["kind", "name"]
    by_run = measured.pivot(index=[*SIZE, "run"], columns=keys, values="time").fillna(0)
    times = by_run.groupby(SIZE).median()
    sizes = times.index.get_level_values("threads").to_numpy()
    ideal = np.outer(np.ones(len(sizes)) if weak else sizes[0] / sizes, times.iloc[0])
    parts = times.columns.to_frame(index=False).merge(
        times.index.to_frame(index=False), how="cross"
    )
    parts["time"] = times.to_numpy().T.ravel()
    parts["ideal"] = ideal.T.ravel()
    parts["lost"] = parts["time"] - parts["ideal"]
    parts["efficiency"] = parts["ideal"] / parts["time"].where(parts["time"] > 0)
    parts = parts.join(measured.groupby(keys)["quality"].agg(joined_quality), on=keys)
    parts["threads"] = parts.pop("threads")  # the released columns keep their places
    return parts
