"""Reads only the beginning of each window, so that a large trace takes bounded time and memory."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..progress_bar import progress
from ..storage import Column, Storage

Columns = dict[str, Column]
CLOSED_BY = "excerpt"


def _joined(parts: list[Columns]) -> Columns:
    return {
        name: Column(np.concatenate([part[name].values for part in parts]), column.strings)
        for name, column in parts[0].items()
    }


def read_excerpt(
    storage: Storage, windows: pd.DataFrame, events_per_rank: int
) -> tuple[Columns, Columns]:
    """The columns of trace_events and trace_transfers. It shortens `windows` to match."""
    event_bounds = [*windows["first_event"], storage.length("trace_events")]
    transfer_bounds = [*windows["first_transfer"], storage.length("trace_transfers")]
    ends, endings = windows["end"].tolist(), windows["closed_by"].tolist()
    event_parts, transfer_parts, kept = [], [], 0
    for each in progress(range(len(windows)), "reading"):
        first = event_bounds[each]
        stop = min(event_bounds[each + 1], first + events_per_rank)
        events = storage.read("trace_events", rows=slice(first, stop))
        if stop < event_bounds[each + 1]:
            following = storage.read("trace_events", ["thread", "start"], slice(stop, stop + 1))
            if following["thread"].values[0] == events["thread"].values[0]:
                ends[each], endings[each] = following["start"].values[0], CLOSED_BY

        rows = slice(*transfer_bounds[each : each + 2])
        event = storage.read("trace_transfers", ["event"], rows)["event"].values
        rows = slice(rows.start, rows.start + int(np.searchsorted(event, stop)))
        transfers = storage.read("trace_transfers", rows=rows)
        transfers["event"].values[:] += kept - first
        kept += stop - first
        event_parts.append(events)
        transfer_parts.append(transfers)
    windows["end"], windows["closed_by"] = ends, endings
    return _joined(event_parts), _joined(transfer_parts)
