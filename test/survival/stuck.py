"""Runs stuck.c, and knows what its profile must hold."""

import os
import signal
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_suffix(".c")


def program(build):
    return build.compile(SOURCE, "-fPIE", "-pie")


def site(comment):
    """The file and line that a comment in the source marks."""
    lines = SOURCE.read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if f"/* {comment} site */" in line]
    return f"stuck.c:{number}"


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"waited in vain for {what() if callable(what) else what}")
        time.sleep(0.1)
    return value


def collect(job, *arguments, **options):
    return job.run([job.build.bin / "rankscope-collect", *arguments], **options)


def has_settled(view, ranks):
    """Whether the output of --where shows every rank in the region in which it hangs."""
    view = " ".join(view.split())
    wanted = ["MPI_Recv from", *([site("others'")] if ranks > 2 else [])]
    groups = min(ranks, 3)
    in_place = view.count("in region stuck") == view.count(" for ") == groups
    return in_place and all(text in view for text in wanted)


def pids(job):
    """Those of the ranks that the job started: a record is named HOST-PID-RANDOM."""
    return [int(record.name.split("-")[-2]) for record in job.records]


def is_unlocked(job):
    return "running" not in collect(job, "--list").stdout


@contextmanager
def hung(job, ending, ranks=3, **settings):
    """Yields the launcher's process once the ranks hang, and ends it afterwards."""
    process = job.start(job.mpi_command(program(job.build), ending, ranks=ranks), **settings)
    try:

        def view():
            return collect(job, "--where", "--run=last", check=False).stdout

        wait_for(lambda: "running" in (text := view()) and has_settled(text, ranks), view)
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            job.finish(process, check=False)


def kill(job, process, spared=()):
    """Sends SIGKILL to a hung run's ranks, and waits until they are gone."""
    for pid in set(pids(job)) - set(spared):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return job.finish(process, check=False)


def assert_solved(profile, ranks):
    """The traffic before the hang is exact on each of these ranks."""
    calls = profile.calls[profile.calls.region == "solve"]
    rows = calls[["rank", "function", "count", "bytes_sent", "bytes_recv"]]
    expected = [("MPI_Allreduce", 10, 80, 80), ("MPI_Sendrecv", 10, 10000, 10000)]
    assert sorted(map(tuple, rows.values)) == [(rank, *row) for rank in ranks for row in expected]


def assert_hung(profile, size):
    """Every rank is there with exact counts, and all but the last are in their calls."""
    assert not profile.meta["complete"]
    assert_solved(profile, range(size))
    ranks = profile.ranks.set_index("rank")
    assert list(ranks.current_region) == ["stuck"] * size
    assert list(ranks.current_call[:-1]) == ["MPI_Recv"] + ["MPI_Allreduce"] * (size - 2)
    assert ranks.current_peer[0] == size - 1
    assert ranks.current_site[0].endswith(site("0's"))
    assert all(text.endswith(site("others'")) for text in ranks.current_site[1:-1])
    assert all(ranks.current_time[:-1] >= 0)
