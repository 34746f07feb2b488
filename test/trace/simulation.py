"""Runs made-up MPI programs on a made-up machine, and writes their traces.

A program is a function of a Rank, written as a generator: `yield from rank.recv(0)`. The machine
knows MPI's rules and nothing of the replay, so running a changed program gives the true answer.
"""

from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field

import h5py
import numpy as np
import pandas as pd

import rankscope

LATENCY = 2e-6
ORIGIN = 1_700_000_000 * 10**9
EVENT = dict(kind="call", region="", function="", site="", caller="", count=1, between=0.0)
TRANSFER = dict(pending=0, synchronous=0, wildcard=0, peer=-1, tag=-1, members=-1, comm=1, bytes=8)
EMPTY = {
    "trace_events": dict(rank=0, thread=0, start=0.0, end=0.0, **EVENT),
    "trace_transfers": dict(rank=0, event=0, kind="", order=0, posted=0.0, **TRANSFER),
    "trace_channels": dict(rank=0, peer=0, tag=0, comm=0, sent=0, received=0),
}


@dataclass
class Request:
    completion: dict  # the transfer that reports it
    ready: object  # gives the time from which it can complete, or None if that is not known yet


class Rank:
    def __init__(self, machine, number):
        self.machine, self.number, self.size = machine, number, machine.size
        self.now, self.path, self.events = 0.0, [], []
        self.order, self.collectives = 0, defaultdict(int)

    def add(self, start, transfers=(), **fields):
        event = {**EVENT, "thread": 0, "region": "/".join(self.path), **fields}
        self.events.append({**event, "start": start, "end": self.now, "transfers": list(transfers)})

    @contextmanager
    def region(self, name):
        self.path.append(name.replace("%", "%25").replace("/", "%2F"))
        self.add(self.now, kind="enter")
        yield
        self.add(self.now, kind="leave")
        self.path.pop()

    def scaled(self, seconds):
        faster = self.machine.faster
        return seconds * min((1 - faster[each] for each in self.path if each in faster), default=1)

    def work(self, seconds, region=None):
        if region is None:
            self.now += self.scaled(seconds)
        else:
            with self.region(region):
                self.work(seconds)

    def call(self, function, transfers=(), requests=(), site=None):
        start = self.now
        while None in (times := [request.ready() for request in requests]):
            yield
        self.now = max([start, *times]) + self.scaled(self.machine.latency)
        self.add(start, transfers, function=function, site=site or f"app.c:{function[4:].lower()}")

    def transfer(self, kind, **fields):
        self.order += 1
        return {**TRANSFER, "kind": kind, "order": self.order, "posted": self.now, **fields}

    def post_send(self, peer, tag, size=8, synchronous=False):
        sends, receives = self.machine.channels[self.number, peer, tag]
        index = len(sends)
        sends.append((self.now, size))
        send = self.transfer("send", peer=peer, tag=tag, bytes=size, synchronous=int(synchronous))
        eager = not synchronous and size <= self.machine.eager_limit
        return send, Request(
            {**send, "kind": "send_done"},
            lambda: 0 if eager else receives[index] if index < len(receives) else None,
        )

    def post_receive(self, peer, tag, wildcard=False):
        sends, receives = self.machine.channels[peer, self.number, tag]
        index = len(receives)
        receives.append(self.now)
        receive = self.transfer("receive", peer=peer, tag=tag, wildcard=int(wildcard))

        def ready():
            if index < len(sends):
                sent, receive["bytes"] = sends[index]
                return sent

        return Request(receive, ready)

    def send(self, peer, tag=0, size=8, synchronous=False, site=None):
        send, request = self.post_send(peer, tag, size, synchronous)
        yield from self.call("MPI_Ssend" if synchronous else "MPI_Send", [send], [request], site)

    def recv(self, peer, tag=0, wildcard=False, site=None):
        request = self.post_receive(peer, tag, wildcard)
        yield from self.call("MPI_Recv", [request.completion], [request], site)

    def sendrecv(self, to, source, tag=0):
        send, _ = self.post_send(to, tag)
        request = self.post_receive(source, tag)
        yield from self.call("MPI_Sendrecv", [send, request.completion], [request])

    def isend(self, peer, tag=0):
        send, request = self.post_send(peer, tag)
        yield from self.call("MPI_Isend", [{**send, "pending": 1}])
        return request

    def irecv(self, peer, tag=0):
        request = self.post_receive(peer, tag)
        yield from self.call("MPI_Irecv")
        return request

    def probe(self, peer, tag=0):
        sends, receives = self.machine.channels[peer, self.number, tag]
        index = len(receives)
        request = Request({}, lambda: sends[index][0] if index < len(sends) else None)
        yield from self.call("MPI_Probe", [self.transfer("probe", peer=peer, tag=tag)], [request])

    def wait(self, *requests):
        yield from self.call("MPI_Waitall", [each.completion for each in requests], requests)

    def poll(self, request, interval=1e-6):
        """Calls MPI_Test until it succeeds."""
        while request.ready() is None:
            yield
        if (waited := request.ready() - self.now) > 0:
            start, self.now = self.now, request.ready()
            count = int(waited / interval) + 1
            self.add(start, kind="polls", function="MPI_Test", count=count, between=0.9 * waited)
        yield from self.call("MPI_Test", [request.completion], [request])

    def post_collective(self, name, root=-1, members=None):
        members = tuple(members or range(self.size))
        comm = self.machine.comms.setdefault(members, len(self.machine.comms) + 1)
        self.collectives[comm] += 1
        arrivals = self.machine.arrivals[comm, self.collectives[comm]]
        arrivals[self.number] = self.now
        needed = {"Bcast": [root], "Reduce": members if self.number == root else []}.get(
            name, members
        )
        began = self.transfer(
            "collective", peer=root, comm=comm, members=len(members), order=self.collectives[comm]
        )

        def ready():
            if all(each in arrivals for each in needed):
                return max((arrivals[each] for each in needed), default=0)

        return began, Request({**began, "kind": "collective_done"}, ready)

    def collective(self, name="Allreduce", root=-1, members=None, site=None):
        began, request = self.post_collective(name, root, members)
        yield from self.call(f"MPI_{name}", [began], [request], site)

    def iallreduce(self):
        began, request = self.post_collective("Allreduce")
        yield from self.call("MPI_Iallreduce", [{**began, "pending": 1}])
        return request


@dataclass
class Window:
    """What one rank records, in true time, and how wrong its clock is."""

    start: float = 0.0
    end: float = np.inf
    closed_by: str = "full"
    skew: float = 0.0
    drift: float = 0.0
    host: str = "node"
    quality: str = "exact"


@dataclass
class Machine:
    program: object
    size: int
    faster: dict = field(default_factory=dict)  # region: reduction
    latency: float = LATENCY
    eager_limit: int = 4096

    def __post_init__(self):
        self.channels = defaultdict(lambda: ([], []))
        self.arrivals, self.comms = defaultdict(dict), {}
        self.ranks = [Rank(self, number) for number in range(self.size)]
        running, stalls = [self.program(rank) for rank in self.ranks], 0
        while running:
            before = sum(len(rank.events) + rank.order for rank in self.ranks)
            running = [each for each in running if next(each, "ended") != "ended"]
            stalls = stalls + 1 if before == sum(len(r.events) + r.order for r in self.ranks) else 0
            assert stalls < 2, "the program hangs"
        self.time = max(rank.now for rank in self.ranks)

    def true_saving(self, region, reduction):
        changed = Machine(
            self.program, self.size, {region: reduction}, self.latency, self.eager_limit
        )
        return 1 - changed.time / self.time

    def tables(self, windows=None):
        """`windows` has a Window for each rank, or None for a rank that is not traced."""
        tables = defaultdict(list)
        for rank, window in zip(self.ranks, windows or [Window()] * self.size):
            host = window.host if window else "node"
            tables["ranks"].append(dict(rank=rank.number, host=host, wall_time=rank.now))
            if window:
                add_window(tables, rank, window)
        return {
            name: pd.DataFrame(tables[name] or [EMPTY[name]])[: len(tables[name])]
            for name in {*tables, *EMPTY}
        }

    def profile(self, directory, windows=None, **more_tables):
        return write_profile(directory / "trace.h5", {**self.tables(windows), **more_tables})


def add_window(tables, rank, window):
    def clock(time):
        return time * (1 + window.drift)

    number = rank.number
    firsts = {f"first_{each}": len(tables[f"trace_{each}s"]) for each in ("event", "transfer")}
    for event in rank.events:
        transfers = event["transfers"]
        if event["start"] < window.start:
            for each in transfers if window.quality == "exact" else ():
                counts = dict(sent=each["kind"] == "send", received=each["kind"] == "receive")
                keys = {name: each[name] for name in ("peer", "tag", "comm")}
                tables["trace_channels"].append({"rank": number, **keys, **counts})
        elif event["end"] <= window.end:
            place = {"rank": number, "event": len(tables["trace_events"])}
            tables["trace_transfers"] += [
                {**place, **each, "posted": clock(each["posted"])} for each in transfers
            ]
            times = {"start": clock(event["start"]), "end": clock(event["end"])}
            row = {name: value for name, value in event.items() if name != "transfers"}
            tables["trace_events"].append({"rank": number, **row, **times})

    opened = min(
        (each["start"] for each in rank.events if each["start"] >= window.start), default=0
    )
    whole = window.end >= rank.now
    stopped = [each["start"] for each in rank.events if each["end"] > window.end]
    end = rank.now if whole else stopped[0] if window.closed_by == "full" else window.end
    tables["trace_windows"].append(
        dict(
            rank=number,
            origin=ORIGIN + round(window.skew * 1e9),
            start=clock(opened if window.start else 0.0),
            end=clock(end),
            opened_by="time" if window.start else "init",
            closed_by="finalized" if whole else window.closed_by,
            quality=window.quality,
            **firsts,
        )
    )


def write_profile(path, tables):
    """Writes DataFrames as docs/file-format.md says, and loads the result."""
    with h5py.File(path, "w") as root:
        root.attrs.update(format_version=1, complete=1, world_size=len(tables["ranks"]))
        for name, table in tables.items():
            group = root.create_group(name)
            group.attrs["columns"] = ",".join(table.columns)
            for column, values in table.items():
                strings = None
                if not pd.api.types.is_numeric_dtype(values):
                    values, strings = pd.factorize(values)
                values = np.asarray(values)
                if values.dtype == bool or strings is not None:
                    values = values.astype(np.int32)
                packed = dict(
                    compression="gzip", compression_opts=1, shuffle=True, chunks=(1 << 16,)
                )
                dataset = group.create_dataset(
                    column, data=values, **packed if len(values) > 1 << 16 else {}
                )
                if strings is not None:
                    place = dataset.attrs["strings"] = f"/strings/{name}/{column}"
                    root.create_dataset(place, data=list(strings), dtype=h5py.string_dtype())
    return rankscope.load(path)
