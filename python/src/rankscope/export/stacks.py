"""Folded stacks for a flame graph: the sampled ones, or regions and MPI calls as one call tree."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TextIO

import pandas as pd

from .. import overview, paths, places, samples, text
from ..sums import EXACT, joined_quality, sum_by
from ..tables import Tables

Stack = tuple[str, ...]
Row = tuple[str, int, float, str]
CallRow = tuple[str, str, int, float, str]
REGION_COLUMNS = ["path", "count", "time", "quality"]
CALL_COLUMNS = ["region", "function", "count", "time", "quality"]
CALLERS = ["site", "caller", "callers"]


@dataclass
class Node:
    count: int = 0
    time: float = 0
    inner_count: int = 0
    inner_time: float = 0
    quality: str = EXACT
    is_call: bool = False

    @property
    def self_time(self) -> float:
        return max(self.time - self.inner_time, 0)

    def add(self, count: int, time: float, quality: str) -> None:
        self.count += count
        self.time += time
        if quality != self.quality:
            self.quality = joined_quality([quality, self.quality])


Tree = dict[Stack, Node]


def call_tree(
    regions: Iterable[Row], calls: Iterable[CallRow], wall_time: float, outside: Container[str] = ()
) -> Tree:
    """Parents come before their children; the root is `()`.

    The root takes the wall time and the functions `outside` it, or its contents if those are more.
    """
    tree: Tree = {(): Node(count=1, time=wall_time)}
    for path, count, time, quality in regions:
        _node(tree, paths.names_of(path)).add(count, time, quality)
    for path, function, count, time, quality in calls:
        node = _node(tree, (*paths.names_of(path), function))
        node.add(count, time, quality)
        node.is_call = True
        tree[()].time += time if function in outside else 0
    for stack, node in reversed(tree.items()):
        # Sampled calls can seem to outlast their region, and a folded parent has no row of its own.
        node.time = max(node.time, node.inner_time)
        if stack:
            tree[stack[:-1]].inner_count += node.count
            tree[stack[:-1]].inner_time += node.time
    return tree


def _node(tree: Tree, stack: Stack) -> Node:
    if stack not in tree:
        _node(tree, stack[:-1])
        tree[stack] = Node()
    return tree[stack]


def rows_by_thread(
    profile: Tables, rank: int | None, *, with_callers: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Regions and calls, summed over sites and ranks."""

    def summed(table: str, keys: list[str]) -> pd.DataFrame:
        pieces = profile.scan(table, [*keys, "count", "time", "quality"], rank=rank)
        return sum_by(pieces, keys, ["count", "time"])

    keys = ["thread", "region", "function", *(CALLERS if with_callers else ())]
    return summed("regions", ["thread", "path"]), summed("calls", keys)


def plain_rows(regions: pd.DataFrame, calls: pd.DataFrame) -> tuple[list[Row], list[CallRow]]:
    return regions[REGION_COLUMNS].to_numpy().tolist(), calls[CALL_COLUMNS].to_numpy().tolist()


def _under_callers(calls: pd.DataFrame) -> pd.DataFrame:
    """Puts the callers that were recorded between a call's region and its function."""
    regions = []
    for region, site, caller, callers in calls[["region", *CALLERS]].to_numpy():
        frames = [places.in_function(site, caller), *places.frames(callers)] if callers else []
        names = (paths.escaped(frame) for frame in reversed(frames))
        regions.append("/".join(filter(None, [region, *names])))
    return calls.assign(region=regions)


def write_folded(profile: Tables, rank: int | None, out: TextIO) -> None:
    """A line for each stack, with its own microseconds summed over ranks."""
    with_callers = bool((profile.site_totals["callers"] != "").any())
    regions, calls = rows_by_thread(profile, rank, with_callers=with_callers)
    calls = _under_callers(calls) if with_callers else calls
    wall_time = profile.table("ranks", rank=rank, columns=["wall_time"])["wall_time"].sum()
    program = overview.program(profile) + ("" if profile.meta["complete"] else " (incomplete)")
    outside = profile.functions_with["lifecycle"]
    for main in (True, False):
        own = plain_rows(*(rows[(rows["thread"] == 0) == main] for rows in (regions, calls)))
        tree = call_tree(*own, wall_time if main else 0, outside)
        lines: dict[Stack, str] = {(): _frame(program) + ("" if main else ";(other threads)")}
        for stack, node in tree.items():
            if stack:
                mark = "" if node.quality == EXACT else f" ({node.quality})"
                lines[stack] = f"{lines[stack[:-1]]};{_frame(stack[-1] + mark)}"
            if microseconds := round(node.self_time * 1e6):
                out.write(f"{lines[stack]} {microseconds}\n")


def write_sampled(profile: Tables, rank: int | None, out: TextIO) -> None:
    """A line for each sampled stack, with its microseconds of CPU summed over ranks and threads."""
    rows = samples.stack_times(profile, None if rank is None else [rank])
    frame = cache(_frame)
    for stack, time in sorted(zip(rows["stack"], rows["time"])):
        if microseconds := round(time * 1e6):
            out.write(f"{';'.join(map(frame, stack.split(';')))} {microseconds}\n")


def write_activities(profile: Tables, rank: int | None, out: TextIO) -> None:
    """A line for each activity of each thread number, with its microseconds summed over ranks."""
    pieces = profile.scan("activities", ["thread", "activity", "time", "quality"], rank=rank)
    rows = sum_by(pieces, ["thread", "activity"], ["time"])
    for thread, activity, time, quality in rows.sort_values("thread", kind="stable").to_numpy():
        mark = "" if quality == EXACT else f" ({quality})"
        names = overview.program(profile), f"thread {thread}", activity + mark
        if microseconds := round(time * 1e6):
            out.write(f"{';'.join(map(_frame, names))} {microseconds}\n")


def _frame(name: str) -> str:
    """Flame graph tools split at semicolons, and take `#` first or a number last for their own."""
    frame = text.printable(name).replace(";", "\\x3b")
    head, space, last = frame.rpartition(" ")
    frame = f"{head}_{last}" if space and last.replace(".", "").isdecimal() else frame
    return "\\x23" + frame[1:] if frame.startswith("#") else frame
