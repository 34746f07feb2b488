"""What a source shows. Its module sets `SECTION`, and has a line in MODULES of this package.

The tables that its stage wrote are attributes of a profile without being named anywhere.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from .. import overview, text
from ..listings import NOTICEABLE_SHARE, Field, Listing, listing
from ..overview import Finding
from ..sums import sum_by
from ..tables import Conversion, Tables

TIME = Field("time", "rank_time", text.seconds), "share", "slowest"
BYTES = "bytes_sent", "bytes_recv"
UNEVEN_KINDS = ("straggler", "load_imbalance", "serial_phase", "role_imbalance")  # of findings


@dataclass
class Sourced(Listing):
    """With the rows that it was made from, among which the page finds a finding's evidence."""

    source: pd.DataFrame = field(default_factory=pd.DataFrame)


class Scope:
    """What a table is asked for: `top` rows or all, of the job or of one rank. If it `is_brief`,
    nobody asked for that many rows, and those that took next to no time may be left out."""

    def __init__(
        self, profile: Tables, top: int | None, rank: int | None = None, *, is_brief: bool = False
    ) -> None:
        self.profile, self.top, self.rank, self.is_brief = profile, top, rank, is_brief
        self.ranks = self.rows("ranks", "ranks")

    def rows(self, of_job: str, by_rank: str) -> pd.DataFrame:
        """The job's table, or the rank's rows of another."""
        return self.profile.table(of_job if self.rank is None else by_rank, rank=self.rank)

    def listing(self, title: str, rows: pd.DataFrame, *fields: Field | str) -> Listing:
        """`{}` in the title stands for "of rank N"."""
        whose = "" if self.rank is None else f" of rank {self.rank}"
        table = listing(title.format(whose), rows, self.top, *fields)
        return Sourced(**vars(table), source=rows.iloc[: self.top])

    def costliest(self, title: str, rows: pd.DataFrame, *fields: Field | str) -> Listing:
        """A listing of rows with a `rank_time`, which spends no room on those that had next to
        none: a brief one leaves them out, and the page shows them on request."""
        least = NOTICEABLE_SHARE / 2 * self.ranks["wall_time"].mean()  # less reads as 0.0%
        # The reports of release 0.1.0's files stay as they were.
        is_minor = (rows["rank_time"] < least) & overview.has_activities(self.profile)
        table = self.listing(title, rows[~is_minor] if self.is_brief else rows, *fields)
        if self.is_brief and is_minor.any():
            table.omitted += int(is_minor.sum())
            table.empty = "next to no time. --all lists them."
        elif is_minor.any():
            places = (~is_minor).cumsum().to_numpy() - 1
            table.precedence = [sys.maxsize if m else n for m, n in zip(is_minor, places)]
        return table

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
    # Like one without a figure, it is then folded away, unless a finding leads to it.
    is_minor: Callable[[Tables], bool] = lambda profile: False


class Lead(NamedTuple):
    """A link from a finding to its evidence. The page drops one that leads to nothing."""

    label: str
    part: str | Part  # the anchor of a part of the page, or a part of the finding's own
    table: Table | None = None  # of that part; without one, the link goes to the figure
    rows: Mapping[str, Collection[object]] = {}  # marks those that have one of a column's values
    is_main: bool = False  # it comes before the others


class Section(NamedTuple):
    parts: Sequence[Part] = ()
    tables: Sequence[Table] = ()  # for text reports: `list_NAME` is `--show NAME`
    details: Sequence[Table] = ()  # the same, but printed only when `--show` names them
    needs: Sequence[str] = ()  # tables that older files lack
    conversions: Mapping[str, Conversion] = {}  # what is done to a table's rows as they are read
    leads: Callable[[Tables, Finding], Iterable[Lead]] = lambda profile, finding: ()
