"""What the counters say of each region and hot function. The page has it under "Counters"."""

from __future__ import annotations

import pandas as pd

from .. import paths, text
from ..listings import Field, Listing, listing
from .section import Scope, Section


def list_readings(scope: Scope) -> Listing:
    profile = scope.profile
    rows = profile.table("readings") if "readings" in profile.tables else pd.DataFrame()
    if len(rows):
        named = zip(rows["kind"], rows["name"])
        rows = rows.assign(
            name=[paths.shown(name) if kind == "region" else name for kind, name in named],
            misses=1000 * rows["misses_per_instruction"],
            place=rows.groupby("kind").cumcount(),
        ).sort_values("place", kind="stable")
    figures = (
        Field("IPC", "ipc", text.number),
        Field("misses/1000 instr.", "misses", text.number),
        Field("flops/thread-second", "flop_rate", text.number),
        Field("bound by", "bound_by"),
    )
    title = "Use of the processor, over the job"
    for what in ("miss", "flop"):
        if events := sorted(set(rows.get(f"{what}_event", ())) - {""}):
            title += f"; a {what} is {text.printable(' or '.join(events))}"
    return listing(title, rows, scope.top, "name", "kind", "time", *figures)


SECTION = Section(tables=[list_readings], needs=["readings"])
