"""What a source shows. Its module sets `SECTION`, and has a line in MODULES of this package.

The tables that its stage wrote are attributes of a profile without being named anywhere.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from .. import text
from ..listings import Field, Listing, listing
from ..sums import sum_by
from ..tables import Conversion, Tables

TIME = Field("time", "rank_time", text.seconds), "share", "slowest"
BYTES = "bytes_sent", "bytes_recv"


class Scope:
    """What a table is asked for: `top` rows or all, of the job or of one rank."""

    def __init__(self, profile: Tables, top: int | None, rank: int | None = None) -> None:
        self.profile, self.top, self.rank = profile, top, rank
        self.ranks = self.rows("ranks", "ranks")

    def rows(self, of_job: str, by_rank: str) -> pd.DataFrame:
        """The job's table, or the rank's rows of another."""
        return self.profile.table(of_job if self.rank is None else by_rank, rank=self.rank)

    def listing(self, title: str, rows: pd.DataFrame, *fields: Field | str) -> Listing:
        """`{}` in the title stands for "of rank N"."""
        whose = "" if self.rank is None else f" of rank {self.rank}"
        return listing(title.format(whose), rows, self.top, *fields)

    def timed(self, totals: str, table: str, keys: list[str], *sums: str) -> pd.DataFrame:
        """Totals with the columns of TIME, costliest first. Times are the mean over all ranks."""
        rows = self.rows(totals, table)
        if self.rank is None:
            slowest = zip(rows["rank_time_max"], rows["max_rank"])
            rows["slowest"] = [f"{text.seconds(time)} (rank {rank})" for time, rank in slowest]
        else:
            rows = sum_by([rows], keys, ["count", "time", *BYTES, *sums])
        rows["rank_time"] = rows["time"] / len(self.ranks)
        rows["share"] = rows["time"] / self.ranks["wall_time"].sum()
        if "function" in rows:
            outside = rows["function"].isin(self.profile.functions_with["lifecycle"])
            rows["share"] = rows["share"].mask(outside)
        return rows.sort_values(["share", "time"], ascending=False)


Table = Callable[[Scope], Listing]


class Part(NamedTuple):
    """A heading of the page. `{calls}` in the title and the guide stands for "MPI" or the like."""

    title: str
    guide: str  # how to read the figure
    plot: Callable[..., go.Figure]  # `profile.plot.NAME`; AbsentError says why there is none
    tables: Sequence[Table] = ()
    notes: Callable[[Scope], Sequence[str]] = lambda scope: ()
    anchor: str = ""  # by default, the plot's name
    opens: bool = False  # it stands before the findings
    is_optional: bool = False  # without a figure, it is left out


class Section(NamedTuple):
    parts: Sequence[Part] = ()
    tables: Sequence[Table] = ()  # for text reports: `list_NAME` is `--show NAME`
    needs: Sequence[str] = ()  # tables that older files lack
    conversions: Mapping[str, Conversion] = {}  # what is done to a table's rows as they are read
