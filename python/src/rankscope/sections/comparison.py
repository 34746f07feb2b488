"""The code of a finding's ranks beside that of the others. A section's lead adds it to the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

import pandas as pd
import plotly.graph_objects as go

from .. import flame, overview, samples, text
from ..listings import NOTICEABLE_SHARE, Field, Listing
from ..overview import Finding
from ..tables import Tables
from .section import UNEVEN_KINDS, Lead, Part, Scope

BESIDE = """The CPU time of the mean rank on each side, on one scale. Each box is a function, and
hangs below its caller. Ranks that wait in MPI spend that time in the orange boxes."""
ALONE = "Each box is a function, as wide as its CPU time, and hangs below its caller."
MARKED = " The red box is the function that the finding names."


def _times(stacks: pd.DataFrame, ranks: int) -> pd.DataFrame:
    """The mean rank's seconds in each function, alone and with what it called."""
    own: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for stack, time in zip(stacks["stack"], stacks["time"] / ranks):
        names = stack.split(";")
        own[names[-1]] += time
        total.update(dict.fromkeys(names, time))
    return pd.DataFrame({"self": own, "total": total}, dtype=float).fillna(0)


def _differences(scope: Scope, sides: list[flame.View], marked: str) -> Listing:
    late, others = (_times(side.stacks, len(side.ranks)) for side in sides)
    rows = late.join(others.add_suffix("_others"), how="outer").fillna(0)
    rows = rows.assign(function=rows.index, more=rows["self"] - rows["self_others"])
    least = NOTICEABLE_SHARE * scope.profile.meta["wall_time"]
    rows = rows[(rows["more"].abs() >= least) | (rows["function"] == marked)]
    rows = rows.sort_values("more", key=abs, ascending=False, kind="stable")
    rows = rows.sort_values("function", key=lambda names: names != marked, kind="stable")
    fields = [
        Field("self, on the left", "self", text.seconds),
        Field("on the right", "self_others", text.seconds),
        Field("difference", "more", text.signed_seconds),
        Field("total, on the left", "total", text.seconds),
        Field("on the right", "total_others", text.seconds),
    ]
    return scope.listing("Where they differ, estimated from samples", rows, "function", *fields)


def _view(profile: Tables, name: str, ranks: Collection[int]) -> flame.View:
    return flame.View(name, ranks, samples.stack_times(profile, ranks))


def lead(profile: Tables, finding: Finding) -> Lead | None:
    """To the flame graph of a finding's ranks, if samples show its function or other ranks."""
    everyone = set(profile.ranks["rank"])
    ranks = everyone & set(finding.ranks) or everyone
    own = _view(profile, overview.some_ranks(sorted(ranks)), ranks)
    is_marked = any(finding.function in stack.split(";") for stack in own.stacks["stack"])
    marked = finding.function if is_marked else ""
    sides = [own]
    if others := everyone - ranks:
        name = overview.some_ranks(sorted(others))
        sides.append(_view(profile, name if len(others) == 1 else f"the other {name}", others))
    if own.stacks.empty or (len(sides) == 1 and not marked):
        return None

    def beside(profile: Tables) -> go.Figure:
        return flame.beside(profile, sides, marked)

    def list_differences(scope: Scope) -> Listing:
        return _differences(scope, sides, marked)

    is_main = finding.kind in (*UNEVEN_KINDS, "output_cost", "input_cost")
    if len(sides) == 1:
        part = Part(f"Flame graph with {samples.short_name(marked)}", ALONE + MARKED, beside)
        return Lead("The function in the flame graph", part, is_main=is_main)
    title = f"Flame graph of {own.name} beside {'the others' if len(others) > 1 else sides[1].name}"
    part = Part(title, BESIDE + (MARKED if marked else ""), beside, [list_differences])
    return Lead(title, part, is_main=is_main)
