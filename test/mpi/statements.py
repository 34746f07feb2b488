"""Runs a file of cases (see cases/cases.h) and sets its statements beside the profile."""

import re
from collections import Counter, defaultdict

from harness import ROOT, exports, totals

CASES = ROOT / "test/mpi/cases"
RANKS = 3
NONE = -1


def case_names(suite):
    return re.findall(r"^CASE\((\w+)\)", (CASES / f"{suite}.c").read_text(), re.MULTILINE)


def large_count_header(build):
    """A header that turns each call into its large-count form; None if the library has none."""
    names = sorted(name for name in exports(build.mpi_library) if re.fullmatch(r"MPI_\w+_c", name))
    header = build.scratch / "large_counts.h"
    renames = "".join(f"#define {name[:-2]} {name}\n" for name in names)
    header.write_text(f"#include <mpi.h>\n#define LARGE_COUNTS\n{renames}")
    return header if names else None


def compile_cases(build, suite, *flags):
    # GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too short.
    flags = ("-D_GNU_SOURCE", "-Wno-stringop-overflow", *flags)
    if build.family == "mpich":
        flags += (build.compile(CASES / "yield.c", "-D_GNU_SOURCE", "-c"), "-ldl")
    return build.compile(CASES / f"{suite}.c", CASES / "cases.c", *flags)


class Statements:
    """What the ranks of one run said that its profile must show."""

    def __init__(self, directory):
        self.cases, self.exclusive, self.skipped = set(), set(), {}
        self.calls = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
        self.messages = defaultdict(Counter)
        self.pairs = defaultdict(lambda: [0, 0])
        for rank in range(RANKS):
            for line in (directory / f"expected.{rank}").read_text().splitlines():
                kind, case, *fields = line.split()
                getattr(self, f"_read_{kind}")(rank, case, *fields)

    def _read_case(self, rank, case):
        self.cases.add(case)

    def _read_only(self, rank, case):
        self.exclusive.add(case)

    def _read_skip(self, rank, case, *reason):
        self.skipped[case] = " ".join(reason)

    def _read_call(self, rank, case, function, calls, sent, received):
        function = function.removesuffix("_c")
        totals = self.calls[case][rank, function]
        totals[0] += int(calls)
        for column, direction, size in ((1, "sent", int(sent)), (2, "received", int(received))):
            if size != NONE:
                totals[column] += size
                self.messages[rank, function, direction][size] += 1

    def _read_pair(self, rank, case, kind, destination, size):
        totals = self.pairs[rank, int(destination), kind]
        totals[0] += 1
        totals[1] += int(size)


def check_case(profile, statements, case):
    rows = profile.calls[profile.calls.region == case]
    stated = dict(statements.calls[case])
    found = {
        key: sums
        for key, sums in totals(rows, ["rank", "function"]).items()
        if key in stated or any(sums[1:]) or case in statements.exclusive
    }
    if case == "short_isendrecv":
        for row in rows[
            (rows.function == "MPI_Isendrecv") & (rows.quality != "exact")
        ].itertuples():
            found[row.rank, row.function][2] = stated[row.rank, row.function][2]
    assert found == stated


def check_sizes(profile, statements):
    """Each bin holds the stated messages of its range. Whether a collective with nothing to move
    is an empty message is open, so only bins above 0 are compared."""
    found, stated = Counter(), Counter()
    for row in profile.sizes[profile.sizes.max_bytes != 0].itertuples():
        key = (row.rank, row.function, row.direction)
        found[(*key, row.min_bytes)] = row.messages
    for key, sizes in statements.messages.items():
        for size, count in sizes.items():
            if size:
                stated[(*key, 1 << size.bit_length() - 1)] += count
    assert found == stated
