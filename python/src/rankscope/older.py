"""The tables that files of release 0.1.0 lack, made from what those files do hold.

Nothing else in the package knows that a file may be older. A table that is added to the format
belongs here only if an old file has its contents in another form.
"""

from __future__ import annotations

import re
from collections.abc import Callable

import pandas as pd

from .ranges import format_ranges

Read = Callable[[str], pd.DataFrame]

# Where the summary of such a file has each text.
NOTES = {
    "ending": r"(?:Snapshot|Incomplete): [^:]*?\.(?= Where the ranks)",
    "no_findings": r"(?<=Findings: none, )(?:though .*? call sites|but .*? to judge)",
    "cpu_shortage": r"Ranks waited for a CPU .*? as waiting\.",
    "unreturned_calls": r"Calls that had not returned .*?\.",
}
QUALITIES = {
    "time_estimated": r"Polling loops are timed .*? every call\.",
    "bytes_estimated": r"Where MPI did not tell .*?\.",
    "throttled": r"Timing of tiny, .*? to the end\.",
    "dropped": r"A rank's record .*? Raise RANKSCOPE_MEMORY\.",
    "folded": r"Rows named \(other\) .*?\.",
}


def _quoted(summary: str, patterns: dict[str, str], key: str) -> pd.DataFrame:
    flowed = " ".join(summary.split())
    found = {name: re.search(pattern, flowed) for name, pattern in patterns.items()}
    return pd.DataFrame([(name, at[0]) for name, at in found.items() if at], columns=[key, "text"])


def _positions(ranks: pd.DataFrame) -> pd.DataFrame:
    ranks = ranks[ranks["state"] != "finalized"].rename(columns=lambda c: c.split("current_")[-1])
    groups = ranks.groupby(["state", "call", "site", "region"], as_index=False, sort=False).agg(
        ranks=("rank", format_ranges),
        peer=("peer", lambda peers: peers.iloc[0] if peers.nunique() == 1 else -4),
        time=("time", "max"),
        size=("rank", "size"),
    )
    return groups.sort_values("size", ascending=False, kind="stable").drop(columns="size")


# Each takes a reader of the file's tables, and its summary.
TABLES: dict[str, Callable[[Read, str], pd.DataFrame]] = {
    "notes": lambda read, summary: _quoted(summary, NOTES, "topic"),
    "qualities": lambda read, summary: _quoted(summary, QUALITIES, "word"),
    "positions": lambda read, summary: _positions(read("ranks")).reset_index(drop=True),
}
