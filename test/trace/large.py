"""A trace of any size, made without simulating each event."""

import numpy as np
import pandas as pd
from simulation import EMPTY, ORIGIN, TRANSFER, write_profile

REGIONS = 50
LATENCY = 2e-6


def category(codes, names):
    return pd.Categorical.from_codes(codes, names)


def write_ring(path, events, ranks, exchanges=1):
    """Each step works in one of 50 regions for a random time, then exchanges around a ring so many
    times; every tenth exchange is a collective. Each rank has a host and a wrong clock."""
    generator = np.random.default_rng(1)
    width = 2 + exchanges
    steps = events // ranks // width
    start, end = np.zeros((2, ranks, steps, width))
    collective = (np.arange(steps * exchanges) % 10 == 9).reshape(steps, exchanges)
    now = np.zeros(ranks)
    for step in range(steps):
        start[:, step, 0] = end[:, step, 0] = now
        now = now + generator.uniform(0.5, 1.5, ranks) * 1e-5 * (1 + step % REGIONS)
        start[:, step, 1] = end[:, step, 1] = now
        for call in range(exchanges):
            start[:, step, 2 + call] = now
            cause = now.max() if collective[step, call] else np.append(now[-1], now[:-1])
            now = end[:, step, 2 + call] = np.maximum(now, cause) + LATENCY

    def per_event(values):
        return np.broadcast_to(values, start.shape).ravel()

    rank = per_event(np.arange(ranks, dtype=np.int32)[:, None, None])
    kind = per_event(np.minimum(np.arange(width), 2))
    function = per_event(np.hstack([np.zeros((steps, 2), int), 1 + collective]))
    region = np.where(kind < 2, per_event(1 + np.arange(steps)[:, None] % REGIONS), 0)
    event_table = dict(
        rank=rank,
        thread=np.int32(0),
        kind=category(kind, ["enter", "leave", "call"]),
        region=category(region, ["", *(f"region{each}" for each in range(REGIONS))]),
        function=category(function, ["", "MPI_Sendrecv", "MPI_Allreduce"]),
        site=category(function, ["", "ring.c:10", "ring.c:20"]),
        caller=category(function * 0, [""]),
        start=start.ravel(),
        end=end.ravel(),
        count=kind // 2,
        between=0.0,
    )

    event = np.repeat(np.arange(len(kind)), np.array([0, 2, 1])[function])
    role = np.where(function[event] == 2, 2, np.append(0, np.diff(event) == 0))
    transfer_table = dict(
        {name: np.int32(value) for name, value in TRANSFER.items()},
        rank=rank[event],
        event=event,
        kind=category(role, ["send", "receive", "collective"]),
        peer=np.where(role == 2, -1, (rank[event] + 1 - 2 * role) % ranks).astype(np.int32),
        members=np.int32(ranks),
        order=event % (steps * width),
        posted=start.ravel()[event],
    )

    numbers = np.arange(ranks)
    windows = dict(rank=numbers, origin=ORIGIN + generator.integers(0, 10**7, ranks), start=0.0)
    windows.update(end=now, opened_by="init", closed_by="full", quality="exact")
    tables = {
        "ranks": dict(rank=numbers, host=[f"node{each}" for each in numbers], wall_time=now),
        "trace_windows": windows,
        "trace_events": event_table,
        "trace_transfers": transfer_table,
        "trace_channels": {name: np.zeros(0, int) for name in EMPTY["trace_channels"]},
    }
    return write_profile(path, {name: pd.DataFrame(table) for name, table in tables.items()})
