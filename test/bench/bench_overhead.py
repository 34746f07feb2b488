"""The cost added to a call, in floors: two reads of the cycle counter in the same run."""

import shutil
from pathlib import Path
from statistics import geometric_mean, median

from figures import ROOT, arguments, figure, heading, scratch_job

import rankscope

TIMED = ["allreduce", "sendrecv", "nonblocking", "pingpong"]
POLLS = ["poll", "test"]
SOURCE = "test/bench/overhead.c"


class Bench:
    def __init__(self, job, runs):
        self.job, self.runs = job, runs
        job.environment["OMPI_MCA_mpi_yield_when_idle"] = "0"

    def launch(self, program, *words, library=None, **settings):
        command = self.job.mpi_command("env", preload=False)
        command[1:1] = ["--bind-to", "core"]
        command += [f"LD_PRELOAD={library or ''}", program, *words]
        return self.job.run(command, OUTPUT="profile.h5", **settings)

    def floors(self, program, *words, **options):
        """Each case's median over the runs; "floor" stays in nanoseconds."""
        runs = []
        for _ in range(self.runs):
            lines = self.launch(program, *words, **options).stdout.splitlines()
            rows = [line.split() for line in lines if line.startswith("overhead ")]
            added = {row[1]: float(row[5]) for row in rows}
            runs.append({case: ns / added["floor"] for case, ns in added.items()})
            runs[-1]["floor"] = added["floor"]
        return {case: median(run[case] for run in runs) for case in runs[0]}

    def ours(self, program, *words, **settings):
        return self.floors(program, *words, library=self.job.build.library, **settings)


def show(floors, timed=None, mean=None, poll=None):
    for case in TIMED:
        figure(case, floors[case], "floors", timed)
    figure("geometric mean of those", mean_of(floors), "floors", mean)
    figure("empty MPI_Iprobe", floors["poll"], "floors", poll)
    figure("failed MPI_Test", floors["test"], "floors", poll)


def mean_of(floors):
    return geometric_mean(max(floors[case], 0.01) for case in TIMED)


def show_against(title, floors, base):
    heading(title)
    for case in TIMED + POLLS:
        note = f"{floors[case]:.2f} in all"
        figure(f"{case}, more than from C", floors[case] - base[case], "floors", 0.5, note)


def from_fortran(bench, base):
    build = bench.job.build
    for binding, flags in {"use mpi": [], "use mpi_f08": ["-DF08"]}.items():
        loops = ROOT / "test/bench/overhead.F90"
        program = build.compile(
            SOURCE, "-O2", "-DFORTRAN", *flags, loops, compiler=build.sibling("mpif90")
        )
        bindings, profiled = bench.floors(program), bench.ours(program)
        added = {case: profiled[case] - bindings[case] for case in TIMED + POLLS}
        show_against(f"From Fortran, {binding}", added, base)


def with_many(bench):
    heading("Added cost with many handles or sites, against ten")
    floors = bench.ours(bench.job.build.compile("test/bench/overhead_many.c"))
    for what, count in {"requests": 10000, "communicators": 1000, "sites": 10000}.items():
        few, many = floors[f"few_{what}"], floors[f"many_{what}"]
        figure(f"{count:,} {what}", many / few, "x", 1.5, f"{many:.2f} against {few:.2f} floors")


def polling_error(bench):
    heading("Error of the sampled time of a polling loop")
    program = bench.job.build.compile("test/bench/overhead_polling.c", link=True)
    errors = {}
    for _ in range(bench.runs):
        lines = bench.launch(program).stdout.splitlines()
        calls = rankscope.load(bench.job.directory / "profile.h5").calls
        polls = calls[calls.function.isin(["MPI_Test", "MPI_Iprobe"])].groupby("region").time.sum()
        for region, seconds in map(str.split, lines):
            errors.setdefault(region, []).append(abs(polls[region] / float(seconds) - 1))
    for region, values in errors.items():
        figure(region.replace("_", " "), 100 * median(values), "%", 10)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--peer", type=Path, action="append", default=[], help="another profiler")
    parser.add_argument("--runs", type=int, default=5, help="each figure is their median")
    options = parser.parse_args()
    with scratch_job(options.build) as job:
        bench = Bench(job, options.runs)
        program = job.build.compile(SOURCE, "-O2")
        base = bench.ours(program)
        heading(f"Added to a call from C (the floor is {base['floor']:.1f} ns)")
        show(base, timed=1.6, mean=1.25, poll=0.35)
        figure("a region's start and stop, by handle", base["region_by_handle"], "floors", 1.2)
        figure("a region's start and stop, by name", base["region_by_name"], "floors", 1.4)
        for peer in options.peer:
            heading(f"Added by {peer.name}")
            show(bench.floors(program, library=peer.resolve()))
        show_against("Under MPI_THREAD_MULTIPLE", bench.ours(program, "multiple"), base)
        from_fortran(bench, base)
        heading("With RANKSCOPE_TRACE=on and a window that holds the whole run")
        traced = bench.ours(program, TRACE="on", TRACE_EVENTS=6_000_000, TIMEOUT=0)
        shutil.rmtree(job.spool)
        show(traced, timed=2, poll=2)
        with_many(bench)
        polling_error(bench)


if __name__ == "__main__":
    main()
