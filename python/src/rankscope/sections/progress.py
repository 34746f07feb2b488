"""Coz's progress points. The page has their table below the regions'."""

from __future__ import annotations

from .. import text
from ..listings import Field, Listing
from .section import Scope, Section


def list_progress(scope: Scope) -> Listing:
    rows = scope.rows("progress_totals", "progress")
    visits = Field("visits", "count", text.count), Field("a second", "rate", text.number)
    wait = Field("mean latency", "mean_latency", text.seconds)
    return scope.listing("Progress points{}", rows, Field("point", "name"), "kind", *visits, wait)


SECTION = Section(tables=[list_progress])
