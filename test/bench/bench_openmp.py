"""What OpenMP's constructs cost, and its efficiencies against a program that measures the truth."""

import figures
import numpy as np
from openmp.runtimes import compile_for

import rankscope

# What openmp.c prints: the name, its threads, and the target in nanoseconds for each.
COSTS = [
    ("region of 1 thread", 1, 150),
    ("region of 2 threads", 2, 150),
    ("barrier of 2 threads", 2, None),
    ("lock that is free", 1, None),
    ("task and taskwait", 1, None),
]
# Microseconds alone, on the first thread and on the second, and how these share.
PLANTED = {
    "even": (0, 1000, 1000),
    "serial": (1000, 1000, 1000),
    "uneven": (0, 1500, 500),
    "short": (20, 40, 20),
    "barrier": (0, 900, 100, "barrier"),
    "tasks": (300, 1000, 500, "tasks"),
    "critical": (0, 600, 400, "critical"),
}
FACTORS = ["openmp_serialisation", "openmp_load_balance", "openmp_scheduling"]
SETTINGS = {"OUTPUT": "run.h5", "SUMMARY": "off"}


def measure_costs(job, runtime, rounds):
    program = compile_for(job.build, runtime, "test/bench/openmp.c", "-O2")
    preload = ["env", f"LD_PRELOAD={job.build.preload}", program]
    ways = {"bare": [program], "measured": preload, "idle": [*preload, "unmeasured"]}
    times = {way: [] for way in ways}
    for _ in range(rounds):
        for way, command in ways.items():
            times[way].append(job.run(command, **SETTINGS).stdout.split())
    bare, measured, idle = (np.array(each, float).min(axis=0) for each in times.values())
    figures.heading(f"{runtime}: added for each thread")
    for i, (name, threads, target) in enumerate(COSTS):
        note = f"bare {bare[i]:.0f} ns; not profiled {(idle[i] - bare[i]) / threads:+.0f} ns"
        figures.figure(name, (measured[i] - bare[i]) / threads, "ns", target, note, digits=0)


def measure_efficiencies(job, runtime):
    program = compile_for(job.build, runtime, "test/openmp/planted.c")
    figures.heading(f"{runtime}: worst error of the three efficiencies and their product")
    for name, planted in PLANTED.items():
        rounds = 500_000 // (planted[0] + max(planted[1:3]))
        command = ["env", f"LD_PRELOAD={job.build.preload}", program, rounds, *planted]
        truth = np.array(job.run(command, **SETTINGS).stdout.split(), float)
        meta = rankscope.load(job.directory / "run.h5").meta
        found = np.array([meta[key] for key in (*FACTORS, "openmp_efficiency")])
        error = 100 * abs(found - [*truth, truth.prod()]).max()
        note = " x ".join(f"{share:.0%}" for share in truth)
        figures.figure(name, error, "points", 3, note)


def main():
    parser = figures.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs for each cost")
    options = parser.parse_args()
    with figures.scratch_job(options.build) as job:
        for runtime in ("libgomp", "libomp"):
            measure_costs(job, runtime, options.rounds)
            measure_efficiencies(job, runtime)


if __name__ == "__main__":
    main()
