"""What is added to a file call of one byte, and to a buffered one."""

from pathlib import Path
from statistics import median

from figures import arguments, figure, heading, scratch_job

CALLS = ["read", "write"]
BUFFERED = ["putc", "fprintf"]


def added(job, program, library):
    """One run's nanoseconds beyond the C library's own, and its floor."""
    # Darshan needs a place for its log, and would leave out a scratch directory below /var.
    darshan = {"DARSHAN_LOGFILE": "darshan.log", "DARSHAN_EXCLUDE_DIRS": "none"}
    (job.directory / "darshan.log").unlink(missing_ok=True)
    command = "env", f"LD_PRELOAD={library}", program
    printed = job.mpirun(*command, ranks=1, preload=False, env=darshan, OUTPUT="io.h5").stdout
    return {name: float(time) for name, time in map(str.split, printed.splitlines())}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--peer", type=Path, action="append", default=[], help="another profiler")
    parser.add_argument("--runs", type=int, default=7, help="each figure is their median")
    options = parser.parse_args()
    with scratch_job(options.build) as job:
        program = job.build.compile("test/bench/io.c", "-O2", "-D_GNU_SOURCE")
        libraries = [job.build.library, *(peer.resolve() for peer in options.peer)]
        rounds = [[added(job, program, each) for each in libraries] for _ in range(options.runs)]
    for library, runs in zip(libraries, zip(*rounds)):
        ours = library == libraries[0]
        floor = median(run["floor"] for run in runs)
        heading(f"Added to file calls by {library.name} (the floor is {floor:.1f} ns)")
        for case in CALLS:
            floors = median(run[case] / run["floor"] for run in runs)
            figure(case, floors, "floors", 1.5 if ours else None)
        for case in BUFFERED:
            cost = median(run[case] for run in runs)
            figure(f"a buffered {case}", cost, "ns", 2 if ours else None)


if __name__ == "__main__":
    main()
