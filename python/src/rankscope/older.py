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


def _positions(storage: Storage) -> pd.DataFrame:
    columns = storage.read("ranks").items()
    ranks = pd.DataFrame({name.removeprefix("current_"): each.decoded() for name, each in columns})
    places = ranks[ranks["state"] != "finalized"].groupby(PLACE, as_index=False, sort=False)
    groups = places.agg(
        ranks=("rank", format_ranges),
        peer=("peer", lambda peers: peers.iloc[0] if peers.nunique() == 1 else -4),
        time=("time", "max"),
    )
    return groups.iloc[(-places.size()["size"]).argsort(kind="stable")].reset_index(drop=True)


TABLES: dict[str, Callable[[Storage], pd.DataFrame]] = {
    "functions": _functions,
    "notes": partial(_quoted, NOTES, "topic"),
    "qualities": partial(_quoted, QUALITIES, "word"),
    "positions": _positions,
}
