"""Runs programs with either way of sampling, and reads base/formats/stacks.h from their records."""

import bisect
import functools
import os
import struct
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

WAYS = ["perf", "timer"]
CUT, GUESSED, FOLDED = 1, 2, 4
COMPUTE, MPI, IO = 0, 1, 2
FACT, MODULE, NAME, FUNCTION, REGION, CALL = 1, 3, 5, 6, 8, 9
FRAMES, COUNTS, THREAD = range(19 * 32, 19 * 32 + 3)
HEADER_BYTES = 256
RETURN = 0

Count = namedtuple("Count", "stack modules region call thread activity flags samples time")
Thread = namedtuple("Thread", "cpu kernel sampled samples latest blocked")

# The one capability lets that user reach the build and the test's directory.
# One user's rings share a budget of locked memory, so tests that run at once are different users.
USER = f"--reuid={60000 + os.getpid() % 4000}"
AS_NOBODY = f"setpriv {USER} --regid=65534 --clear-groups --securebits=+no_setuid_fixup"
AS_NOBODY += " --inh-caps=-all,+dac_override --ambient-caps=+dac_override"


@functools.cache
def symbols_of(path):
    rows = []
    for flags in ([], ["-D"]):
        command = ["nm", "-CS", "--defined-only", *flags, path]
        for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines():
            words = line.split(maxsplit=3)
            if len(words) == 4 and words[2] in "tTwWi":
                name = words[3].partition("(")[0].partition("@")[0].partition(".")[0]
                rows.append((int(words[0], 16), int(words[1], 16), name))
    return sorted(rows)


class Record:
    def __init__(self, path):
        data = Path(path).read_bytes()
        self.blocks = [None]
        offset, (used,) = HEADER_BYTES, struct.unpack_from("Q", data, 16)
        while offset < min(used, len(data)):
            size, filled, _, kind, thread = struct.unpack_from("IIIHH", data, offset)
            self.blocks.append((kind, thread, data[offset + 16 : offset + filled]))
            offset += size
        self.facts = dict(body.decode().split("\0")[:2] for _, body in self.of(FACT))
        frames = b"".join(body for _, body in self.of(FRAMES))
        self.frames = [None, *(self.frame(*row) for row in struct.iter_unpack("QII", frames))]
        counts = b"".join(body for _, body in self.of(COUNTS))
        self.counts = [self.count(*row) for row in struct.iter_unpack("IIIHBBQQ", counts)]
        self.threads = {number: self.thread(body) for number, body in self.of(THREAD)}

    def of(self, wanted):
        return [(thread, body) for kind, thread, body in self.blocks[1:] if kind == wanted]

    def text(self, block, offset):
        return self.blocks[block][2][offset:].partition(b"\0")[0].decode()

    def named_by(self, row, offset):
        return self.text(struct.unpack_from("I", self.blocks[row][2])[0], offset)

    def frame(self, address, owner, rest):
        path = self.text(owner, 40) if owner else ""
        address -= rest >> 28 == RETURN
        symbols = symbols_of(path) if path else []
        place = bisect.bisect(symbols, (address, 2**64, "")) - 1
        start, size, name = symbols[place] if place >= 0 else (0, 0, "")
        return name if address < start + size else "?", Path(path).name, rest & (2**28 - 1)

    def count(self, frame, region, call, thread, activity, flags, samples, nanoseconds):
        stack, modules = [], []
        while frame:
            name, module, frame = self.frames[frame]
            stack.append(name)
            modules.append(module)
        region = self.named_by(region, 24) if region else ""
        call = self.named_by(call, 8) if call and self.blocks[call][0] == CALL else ""
        return Count(
            stack, modules, region, call, thread, activity, flags, samples, nanoseconds / 1e9
        )

    def thread(self, body):
        cpu, kernel, sampled, samples, _, depth, _, blocked = struct.unpack_from("QQQQIHBB", body)
        rows = struct.iter_unpack("QII", body[48 : 48 + 16 * depth])
        latest = [self.frame(*row)[0] for row in rows]
        return Thread(cpu / 1e9, kernel / 1e9, sampled / 1e9, samples, latest, bool(blocked))

    def within(self, region):
        return [count for count in self.counts if count.region == region]


def samples(counts):
    return sum(count.samples for count in counts)


def share(counts, test):
    """The part of the counts' time that passes a test."""
    return sum(count.time for count in counts if test(count)) / sum(count.time for count in counts)


def is_near(found, planted, count):
    """Within 4.5 standard errors, and 2 points for the program's own unevenness."""
    return abs(found - planted) < 4.5 * (planted * (1 - planted) / count) ** 0.5 + 0.02


def command_for(job, way, program, *arguments, over=(), under=(), refused="perf_event_open"):
    """As a user other than root. Commands that run the program go `over` or `under` the filter."""
    refuse = [job.build.compile("test/stacks/refuse.c"), refused] if way != "perf" else []
    loader = ["env", f"LD_PRELOAD={job.build.preload}"]
    command = job.mpi_command(
        *over, *refuse, *under, *loader, program, *arguments, ranks=1, preload=False
    )
    return [*AS_NOBODY.split(), *command] if os.geteuid() == 0 else command


def read(job, way=None):
    records = [Record(path) for path in job.records]
    if way == "perf" and records[0].facts["stacks"] == "timer":
        paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
        if paranoid > 2 or "Seccomp:\t2" in Path("/proc/self/status").read_text():
            pytest.skip("perf events are refused here")
    assert way is None or all(record.facts["stacks"] == way for record in records)
    return records


def run(job, way, program, *arguments, **settings):
    """The result and the first record, which a timeout of 0 leaves in the spool."""
    command = command_for(job, way, program, *arguments)
    result = job.run(command, **{"STACKS": 1000, "TIMEOUT": 0, **settings})
    return result, read(job, way)[0]
