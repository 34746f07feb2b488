"""The trace in the Trace Event Format (JSON), which Perfetto opens, on the aligned clock."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..paths import names_of
from ..progress_bar import progress
from ..storage import Array
from ..tables import Tables
from ..text import warn
from ..whatif.arrays import run_starts
from ..whatif.clocks import align
from ..whatif.matching import Messages, match_collectives, match_messages
from ..whatif.trace import CALL, ENTER, LEAVE, POLLS, Trace, read_trace
from ..writers import open_output

BATCH = 1 << 16


class _Tracks:
    """Perfetto treats process 0 as the kernel and thread ids as global, so ranks and threads are
    numbered anew, and named."""

    def __init__(self, trace: Trace) -> None:
        events = trace.events
        self.trace = trace
        self.firsts = run_starts(events.rank.astype(np.int64) << 32 | events.thread)
        self.ranks, self.threads = events.rank[self.firsts], events.thread[self.firsts]
        spare = trace.world_size + 1 + np.arange(len(self.firsts))
        self.ids = np.where(self.threads == 0, self.ranks + 1, spare)
        self.fields = np.array(
            [f'"pid":{rank + 1},"tid":{each}' for rank, each in zip(self.ranks, self.ids)], object
        )

    def of(self, events: Array) -> Array:
        fields: Array = self.fields[np.searchsorted(self.firsts, events, "right") - 1]
        return fields

    def names(self) -> Iterator[str]:
        for rank, host in zip(self.trace.windows["rank"], self.trace.windows["host"]):
            process = {"ph": "M", "pid": rank + 1, "tid": rank + 1}
            name = f"rank {rank} ({host})"
            yield json.dumps({**process, "name": "process_name", "args": {"name": name}})
            yield json.dumps(
                {**process, "name": "process_sort_index", "args": {"sort_index": rank}}
            )
        for fields, thread in zip(self.fields, self.threads):
            yield f'{{"ph":"M",{fields},"name":"thread_name","args":{{"name":"thread {thread}"}}}}'


def _quoted(strings: Array) -> Array:
    return np.array([json.dumps(text) for text in strings], object)


def _nanoseconds(seconds: Array) -> Array:
    return np.rint(seconds * 1e9).astype(np.int64)


def _slices(trace: Trace, tracks: _Tracks) -> Iterator[str]:
    events = trace.events
    leaves = [(names_of(path) or ("",))[-1] for path in events.region.texts()]
    regions = _quoted(np.array(leaves, object))
    texts = [
        (_quoted(column.texts()), column.values)
        for column in (events.function, events.site, events.caller)
    ]
    for first in progress(range(0, len(events.kind), BATCH), "events"):
        rows = np.arange(first, min(first + BATCH, len(events.kind)))
        for kind, track, start, end, count, region, function, site, caller in zip(
            events.kind[rows].tolist(),
            tracks.of(rows),
            _nanoseconds(events.start[rows]).tolist(),
            _nanoseconds(events.end[rows]).tolist(),
            events.count[rows].tolist(),
            regions[events.region.values[rows]],
            *(quoted[codes[rows]] for quoted, codes in texts),
        ):
            head = f'{track},"ts":{start / 1000:.3f}'
            if kind in (CALL, POLLS):
                polls = f',"empty_polls":{count}' if kind == POLLS else ""
                yield (
                    f'{{"ph":"X",{head},"dur":{(end - start) / 1000:.3f},"cat":"mpi",'
                    f'"name":{function},"args":{{"site":{site},"caller":{caller}{polls}}}}}'
                )
            elif kind in (ENTER, LEAVE):
                phase = "B" if kind == ENTER else "E"
                yield f'{{"ph":"{phase}",{head},"cat":"region","name":{region}}}'


def _arrows(trace: Trace, messages: Messages, tracks: _Tracks) -> Iterator[str]:
    """Each end lies just inside its call, which is how a viewer finds the call."""
    events, transfers = trace.events, trace.transfers
    for first in progress(range(0, len(messages.send), BATCH), "messages"):
        sends = messages.send[first : first + BATCH]
        sender = transfers.event[sends]
        receiver = transfers.event[messages.receive[first : first + BATCH]]
        sent = np.minimum(_nanoseconds(events.start[sender]) + 1, _nanoseconds(events.end[sender]))
        came = np.maximum(
            _nanoseconds(events.end[receiver]) - 1, _nanoseconds(events.start[receiver])
        )
        for number, source, target, start, end, size, tag in zip(
            range(first + 1, first + BATCH + 1),
            tracks.of(sender),
            tracks.of(receiver),
            sent.tolist(),
            came.tolist(),
            transfers.bytes[sends].tolist(),
            transfers.tag[sends].tolist(),
        ):
            if start < end:  # else the clocks disagree, and a viewer would report an error
                flow = f'"cat":"mpi","name":"message","id":{number}'
                details = f'"args":{{"bytes":{size},"tag":{tag}}}'
                yield f'{{"ph":"s",{source},"ts":{start / 1000:.3f},{flow},{details}}}'
                yield f'{{"ph":"f","bp":"e",{target},"ts":{end / 1000:.3f},{flow}}}'


def write(profile: Tables, path: Path) -> None:
    """All of every window, not only the part that is replayed. A name in .gz is compressed."""
    trace = read_trace(profile)
    if len(trace.events.kind) < trace.recorded_events:
        warn(f"exporting the first {len(trace.events.kind):,} of {trace.recorded_events:,} events")
    messages = match_messages(trace)
    align(trace, messages, match_collectives(trace))
    tracks = _Tracks(trace)
    with open_output(path) as out:
        out.write('{"displayTimeUnit":"ns","traceEvents":[\n' + ",\n".join(tracks.names()))
        for lines in (_slices(trace, tracks), _arrows(trace, messages, tracks)):
            out.writelines(f",\n{line}" for line in lines)
        out.write("\n]}\n")
