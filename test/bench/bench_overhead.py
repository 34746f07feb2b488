"""The cost added to a call, in floors: two reads of the cycle counter in the same run."""

import shutil
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from figures import ROOT, arguments, figure, heading, scratch_job

import rankscope

TIMED = ["allreduce", "sendrecv", "nonblocking", "pingpong"]
POLLS = ["poll", "test"]
ON_ONE_CORE = ["allreduce", "sendrecv", "nonblocking", *POLLS]
BINDINGS = {"use mpi": [], "use mpi_f08": ["-DF08"]}
QUIETEST = 3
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
        """One run's cases. "floor" and "bare" (calls without a profiler) are nanoseconds."""
        lines = self.launch(program, *words, **options).stdout.splitlines()
        shutil.rmtree(self.job.spool, ignore_errors=True)
        rows = {row[1]: row for row in map(str.split, lines) if row[:1] == ["overhead"]}
        floor = float(rows["floor"][5])
        run = {case: float(row[5]) / floor for case, row in rows.items()} | {"floor": floor}
        if "allreduce" in rows:
            run["bare"] = geometric_mean(float(rows[case][3]) for case in ON_ONE_CORE)
            run["mean"] = geometric_mean(max(run[case], 0.01) for case in TIMED)
        return run

    def ours(self, program, *words, **settings):
        return self.floors(program, *words, library=self.job.build.library, **settings)

    def less_bindings(self, program):
        bindings, profiled = self.floors(program), self.ours(program)
        added = {case: profiled[case] - bindings[case] for case in TIMED + POLLS}
        return added | {"bare": max(bindings["bare"], profiled["bare"])}

    def in_turns(self, variants):
        """Each variant's runs. They take turns, so that a busy spell of the machine hits all."""
        rounds = [{name: run() for name, run in variants.items()} for _ in range(self.runs)]
        return {name: Runs([turn[name] for turn in rounds]) for name in variants}


class Runs:
    def __init__(self, runs):
        self.runs = runs

    def __getitem__(self, case):
        return median(run[case] for run in self.runs)

    @property
    def quietest(self):
        """A busy sibling thread of the core slows instructions, but not the floor. The bare calls
        show it. Targets are held against all runs."""
        return Runs(sorted(self.runs, key=lambda run: run["bare"])[:QUIETEST])

    def show(self, title, case, target=None, unit="floors"):
        figure(title, self[case], unit, target, f"{self.quietest[case]:.2f} in the quietest runs")


def show(floors, timed=None, mean=None, poll=None):
    floors.show("a bare call, which shows the machine's load", "bare", unit="ns")
    for case in TIMED:
        floors.show(case, case, timed)
    floors.show("geometric mean of those", "mean", mean)
    floors.show("sendrecv with a derived datatype", "derived", timed)
    floors.show("a loop over neighbours", "halo")
    floors.show("empty MPI_Iprobe", "poll", poll)
    floors.show("failed MPI_Test", "test", poll)


def show_against(title, floors, base):
    heading(title)
    floors.show("a bare call, which shows the machine's load", "bare", unit="ns")
    for case in TIMED + POLLS:
        note = f"{floors.quietest[case] - base.quietest[case]:.2f} in the quietest runs"
        figure(f"{case}, more than from C", floors[case] - base[case], "floors", 0.5, note)


def show_many(floors):
    heading("Added cost with many handles or sites, against ten")
    for what, count in {"requests": 10000, "communicators": 1000, "sites": 10000}.items():
        few, many = floors[f"few_{what}"], floors[f"many_{what}"]
        figure(f"{count:,} {what}", many / few, "x", 1.5, f"{many:.2f} against {few:.2f} floors")


def measure(bench, peers):
    build = bench.job.build
    program = build.compile(SOURCE, "-O2")
    whole_run = {"TRACE": "on", "TRACE_EVENTS": 8_000_000, "TIMEOUT": 0}
    variants = {
        "C": partial(bench.ours, program),
        "threads": partial(bench.ours, program, "multiple"),
        "traced": partial(bench.ours, program, **whole_run),
        "many": partial(bench.ours, build.compile("test/bench/overhead_many.c")),
    }
    for binding, flags in BINDINGS.items():
        words = [SOURCE, "-O2", "-DFORTRAN", *flags, ROOT / "test/bench/overhead.F90"]
        from_fortran = build.compile(*words, compiler=build.sibling("mpif90"))
        variants[binding] = partial(bench.less_bindings, from_fortran)
    for peer in peers:
        variants[peer] = partial(bench.floors, program, library=peer.resolve())
    return bench.in_turns(variants)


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
    parser.add_argument("--runs", type=int, default=9, help="each figure is their median")
    options = parser.parse_args()
    with scratch_job(options.build) as job:
        bench = Bench(job, options.runs)
        runs = measure(bench, options.peer)
        base = runs["C"]
        heading(f"Added to a call from C (the floor is {base['floor']:.1f} ns)")
        show(base, timed=1.6, mean=1.0, poll=0.35)
        base.show("a region's start and stop, by handle", "region_by_handle", 1.2)
        base.show("a region's start and stop, by name", "region_by_name", 1.4)
        for peer in options.peer:
            heading(f"Added by {peer.name}")
            show(runs[peer])
            figure("our mean against that", base["mean"] / runs[peer]["mean"], "x", 0.4)
        show_against("Under MPI_THREAD_MULTIPLE", runs["threads"], base)
        for binding in BINDINGS:
            show_against(f"From Fortran, {binding}", runs[binding], base)
        heading("With RANKSCOPE_TRACE=on and a window that holds the whole run")
        show(runs["traced"], timed=2, poll=2)
        show_many(runs["many"])
        polling_error(bench)


if __name__ == "__main__":
    main()
