"""The tables that files of release 0.1.0 lack, made from what those files do hold.

Nothing else in the package knows that a file may be older. A table that is added to the format
belongs here only if an old file has its contents in another form.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

import pandas as pd

from .ranges import format_ranges
from .storage import Storage

PLACE = ["state", "call", "site", "region"]

# Where the summary of such a file has each text.
NOTES = {
    "ending": r"(?:Snapshot|Incomplete): [^:]*?\.(?= Where the ranks)",
    "no_findings": r"(?<=Findings: none, )(?:though .*? call sites|but .*? to judge)",
    "unreturned_calls": r"Calls that had not returned .*?\.",
}
QUALITIES = {
    "time_estimated": r"Polling loops are timed .*? every call\.",
    "bytes_estimated": r"Where MPI did not tell .*?\.",
    "throttled": r"Timing of tiny, .*? to the end\.",
    "dropped": r"A rank's record .*? Raise RANKSCOPE_MEMORY\.",
    "folded": r"Rows named \(other\) .*?\.",
}
SHORTAGE = (
    "Ranks waited for a CPU {:.1%} of the time, which counts as work or as time in MPI. Run again "
    "with a free core for each thread."
)
# The efficiencies' descriptions, which made sense only in a row.
REWORDED = {
    "the product of the two": "load balance times communication efficiency. 100% is ideal",
    "that maximum over the longest time": "the busiest rank's time outside MPI over the wall time",
}
# What the names of that release's functions mean, as far as this package asks.
TRAITS = {
    "mpi": ".*",  # that release counted UPC's time as MPI's
    "poll": "MPI_(Test|Test(all|any|some)|Im?probe|Request_get_status.*|Parrived|Win_test)",
    "from_all": "MPI_I?(Barrier|Allreduce|Allgather|Alltoall|Reduce_scatter_block)",
    "from_root": "MPI_I?(Bcast|Scatterv?)",
    "to_root": "MPI_I?(Reduce|Gatherv?)",
    "barrier": "MPI_I?Barrier",
    "buffered": "MPI_I?Bsend",
    "orders_access": "MPI_Win_(lock|unlock|flush|start|complete|post|wait).*",
}
ACTIVITIES = {"io": "MPI_File_.*", "mpi": "MPI_.*", "upc": "upc.*"}
CATEGORIES = {"lifecycle": "MPI_(Session_)?(Init|Init_thread|Finalize)", "other": ".*"}


def _functions(storage: Storage) -> pd.DataFrame:
    def words(patterns: dict[str, str], name: str) -> list[str]:
        return [word for word, pattern in patterns.items() if re.fullmatch(pattern, name, re.I)]

    tables = {"function_totals", "trace_events"} & set(storage.tables)
    columns = (storage.read(table, ["function"], slice(0))["function"] for table in tables)
    rows = [
        [name, *(words(kinds, name)[0] for kinds in (ACTIVITIES, CATEGORIES)), words(TRAITS, name)]
        for name in sorted({name for column in columns for name in column.texts()})
        if words(ACTIVITIES, name)
    ]
    frame = pd.DataFrame(rows, columns=["function", "activity", "category", "traits"])
    return frame.assign(traits=frame["traits"].map(",".join))


def _quoted(patterns: dict[str, str], key: str, storage: Storage) -> pd.DataFrame:
    summary = " ".join(storage.text("summary").split())
    found = {name: re.search(pattern, summary) for name, pattern in patterns.items()}
    return pd.DataFrame([(name, at[0]) for name, at in found.items() if at], columns=[key, "text"])


def _read(storage: Storage, table: str, *columns: str) -> pd.DataFrame:
    return pd.DataFrame({name: c.decoded() for name, c in storage.read(table, columns).items()})


def _notes(storage: Storage) -> pd.DataFrame:
    notes = _quoted(NOTES, "topic", storage)
    if "threads" in storage.tables:  # not every such summary tells of a shortage
        walls = _read(storage, "ranks", "wall_time")["wall_time"]
        waits = _read(storage, "threads", "rank", "cpu_wait_time").groupby("rank")["cpu_wait_time"]
        if walls.mean() > 0.2 and (share := waits.max().sum() / walls.sum()) > 0.1:
            notes.loc[len(notes)] = ["cpu_shortage", SHORTAGE.format(min(share, 1))]
    return notes


def _positions(storage: Storage) -> pd.DataFrame:
    ranks = _read(storage, "ranks").rename(columns=lambda name: name.removeprefix("current_"))
    places = ranks[ranks["state"] != "finalized"].groupby(PLACE, as_index=False, sort=False)
    groups = places.agg(
        ranks=("rank", format_ranges),
        peer=("peer", lambda peers: peers.iloc[0] if peers.nunique() == 1 else -4),
        time=("time", "max"),
    )
    groups = groups.astype({"peer": int})
    return groups.iloc[(-places.size()["size"]).argsort(kind="stable")].reset_index(drop=True)


TABLES: dict[str, Callable[[Storage], pd.DataFrame]] = {
    "functions": _functions,
    "notes": _notes,
    "qualities": partial(_quoted, QUALITIES, "word"),
    "positions": _positions,
}

# Text columns that such a file's tables lack.
COLUMNS = {"findings": ["function", "path"]}


def completed(table: str, frame: pd.DataFrame) -> pd.DataFrame:
    """All of a table's columns, of which those that the file lacks are empty."""
    lacking = [name for name in COLUMNS.get(table, ()) if name not in frame]
    empty = {name: pd.Series("", frame.index, dtype=str) for name in lacking}
    return frame.assign(**empty) if empty else frame
