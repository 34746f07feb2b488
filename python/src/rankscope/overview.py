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

EFFICIENCIES = ("parallel_efficiency", "load_balance", "communication_efficiency")
# Notes that have a place of their own in a report. Any other is a caveat.
PLACED_NOTES = ("ending", "no_findings", "unreturned_calls")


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


def title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def note(profile: Profile, topic: str) -> str:
    """What the job's summary judged of a topic; empty if it had nothing to say."""
    return " ".join(profile.notes["text"][profile.notes["topic"] == topic])


def headlines(profile: Profile) -> list[Headline]:
    def share(name: str) -> str:
        return text.percent(profile.meta.get(name, math.nan))

    meanings = profile.describe("efficiency").set_index("column")["description"]
    return [
        Headline(
            "Wall time",
            text.seconds(profile.meta["wall_time"]),
            "The longest rank's, from MPI_Init to "
            + ("MPI_Finalize." if profile.meta["complete"] else "its last sign of life."),
        ),
        Headline("In MPI", share("mpi_share"), "The share of all ranks' time spent in MPI calls."),
        *(
            Headline(title(name), share(name), f"{meanings[name][:1].upper()}{meanings[name][1:]}.")
            for name in EFFICIENCIES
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
            title(row["kind"]),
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
    notice = f"{note(profile, 'ending')} The figures cover only the time until then.".lstrip()
    missing = meta["world_size"] - meta["ranks_recorded"]
    if missing:
        notice += (
            f" {text.plural(missing, 'rank')} left no record, and no figure includes "
            f"{'it' if missing == 1 else 'them'}: {text.shorten(meta['missing_ranks'], 100)}."
        )
    return notice


def caveats(profile: Profile) -> list[str]:
    """What is estimated or dropped, and what Rankscope warned of during the run."""
    notes = list(profile.notes["text"][~profile.notes["topic"].isin(PLACED_NOTES)])
    words: set[str] = set()
    for what, table in (
        ("ranks", profile.ranks),
        ("MPI functions", profile.function_totals),
        ("regions", profile.region_totals),
    ):
        marks = table["quality"][table["quality"] != EXACT]
        if len(marks):
            words.update(flags := joined_quality(marks).split(","))
            reasons = ", ".join(flags)
            notes.append(
                f"The figures of {len(marks):,} of {len(table):,} {what} are not exact ({reasons})."
            )
    notes += [f"{word}: {said}" for word, said in profile.qualities.values if word in words]
    for warning in profile.warnings.head(20).to_dict("records"):
        notes.append(f"Warning on {text.plural(warning['ranks'], 'rank')}: {warning['text']}")
    return notes
