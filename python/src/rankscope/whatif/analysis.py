"""The questions that a trace answers."""

from __future__ import annotations

import re
from difflib import get_close_matches
from functools import cached_property

import pandas as pd

from .. import overview, places
from ..errors import ProfileError
from ..paths import shown
from ..samples import short_name
from ..tables import Tables
from . import attribution, ideals, ranking, reliability
from .functions import Functions, sampled_shares
from .replay import Replay
from .targets import Targets, as_stretch, region_targets, stretch_targets
from .trace import read_trace

GROUPINGS = ("region", "stretch", "function")
RANKED_FUNCTIONS = 12  # each needs a fit and an array of its own


def _optional_table(profile: Tables, name: str, columns: list[str]) -> pd.DataFrame:
    if name in profile.tables:
        return profile.table(name, columns=columns)
    return pd.DataFrame(columns=columns)


class Analysis:
    """A trace, ready to replay. Savings are fractions of `window`, the seconds replayed.

    A region is given by its name or its path, and a stretch as "site -> site" or by its place in
    the ranking, as "#1". A sampled function can stand for either.
    """

    def __init__(self, profile: Tables, max_events: int) -> None:
        self.replay = Replay(read_trace(profile, max_events))
        self.window = self.replay.measured_time
        self._timed = _optional_table(profile, "region_totals", ["name"])["name"]
        self._points = _optional_table(profile, "progress_totals", ["name", "kind", "rate"])
        self._estimates = _optional_table(profile, "waits", attribution.ESTIMATE_COLUMNS)
        self._cpu_shortage = overview.shortage(profile)
        self.sampled_callers = places.sampled_callers(profile)
        self._sampled = sampled_shares(profile, self.replay)
        self._rankings: dict[tuple[str, int], pd.DataFrame] = {}

    @cached_property
    def _regions(self) -> Targets:
        return region_targets(self.replay)

    @cached_property
    def _stretches(self) -> Targets:
        return stretch_targets(self.replay)

    @cached_property
    def _functions(self) -> Functions | None:
        if self._sampled is None:
            return None
        return Functions(self._sampled, self.replay, self._stretches)

    @property
    def grouping(self) -> str:
        """What is ranked by default: "region", or "stretch" if the window has no regions."""
        return "region" if self._regions.members else "stretch"

    @cached_property
    def matching(self) -> reliability.Matching:
        return reliability.count_matches(self.replay)

    @cached_property
    def notes(self) -> list[str]:
        """How much of the run was used, in sentences."""
        return reliability.notes(self.replay, self.matching)

    @cached_property
    def doubts(self) -> list[str]:
        """What in this trace could make the answers wrong, in sentences."""
        doubts = [*reliability.doubts(self.replay, self.matching), self._cpu_shortage]
        return [doubt for doubt in doubts if doubt]

    def saving(self, region: str, reduction: float) -> float:
        """What is saved if a region takes `1 - reduction` of its time, on every rank."""
        if not 0 <= reduction <= 1:
            raise ProfileError(f"the reduction is {reduction}: give a fraction from 0 to 1")
        targets, labels = self._find(region)
        nodes, seconds = targets.time_in(labels)
        return self.replay.saving(nodes, reduction * seconds)

    def curve(self, region: str) -> pd.Series[float]:
        """The saving at reductions of 0, 0.1, ... 1."""
        targets, labels = self._find(region)
        return pd.Series(ranking.curve(self.replay, *targets.time_in(labels)), ranking.REDUCTIONS)

    def ranking(self, by: str | None = None, limit: int = 50) -> pd.DataFrame:
        """The regions, stretches or hottest functions, by what halving each would save.

        Columns: `name`; `description`; `share` of all ranks' time, without waiting; `critical`,
        its share of the critical path; and `saving_0`, `saving_10`, ... `saving_100`.
        """
        key = (by or self.grouping, limit)
        if key[0] not in GROUPINGS:
            raise ProfileError(f"cannot rank by {by!r}, only by {' or '.join(GROUPINGS)}")
        if key not in self._rankings and key[0] == "function":
            self._rankings[key] = self._rank_functions().head(limit)
        elif key not in self._rankings:
            targets = self._regions if key[0] == "region" else self._stretches
            self._rankings[key] = ranking.rank(self.replay, targets, limit)
        return self._rankings[key].copy()

    def _rank_functions(self) -> pd.DataFrame:
        if not (functions := self._functions):
            raise ProfileError("the profile has too few samples to rank functions")
        each = map(functions.targets, functions.names[:RANKED_FUNCTIONS])
        rows = pd.concat(ranking.rank(self.replay, targets, 1) for targets in each)
        rows = rows[rows["share"] > 0].sort_values("saving_50", ascending=False, kind="stable")
        return rows.reset_index(drop=True)

    def function_named(self, name: str) -> str | None:
        """The sampled function that a name stands for; None if it is a region or a stretch."""
        targets, _ = self._find(name)
        is_function = targets is not self._regions and targets is not self._stretches
        return next(iter(targets.members)) if is_function else None

    def critical_path(self) -> pd.DataFrame:
        """Its seconds by `rank`, `region` and the call (`function`, `site`, `caller`): `work` that
        leads up to the call, and `transfer` within it."""
        return attribution.critical_path(self.replay)

    def balance(self, region: str) -> float:
        """What is saved if the ranks that run a region share its time evenly; NaN if one does."""
        targets, labels = self._find(region)
        return ideals.balance(self.replay, targets, labels)

    def ideal_network(self) -> ideals.IdealNetwork:
        """What is saved if communication takes no time, and POP's efficiencies."""
        return ideals.ideal_network(self.replay)

    def throughput(self, saving: float) -> pd.DataFrame:
        """Each Coz throughput point's `rate`, and the `predicted` rate after such a saving.

        It assumes that the window is typical of the run, and holds the same visits afterwards.
        """
        points = self._points[self._points["kind"] == "throughput"].drop(columns="kind")
        return points.assign(predicted=points["rate"] / (1 - saving)).reset_index(drop=True)

    def waits(self) -> pd.DataFrame:
        """By call site, summed over ranks: `time` and `wait_time` in the window, and the whole
        run's `run_time` and `estimated_wait_time` (NaN where the profile has no estimate)."""
        return attribution.waits(self.replay, self._estimates)

    def _find(self, region: str) -> tuple[Targets, list[int]]:
        regions, paths = self._regions, self.replay.timeline.paths
        spellings = {shown(path): path for path in paths} | {path: path for path in paths}
        for name in (region, region.strip()):
            if name in regions.members:
                return regions, regions.members[name]
            if top := spellings.get(name):
                inside = [i for i, path in enumerate(paths) if f"{path}/".startswith(f"{top}/")]
                return regions, inside
        if re.fullmatch(r"#\d+", region.strip()):
            region = self.ranking("stretch")["name"].get(int(region.strip()[1:]) - 1, region)
        if "->" in as_stretch(region) and as_stretch(region) in self._stretches.members:
            return self._stretches, self._stretches.members[as_stretch(region)]
        is_timed = (self._timed == region).any()
        if not is_timed and self._functions and (function := self._functions.find(region)):
            return self._functions.targets(function), [0]
        raise ProfileError(self._why_unknown(region))

    def _why_unknown(self, name: str) -> str:
        if name in reliability.regions_of_other_threads(self.replay):
            return (
                f"the region {name!r} runs only on threads that the replay leaves out: time the "
                "parallel section around it on the thread that calls MPI"
            )
        if (self._timed == name).any():
            return (
                f"the region {name!r} does not run in the traced window: trace again with "
                f"RANKSCOPE_TRACE_START=region:{name} or a larger RANKSCOPE_TRACE_EVENTS"
            )
        known = list((self._regions if self._regions.members else self._stretches).members)
        known += map(short_name, self._functions.names if self._functions else ())
        folded = {each.casefold(): each for each in known}
        close = [folded[each] for each in get_close_matches(name.casefold(), folded)]
        kinds = "region or sampled function" if self._functions else "region"
        hint = f"did you mean {' or '.join(map(repr, close))}? " if close else ""
        return f"the trace has no {kinds} {name!r}: {hint}`rankscope whatif FILE` lists " + (
            "its regions" if self._regions.members else "the stretches that take their place"
        )
