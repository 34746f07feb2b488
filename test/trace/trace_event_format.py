"""Checks a file against the Trace Event Format, and against what Perfetto's importer demands."""

import gzip
import json
from bisect import bisect_left
from collections import defaultdict

REQUIRED = {
    "M": {"name", "pid", "args"},
    "B": {"name", "pid", "tid", "ts"},
    "E": {"pid", "tid", "ts"},
    "X": {"name", "pid", "tid", "ts", "dur"},
    "s": {"name", "cat", "id", "pid", "tid", "ts"},
    "f": {"name", "cat", "id", "pid", "tid", "ts", "bp"},
}


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def nanoseconds(microseconds):
    return round(microseconds * 1000)


def check_nesting(events):
    """A track's slices are in order, and overlap only by nesting."""
    stack, now = [], 0
    for event in events:
        assert nanoseconds(event["ts"]) >= now, event
        assert event.get("dur", 0) >= 0
        now = nanoseconds(event["ts"]) + nanoseconds(event.get("dur", 0))
        if event["ph"] == "B":
            stack.append(event["name"])
        elif event["ph"] == "E":
            assert stack.pop() == event["name"]
    assert not stack


def check(path):
    """Returns the events, and for each arrow the slices that it leads from and to."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    events = json.loads(data, parse_constant=refuse)["traceEvents"]
    tracks, calls, flows, process_of = defaultdict(list), defaultdict(list), defaultdict(dict), {}
    for event in events:
        assert REQUIRED[event["ph"]] <= event.keys(), event
        assert event["pid"] > 0
        assert process_of.setdefault(event["tid"], event["pid"]) == event["pid"]
        if event["ph"] in "BEX":
            tracks[event["tid"]].append(event)
        if event["ph"] == "X":
            calls[event["tid"]].append(event)
        if event["ph"] in "sf":
            assert flows[event["id"]].setdefault(event["ph"], event) is event
    for track in tracks.values():
        check_nesting(track)

    starts = {tid: [call["ts"] for call in track] for tid, track in calls.items()}

    def enclosing(end):
        call = calls[end["tid"]][bisect_left(starts[end["tid"]], end["ts"]) - 1]
        assert call["ts"] < end["ts"] < call["ts"] + call["dur"]
        return call

    assert all(flow["s"]["ts"] < flow["f"]["ts"] for flow in flows.values())
    return events, [(enclosing(flow["s"]), enclosing(flow["f"])) for flow in flows.values()]
