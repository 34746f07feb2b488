"""How many threads each rank has had."""

from __future__ import annotations

import plotly.graph_objects as go

from .. import figures, text
from ..listings import Field, Listing
from ..tables import Tables
from .section import Part, Scope, Section


def census(profile: Tables) -> go.Figure:
    rows = profile.table("census")
    return figures.figure(go.Bar(x=rows["rank"], y=rows["threads"]))


def list_census(scope: Scope) -> Listing:
    threads = Field("threads", "threads", text.count)
    return scope.listing("Threads started{}", scope.rows("census", "census"), "rank", threads)


PART = Part("Census of threads", "A bar is a rank.", census, [list_census])
SECTION = Section([PART], [list_census], needs=["census"])
