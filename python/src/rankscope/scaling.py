"""How a program scales over runs of different sizes, and which part of it does not."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from . import costs, figures, overview, paths, samples
from .errors import ProfileError
from .profile import Profile
from .sums import EXACT, joined_quality

GOOD_EFFICIENCY = 0.7
NOTICEABLE_SHARE = 0.05
PARTS_DRAWN = 5
RUN_FIGURES = ["wall_time", "mpi_share", "load_balance", "communication_efficiency"]


@dataclass(frozen=True)
class Scaling:
    """`runs` has a row for each number of ranks. `parts` has one at each number for each region
    and MPI function and, if all runs have them, each activity, OpenMP construct and sampled
    function. The smallest run is the measure of all. Repeated sizes give their median."""

    weak: bool
    runs: pd.DataFrame
    parts: pd.DataFrame
    calls: str  # what the functions are: "MPI" or the like

    @property
    def limits(self) -> pd.DataFrame:
        """Each part in the largest run, with the most seconds `lost` first.

        `stops_at` is the number of ranks from which on its efficiency is under 70% and its loss is
        at least 5% of the run, or -1 if it scales.
        """
        parts, sizes = self.parts, self.runs["ranks"].tolist()
        wall = parts["ranks"].map(self.runs.set_index("ranks")["wall_time"])
        bad = (parts["efficiency"] < GOOD_EFFICIENCY) & (parts["lost"] >= NOTICEABLE_SHARE * wall)
        last_good = parts[~bad].groupby(["kind", "name"])["ranks"].max()
        stops = last_good.map(dict(zip(sizes, [*sizes[1:], -1]))).rename("stops_at")
        largest: pd.DataFrame = parts[parts["ranks"] == sizes[-1]].join(stops, on=["kind", "name"])
        return largest.sort_values("lost", ascending=False, kind="stable", ignore_index=True)

    @property
    def rows(self) -> pd.DataFrame:
        """`parts`, after the wall times as rows of kind "job"."""
        time, efficiency = self.runs["wall_time"], self.runs["efficiency"]
        job = self.runs.assign(kind="job", name="wall time", time=time, ideal=time * efficiency)
        job = job.assign(lost=time - job["ideal"], quality=EXACT)
        return pd.concat([job[self.parts.columns], self.parts], ignore_index=True)

    def plot(self) -> go.Figure:
        """The efficiency of the job, and of the parts that lose most, against the ranks."""
        sizes, limits, mode = self.runs["ranks"], self.limits, "weak" if self.weak else "strong"
        line = {"color": figures.INK, "width": 3}
        figure = figures.figure(
            go.Scatter(x=sizes, y=self.runs["efficiency"], name="whole job", line=line),
            showlegend=True,
            xaxis={"title": "ranks", "type": "log", "tickvals": sizes},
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
    runs, parts, lacking = [], [], set[str]()
    for number, source in enumerate(sources):
        profile = costs.opened(source)
        runs.append(_run(profile))
        lacking |= set() if samples.has_samples(profile) else {"code"}
        lacking |= set() if overview.has_activities(profile) else {"activity", "construct"}
        parts += [rows.assign(ranks=runs[-1]["ranks"], run=number) for rows in _parts(profile)]
    if len({run["ranks"] for run in runs}) < 2:
        raise ProfileError("scaling needs profiles with at least two different numbers of ranks")
    by_size = pd.DataFrame(runs).groupby("ranks")
    table = by_size.median().assign(runs=by_size.size()).reset_index()
    growth = table["ranks"] / table["ranks"][0]
    table["efficiency"] = table["wall_time"][0] / table["wall_time"] / (1 if weak else growth)
    table["speedup"] = table["efficiency"] * growth
    measured = pd.concat(parts, ignore_index=True)
    measured = measured[~measured["kind"].isin(lacking)]
    return Scaling(weak, table, _against_ideal(measured, weak), overview.kinds_of_calls(profile))


def _run(profile: Profile) -> dict[str, float]:
    if not profile.meta["complete"]:
        raise ProfileError(f"{profile.path} is incomplete, so its time is not a whole run's")
    figures = {name: profile.meta.get(name, np.nan) for name in RUN_FIGURES}
    return {"ranks": profile.meta["world_size"], **figures}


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
    by_run = measured.pivot(index=["ranks", "run"], columns=keys, values="time").fillna(0)
    times = by_run.groupby("ranks").median()
    sizes = times.index.to_numpy()
    ideal = np.outer(np.ones(len(sizes)) if weak else sizes[0] / sizes, times.iloc[0])
    parts = times.columns.to_frame(index=False).merge(
        times.index.to_frame(index=False), how="cross"
    )
    parts["time"] = times.to_numpy().T.ravel()
    parts["ideal"] = ideal.T.ravel()
    parts["lost"] = parts["time"] - parts["ideal"]
    parts["efficiency"] = parts["ideal"] / parts["time"].where(parts["time"] > 0)
    return parts.join(measured.groupby(keys)["quality"].agg(joined_quality), on=keys)
