"""The tables that a report can show, for the job or for one rank."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from . import overview, paths, text
from .aggregate import BEYOND_WALL_TIME, scan, sum_by
from .listings import NOTICEABLE_SHARE, Field, Listing, index, listing

if TYPE_CHECKING:
    from .profile import Profile

COUNT = Field("calls", "count", text.count)
TIME = [
    Field("time", "rank_time", text.seconds),
    Field("of run", "share", text.percent),
    Field("slowest rank", "slowest", str),
]
BYTES = [Field("sent", "bytes_sent", text.size), Field("received", "bytes_recv", text.size)]
SUMMED = ["count", "time", "bytes_sent", "bytes_recv"]


class Sections:
    """Each public method gives a table, cut to `top` rows. Times are the mean over all ranks."""

    def __init__(self, profile: Profile, top: int | None, rank: int | None = None) -> None:
        self._profile, self._top, self._rank = profile, top, rank
        self._ranks = profile.ranks if rank is None else self._own("ranks")

    def _own(self, table: str) -> pd.DataFrame:
        return self._profile.table(table, rank=self._rank)

    def _listing(self, title: str, rows: pd.DataFrame, fields: Sequence[Field]) -> Listing:
        scope = "" if self._rank is None else f" of rank {self._rank}"
        return listing(title.format(scope), rows, fields, self._top)

    def _timed(self, totals: str, table: str, keys: list[str], sums: list[str]) -> pd.DataFrame:
        """A table of the job's totals, or the like for one rank, with the costliest row first."""
        if self._rank is None:
            rows = self._profile.table(totals)
            slowest = zip(rows["rank_time_max"], rows["max_rank"])
            rows["slowest"] = [f"{text.seconds(time)} (rank {rank})" for time, rank in slowest]
        else:
            rows = sum_by([self._own(table)], keys, sums)
        rows["rank_time"] = rows["time"] / len(self._ranks)
        rows["share"] = rows["time"] / self._ranks["wall_time"].sum()
        if "function" in rows:
            rows["share"] = rows["share"].mask(rows["function"].isin(BEYOND_WALL_TIME))
        return rows.sort_values(["share", "time"], ascending=False)

    def functions(self) -> Listing:
        rows = self._timed("function_totals", "calls", ["function"], SUMMED)
        fields = [Field("function", "function"), COUNT, *TIME, *BYTES]
        return self._listing("MPI functions{}", rows, fields)

    def sites(self) -> Listing:
        rows = self._timed(
            "site_totals", "calls", ["function", "site", "caller", "callers"], SUMMED
        )
        rows["caller"] = [
            text.shorten(caller, 50) + (callers and f" < {callers}")
            for caller, callers in zip(rows["caller"], rows["callers"])
        ]
        place = [Field("function", "function"), Field("site", "site"), Field("in", "caller")]
        return self._listing("Call sites{}", rows, [*place, COUNT, *TIME, *BYTES])

    def regions(self) -> Listing:
        sums = [*SUMMED, "self_time", "mpi_time"]
        rows = self._timed("region_totals", "regions", ["path", "name"], sums).set_index("path")
        order = paths.tree_order(dict(zip(rows.index, rows["time"])), self._top)
        rows = rows.loc[[*order, *rows.index.difference(order)]]
        indents = ["  " * min(path.count("/"), 20) for path in rows.index]
        rows["name"] = [indent + name for indent, name in zip(indents, rows["name"])]
        rows["self_time"] /= len(self._ranks)
        rows["mpi_share"] = rows["mpi_time"] / rows["time"]
        if self._rank is None:
            balance = self._profile.efficiency.set_index("region")["load_balance"]
            rows["balance"] = balance.reindex(rows.index)
        fields = [
            Field("region", "name"),
            Field("entries", "count", text.count),
            *TIME,
            Field("self", "self_time", text.seconds),
            Field("in MPI", "mpi_share", text.percent),
            Field("load balance", "balance", text.percent),
        ]
        tree = self._listing("Regions{}", rows, fields)
        tree.precedence = [int(n) - 1 for n in rows["time"].rank(method="first", ascending=False)]
        return tree

    def waits(self) -> Listing:
        keys = ["function", "site", "late_rank", "late_region", "late_site"]
        pieces = scan(self._profile, "waits", [*keys, "wait_time", "quality"], rank=self._rank)
        rows = sum_by(pieces, keys, ["wait_time"]).sort_values("wait_time", ascending=False)
        rows = rows[rows["wait_time"] > 0]
        sites = rows.groupby(keys[:2], sort=False)["wait_time"].transform("sum")
        rows = rows.assign(waited=sites / len(self._ranks), blame=rows["wait_time"] / sites)
        rows = rows.drop_duplicates(keys[:2]).drop(columns="quality")
        if self._top is not None:
            rows = rows[rows["waited"] >= NOTICEABLE_SHARE * self._ranks["wall_time"].mean()]
        blamed = zip(rows["late_rank"], rows["blame"])
        rows["late"] = [f"rank {r} ({part:.0%})" if r >= 0 else "-" for r, part in blamed]
        callers = dict(self._profile.site_totals[["site", "caller"]].to_numpy())
        for column in ("site", "late_site"):
            rows[column] = [overview.site_name(s, callers.get(s, "")) for s in rows[column]]
        rows["from"] = [
            paths.shown(region, f"the code before the call at {site}" if site else "")
            for region, site in zip(rows["late_region"], rows["late_site"])
        ]
        fields = [
            Field("function", "function"),
            Field("site", "site"),
            Field("mean rank waited", "waited", text.seconds),
            Field("mostly for", "late"),
            Field("which was held up in", "from"),
        ]
        rows = rows.sort_values("waited", ascending=False)
        waits = self._listing("Waiting{} (estimated)", rows, fields)
        waits.empty = "next to none" if self._ranks["wait_time"].notna().any() else "unavailable"
        return waits

    def ranks(self) -> Listing:
        fields = [
            Field("rank", "rank", index),
            Field("host", "host"),
            Field("CPUs", "cpuset"),
            Field("state", "state"),
            Field("wall time", "wall_time", text.seconds),
            Field("in MPI", "mpi_time", text.seconds),
            Field("waiting (est.)", "wait_time", text.seconds),
            *BYTES,
            Field("memory", "max_rss", text.size),
        ]
        return self._listing("Ranks" if self._rank is None else "Rank", self._ranks, fields)

    def positions(self) -> Listing:
        """Where the ranks of an unfinished run were, those in the same place together."""
        rows = self._profile.table("positions")
        if self._rank is not None:
            rows = rows.loc[[self._rank in ranks for ranks in rows["ranks"]]]
        rows["who"] = rows["ranks"].map(overview.some_ranks)
        rows["call"] = rows["call"].replace("", "(outside MPI)")
        rows["region"] = rows["region"].map(paths.shown)
        fields = [
            Field("who", "who"),
            Field("state", "state"),
            Field("in call", "call"),
            Field("with rank", "peer", index),
            Field("for", "time", text.seconds),
            Field("site", "site"),
            Field("region", "region"),
        ]
        return self._listing("Unfinished ranks", rows, fields)

    def pairs(self) -> Listing:
        pieces = scan(self._profile, "pairs", rank=self._rank)
        total = self._profile.storage.length("pairs")
        if self._top is not None and self._rank is None:
            pieces = (piece.nlargest(self._top, "bytes") for piece in pieces)
        rows = pd.concat(pieces).sort_values("bytes", ascending=False, kind="stable")
        fields = [
            Field("from", "src", index),
            Field("to", "dst", index),
            Field("kind", "kind"),
            Field("messages", "messages", text.count),
            Field("bytes", "bytes", text.size),
        ]
        pairs = self._listing("Pairs{}", rows, fields)
        pairs.omitted = total - len(pairs.rows) if self._rank is None else pairs.omitted
        return pairs

    def sizes(self) -> Listing:
        rows = self._profile.size_totals if self._rank is None else self._own("sizes")
        limits = zip(rows["min_bytes"], rows["max_bytes"])
        rows = rows.assign(size=[text.size_range(*pair) for pair in limits])
        fields = [
            Field("function", "function"),
            Field("direction", "direction"),
            Field("size", "size", str),
            Field("messages", "messages", text.count),
        ]
        return self._listing(
            "Message sizes{}", rows.sort_values("messages", ascending=False), fields
        )

    def counters(self) -> Listing:
        if self._rank is None:
            rows = self._profile.table("counter_totals")
        else:
            tables = [self._own(name).astype({"value": float}) for name in ("counters", "metrics")]
            rows = pd.concat(tables).sort_values(["thread", "region"], kind="stable")
        rows["region"] = [paths.shown(path, "(whole run)") for path in rows["region"]]
        fields = [
            Field("thread", "thread", index),
            Field("core", "core", index),
            Field("region", "region"),
            Field("event", "event"),
            Field("value", "value", text.number),
            Field("outside MPI", "value_outside_mpi", text.number),
        ]
        empty = [name for name in ["value_outside_mpi"] if name in rows and rows[name].isna().all()]
        return self._listing("Counters{}", rows.drop(columns=empty), fields)

    def progress(self) -> Listing:
        rows = self._profile.progress_totals if self._rank is None else self._own("progress")
        fields = [
            Field("point", "name"),
            Field("kind", "kind"),
            Field("visits", "count", text.count),
            Field("a second", "rate", text.number),
            Field("mean latency", "mean_latency", text.seconds),
        ]
        return self._listing("Progress points{}", rows, fields)


SECTIONS: dict[str, Callable[[Sections], Listing]] = {
    "ranks": Sections.ranks,
    "positions": Sections.positions,
    "functions": Sections.functions,
    "sites": Sections.sites,
    "regions": Sections.regions,
    "waits": Sections.waits,
    "pairs": Sections.pairs,
    "sizes": Sections.sizes,
    "counters": Sections.counters,
    "progress": Sections.progress,
}
