"""What counting events adds to a region and to an MPI call, against PAPI's own cost."""

from pathlib import Path
from statistics import median

from figures import arguments, figure, heading, scratch_job

RUNS = 5
EVENT_SETS = {
    "2 hardware events": "PAPI_TOT_INS PAPI_TOT_CYC",
    "2 kernel events": "perf::TASK-CLOCK perf::PAGE-FAULTS",
    "4 kernel events": "perf::TASK-CLOCK perf::PAGE-FAULTS perf::MINOR-FAULTS perf::MAJOR-FAULTS",
    "2 software-defined": "sde:::bench::a sde:::bench::b",
}


def nanoseconds(job, program, *events, **settings):
    result = job.mpirun(program, *events, ranks=1, OUTPUT="a.h5", **settings)
    assert bool(settings) != result.profile.counters.empty, result.stderr
    printed = result.stdout.split()
    return dict(zip(printed[::2], map(float, printed[1::2])))


def measure(job, program, name, events):
    """A thread runs one event set, so the bare reads and ours are timed in turns of whole runs."""
    pairs = []
    for _ in range(RUNS):
        bare = nanoseconds(job, program, *events)
        if "reads" not in bare:
            print(f"  {name}: cannot be counted here")
            return
        pairs.append((bare, nanoseconds(job, program, EVENTS=",".join(events))))
    added = median((ours["region"] - bare["region"]) / bare["reads"] for bare, ours in pairs)
    reads = median(bare["reads"] for bare, _ in pairs)
    figure(f"{name}: a region, in read pairs", added, "x", 1.2, f"pair {reads:.0f} ns")
    calls = median(ours["mpi"] / bare["mpi"] for bare, ours in pairs)
    figure(f"{name}: an MPI call, against none", calls, "x", note="the same but for noise")


def main():
    with scratch_job(arguments(__doc__).parse_args().build) as job:
        heading("Counters")
        cache = job.build.cache
        if cache["RANKSCOPE_HAS_PAPI"] != "TRUE":
            print("  the build has no PAPI")
            return
        library = Path(cache["PAPI_LIBRARY"])
        flags = (f"-I{cache['PAPI_INCLUDE_DIR']}", f"-L{library.parent}", "-lpapi", "-lsde")
        flags += (f"-Wl,-rpath,{library.parent}",)
        program = job.build.compile("test/bench/counters.c", "-O2", *flags, link=True)
        for name, events in EVENT_SETS.items():
            measure(job, program, name, events.split())


if __name__ == "__main__":
    main()
