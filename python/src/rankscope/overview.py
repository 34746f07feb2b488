"""What opens a report: the run's facts, its headline figures, and what the reader must know."""

from __future__ import annotations

import math
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from . import text
from .ranges import format_ranges
from .sums import EXACT, joined_quality
from .tables import Tables

EFFICIENCIES = ("parallel_efficiency", "load_balance", "communication_efficiency")
# Notes that have a place of their own in a report. Any other is a caveat.
PLACED_NOTES = ("ending", "no_findings", "stacks", "unreturned_calls")
SPELLINGS = {"openmp": "OpenMP", "cpu": "CPU", "io": "I/O", "numa": "NUMA"}


def program(profile: Tables) -> str:
    return PurePosixPath(profile.meta.get("program", "")).name or profile.path.stem


def one_line(profile: Tables) -> str:
    meta = profile.meta
    return (
        f"{program(profile)}: {text.plural(meta['world_size'], 'rank')}, "
        f"{text.seconds(meta['wall_time'])}, {text.percent(meta['mpi_share'])} in MPI"
        + ("" if meta["complete"] else f", incomplete ({meta['ending']})")
    )


def title(name: str) -> str:
    words = " ".join(SPELLINGS.get(word, word) for word in name.split("_"))
    return words[:1].upper() + words[1:]


def has_activities(profile: Tables) -> bool:
    """Files of release 0.1.0 tell time in MPI from time outside it, and no more."""
    return "activity_totals" in profile.tables and not profile.activity_totals.empty


def efficiencies(profile: Tables) -> dict[str, float]:
    """POP's, by their names in `meta`; none of MPI's where the run's summary left them out."""
    is_alone = has_activities(profile) and profile.meta["world_size"] == 1
    names = [] if is_alone or profile.note("efficiency") else [*EFFICIENCIES]
    names += ["openmp_efficiency"] if "openmp_efficiency" in profile.meta else []
    return {name: profile.meta.get(name, math.nan) for name in names}


def headlines(profile: Tables) -> list[tuple[str, str, str]]:
    """Each figure's name, value and meaning."""
    meta = profile.meta
    end = "MPI_Finalize" if meta["complete"] else "its last sign of life"
    meanings = profile.describe("efficiency").set_index("column")["description"]
    if "openmp_efficiency" in meta:
        threads = profile.describe("thread_efficiency").set_index("column")["description"]
        meanings["openmp_efficiency"] = threads["efficiency"]
    shares = [("In MPI", "mpi_share", "the share of all ranks' time spent in MPI calls")]
    shares += [(title(name), name, meanings[name]) for name in efficiencies(profile)]
    wall = text.seconds(meta["wall_time"]), f"The longest rank's, from MPI_Init to {end}."
    return [("Wall time", *wall)] + [
        (name, text.percent(meta.get(key, math.nan)), f"{meaning[:1].upper()}{meaning[1:]}.")
        for name, key, meaning in shares
    ]


def facts(profile: Tables) -> dict[str, str]:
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


class Finding(NamedTuple):
    """A row of the table `findings`."""

    kind: str
    ranks: list[int]
    seconds: float
    region: str
    site: str
    function: str
    path: str
    text: str

    @property
    def title(self) -> str:
        return title(self.kind)

    @property
    def cost(self) -> str:
        return text.seconds(self.seconds)

    @property
    def paragraphs(self) -> list[str]:
        """What happened, and what to try."""
        return re.split(r"(?<=\.) (?=Try )", self.text, maxsplit=1)


def findings(profile: Tables) -> list[Finding]:
    return [Finding(*row) for row in profile.findings[list(Finding._fields)].to_numpy()]


def shortage(profile: Tables) -> str:
    """What the run's summary said of a lack of CPUs; empty if there was none."""
    return profile.note("cpu_shortage")


def kinds_of_calls(profile: Tables) -> str:
    """What the functions in `calls` are: "MPI", "UPC" or "MPI and UPC"."""
    upc = profile.functions_with["upc"]
    return "MPI" if not upc else "MPI and UPC" if profile.functions_with["mpi"] - upc else "UPC"


def some_ranks(ranks: list[int]) -> str:
    """`rank 3`, or `5 ranks (0-3,8)` with a long list cut short."""
    if len(ranks) < 2:
        return f"rank {ranks[0]}" if ranks else ""
    listed = format_ranges(ranks)
    listed = listed if len(listed) <= 40 else listed[:40].rpartition(",")[0] + ",..."
    return f"{len(ranks):,} ranks ({listed})"


def incomplete(profile: Tables) -> str:
    """What is wrong with an unfinished run's profile; empty for a whole one."""
    meta = profile.meta
    if meta["complete"]:
        return ""
    notice = f"{profile.note('ending')} The figures cover only the time until then.".lstrip()
    missing = meta["world_size"] - meta["ranks_recorded"]
    if missing:
        notice += (
            f" {text.plural(missing, 'rank')} left no record, and no figure includes "
            f"{'it' if missing == 1 else 'them'}: {text.shorten(meta['missing_ranks'], 100)}."
        )
    return notice


def caveats(profile: Tables) -> list[str]:
    """What is estimated or dropped, and what Rankscope warned of during the run."""
    notes = list(profile.notes["text"][~profile.notes["topic"].isin(PLACED_NOTES)])
    words: set[str] = set()
    for what, table in (
        ("ranks", profile.ranks),
        (f"{kinds_of_calls(profile)} functions", profile.function_totals),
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
