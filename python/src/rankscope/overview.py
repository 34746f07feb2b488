"""What opens a report: the run's facts, its headline figures, and what the reader must know."""

from __future__ import annotations

import math
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from . import text
from .aggregate import BEYOND_WALL_TIME, EXACT, joined_quality
from .ranges import format_ranges

if TYPE_CHECKING:
    import pandas as pd

    from .profile import Profile

ENDINGS = {
    "running": "The job was still running when this snapshot was taken",
    "aborted": "The job was ended by MPI_Abort",
    "exited": "The job exited without calling MPI_Finalize",
    "killed": "The job was killed or crashed before it finished",
}
NOTABLE_CPU_WAIT = 0.1  # of the run, as in the job's summary
SHORTEST_JUDGED = 0.2  # seconds
MARKS = {
    "time_estimated": "only a sample of the calls was timed",
    "bytes_estimated": "MPI did not tell what arrived",
    "folded": "rows beyond a limit were summed into one",
    "throttled": "a tiny, frequent function was no longer timed",
    "dropped": "some measurements were lost",
    "unseen": "some MPI calls may have gone past Rankscope",
    "open": "the region had not ended when the record did",
}


class Headline(NamedTuple):
    name: str
    value: str
    meaning: str


class Finding(NamedTuple):
    kind: str
    cost: str
    ranks: str
    text: str


def program(profile: Profile) -> str:
    return PurePosixPath(profile.meta.get("program", "")).name or profile.path.stem


def one_line(profile: Profile) -> str:
    meta = profile.meta
    return (
        f"{program(profile)}: {text.plural(meta['world_size'], 'rank')}, "
        f"{text.seconds(meta['wall_time'])}, {text.percent(meta['mpi_share'])} in MPI"
        + ("" if meta["complete"] else f", incomplete ({meta['ending']})")
    )


def headlines(profile: Profile) -> list[Headline]:
    def share(name: str) -> str:
        return text.percent(profile.meta.get(name, math.nan))

    return [
        Headline(
            "Wall time",
            text.seconds(profile.meta["wall_time"]),
            "The longest rank's, from MPI_Init to "
            + ("MPI_Finalize." if profile.meta["complete"] else "its last sign of life."),
        ),
        Headline("In MPI", share("mpi_share"), "The share of all ranks' time spent in MPI calls."),
        Headline(
            "Parallel efficiency",
            share("parallel_efficiency"),
            "The share of the time spent computing: the product of the next two. 100% is ideal.",
        ),
        Headline(
            "Load balance",
            share("load_balance"),
            "The mean rank's computing over the busiest rank's. Low: the work is uneven.",
        ),
        Headline(
            "Communication efficiency",
            share("communication_efficiency"),
            "The busiest rank's computing over the wall time. Low: MPI holds up even that rank.",
        ),
    ]


def facts(profile: Profile) -> dict[str, str]:
    meta = profile.meta
    slurm = [f"{name[6:]} {value}" for name, value in meta.items() if name.startswith("slurm_")]
    ranks, hosts = text.plural(meta["world_size"], "rank"), text.plural(meta["host_count"], "host")
    known = {
        "Command": meta["command"],
        "Started": meta.get("date"),
        "Size": f"{ranks} on {hosts}",
        "Hosts": meta.get("hosts"),
        "Core-hours": text.number(meta.get("core_hours", math.nan)),
        "Largest rank's memory": text.size(profile.ranks["max_rss"].max()),
        "MPI library": meta.get("mpi_library"),
        "Slurm": ", ".join(slurm).replace("_", " "),
        "Settings": " ".join(f"{n}={v}" for n, v in profile.settings[["name", "value"]].values),
    }
    return {name: text.shorten(value, 400) for name, value in known.items() if value}


def findings(profile: Profile) -> list[Finding]:
    return [
        Finding(
            row["kind"].replace("_", " ").capitalize(),
            text.seconds(row["seconds"]),
            some_ranks(row["ranks"]),
            row["text"],
        )
        for row in profile.findings.to_dict("records")
    ]


def is_address(site: str) -> bool:
    """Whether a call site lacks a source line."""
    return "+0x" in site


def site_name(site: str, caller: str) -> str:
    """`file:line`; without one, the calling function says more than an address does."""
    return caller if caller and is_address(site) else site


def call_sites(profile: Profile) -> pd.DataFrame:
    """The sites within the wall time, costliest first."""
    rows = profile.site_totals
    return rows[~rows["function"].isin(BEYOND_WALL_TIME)].sort_values("time", ascending=False)


def some_ranks(ranks: list[int]) -> str:
    """`rank 3`, or `5 ranks (0-3,8)` with a long list cut short."""
    if len(ranks) < 2:
        return f"rank {ranks[0]}" if ranks else ""
    listed = format_ranges(ranks)
    listed = listed if len(listed) <= 40 else listed[:40].rpartition(",")[0] + ",..."
    return f"{len(ranks):,} ranks ({listed})"


def incomplete(profile: Profile) -> str:
    """What is wrong with an unfinished run's profile; empty for a whole one."""
    meta = profile.meta
    if meta["complete"]:
        return ""
    notice = ENDINGS.get(meta["ending"], "Not every rank finished")
    notice += ", so the figures cover only the time until then."
    missing = meta["world_size"] - meta["ranks_recorded"]
    if missing:
        notice += (
            f" {text.plural(missing, 'rank')} left no record, and no figure includes "
            f"{'it' if missing == 1 else 'them'}: {text.shorten(meta['missing_ranks'], 100)}."
        )
    return notice


def cpu_shortage(profile: Profile) -> str:
    """A sentence if ranks often had no core to run on, which passes for slow work or transfer."""
    if "threads" not in profile.tables:
        return ""
    threads = profile.table("threads", columns=["rank", "cpu_wait_time"])
    waited = threads.groupby("rank")["cpu_wait_time"].max().sum()
    walls = profile.table("ranks", columns=["wall_time"])["wall_time"]
    run = walls.sum()
    if not (walls.mean() > SHORTEST_JUDGED and waited > NOTABLE_CPU_WAIT * run):
        return ""
    return (
        f"Ranks waited for a CPU {text.percent(min(waited / run, 1))} of the time, which counts as "
        "work or as time in MPI. Run again with a free core for each thread."
    )


def caveats(profile: Profile) -> list[str]:
    """What is estimated or dropped, and what Rankscope warned of during the run."""
    notes = [shortage] if (shortage := cpu_shortage(profile)) else []
    for what, table in (
        ("ranks", profile.ranks),
        ("MPI functions", profile.function_totals),
        ("regions", profile.region_totals),
    ):
        marks = table["quality"][table["quality"] != EXACT]
        if len(marks):
            flags = joined_quality(marks).split(",")
            reasons = "; ".join(f"{f}: {MARKS[f]}" if f in MARKS else f for f in flags)
            notes.append(
                f"The figures of {len(marks):,} of {len(table):,} {what} are not exact ({reasons})."
            )
    for warning in profile.warnings.head(20).to_dict("records"):
        notes.append(f"Warning on {text.plural(warning['ranks'], 'rank')}: {warning['text']}")
    return notes
