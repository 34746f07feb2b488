"""The instructions that a profiler adds to a call, counted by callgrind, which no load disturbs."""

import re
import shutil
from collections import Counter
from pathlib import Path
from statistics import mean

from figures import ROOT, arguments, figure, heading, scratch_job

PATTERNS = ["allreduce", "sendrecv", "derived", "nonblocking"]
IN_FORTRAN = ["allreduce", "sendrecv", "nonblocking"]
WITH_WAITING = ["halo", "pingpong", "barrier"]
OTHERS = ["poll", "test", "comm_rank"]
BINDINGS = {"use mpi": [], "use mpi_f08": ["-DF08"]}
SOURCE = "test/bench/overhead.c"
FLAGS = ["-O2", "-DCOUNT_INSTRUCTIONS"]
# Only rank 0 runs under it. What is done by the clock and not for each call is left out, since
# callgrind stretches time: closing a timeline bin, and other threads.
CALLGRIND = [
    *["valgrind", "-q", "--tool=callgrind", "--instr-atstart=no", "--callgrind-out-file=dump"],
    *["--toggle-collect=*timeline_tick", "--collect-atstart=yes", "--separate-threads=yes"],
    *["--compress-strings=no", "--compress-pos=no"],
]


def instructions_by_file(dump):
    sums, file, is_call = Counter(), "", False
    for line in dump.splitlines():
        if line.startswith("ob="):
            file = Path(line[3:]).resolve()
        elif line[:1].isdigit() and not is_call:
            sums[file] += int(line.split()[-1])
        is_call = line.startswith("calls=")
    return sums


def count(job, library, program, *words, **settings):
    """Each case's instructions a call beyond the bare one's. Where MPI spins while it waits for the
    other rank, only those in the library itself can be told."""
    rank = ["env", f"LD_PRELOAD={library or ''}"]
    command = job.mpi_command(*rank, *CALLGRIND, program, *words, ranks=1, preload=False)
    job.run([*command, ":", "-n", 1, *rank, program, *words], timeout=900, TIMEOUT=0, **settings)
    shutil.rmtree(job.spool, ignore_errors=True)
    added = Counter()
    for path in job.directory.glob("dump.*-*"):
        dump = path.read_text()
        path.unlink()
        if not path.name.endswith("-01"):
            continue
        case, side, calls = re.search(r"Client Request: (\w+) (\w+) (\d+)", dump).groups()
        sums = instructions_by_file(dump)
        total = sums[library] if case in WITH_WAITING else sum(sums.values())
        added[case] += total / int(calls) * (1 if side == "profiled" else -1)
    return added


def show(title, added, each=None, overall=None, halo=None):
    heading(title)
    for case in PATTERNS:
        figure(case, added[case], "", each, digits=0)
    figure("mean of those", mean(added[case] for case in PATTERNS), "", overall, digits=0)
    for case in WITH_WAITING:
        target = halo if case == "halo" else None
        figure(case, added[case], "", target, "in the library itself", digits=0)
    for case in OTHERS:
        figure(case, added[case], digits=0)


def show_more(title, added, base, cases):
    heading(title)
    for case in cases:
        figure(f"{case}, more than from C", added[case] - base[case], "", 40, digits=0)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--peer", type=Path, action="append", default=[], help="another profiler")
    options = parser.parse_args()
    with scratch_job(options.build) as job:
        build, ours = job.build, job.build.library.resolve()
        program = build.compile(SOURCE, *FLAGS)
        base = count(job, ours, program)
        show("Instructions added to a call from C", base, each=130, overall=100, halo=150)
        for peer in options.peer:
            show(f"Instructions added by {peer.name}", count(job, peer.resolve(), program))
        show_more("Under MPI_THREAD_MULTIPLE", count(job, ours, program, "all"), base, PATTERNS)
        for binding, flags in BINDINGS.items():
            words = [SOURCE, *FLAGS, "-DFORTRAN", *flags, ROOT / "test/bench/overhead.F90"]
            from_fortran = build.compile(*words, compiler=build.sibling("mpif90"))
            added = count(job, ours, from_fortran)
            added.subtract(count(job, None, from_fortran))
            show_more(f"From Fortran, {binding}", added, base, IN_FORTRAN)
        traced = count(job, ours, program, TRACE="on", TRACE_EVENTS=4_000_000)
        show("With RANKSCOPE_TRACE=on and a window that holds the whole run", traced)
        many = count(job, ours, build.compile("test/bench/overhead_many.c", *FLAGS))
        heading("With many handles or sites, against ten")
        for what, number in {"requests": 10000, "communicators": 1000, "sites": 10000}.items():
            few, lots = many[f"few_{what}"], many[f"many_{what}"]
            figure(f"{number:,} {what}", lots / few, "x", 1.5, f"{lots:.0f} against {few:.0f}")


if __name__ == "__main__":
    main()
