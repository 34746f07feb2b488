"""The split of the time into activities, against a program that measures the truth."""

import os

import figures
import pandas as pd

import rankscope

# Ranks, whether they share one CPU, and a round's microseconds of compute, sleep, I/O and MPI.
PLANTED = {
    "sleep": (2, False, 0, 100_000, 0, 0),
    "small writes": (2, False, 100, 0, 3000, 0),
    "all four, in long phases": (2, False, 100_000, 200_000, 150_000, 50_000),
    "all four, in phases of 1 ms": (2, False, 500, 1000, 1000, 500),
    "sleep and MPI that spins": (2, False, 0, 300, 0, 300),
    "2 ranks on a CPU": (2, True, 10_000, 0, 0, 0),
    "2 ranks on a CPU, with MPI": (2, True, 1000, 0, 0, 500),
    "4 ranks on a CPU, with all four": (4, True, 3000, 3000, 2000, 1000),
}


def measure(job, name, seconds):
    ranks, is_crowded, compute, sleep, io, mpi = PLANTED[name]
    busy = (compute + mpi) * ranks if is_crowded else compute + 2 * mpi
    rounds = int(seconds * 1e6 / (busy + sleep + io))
    program = job.build.compile("test/activities/planted.c")
    crowd = ["taskset", "-c", min(os.sched_getaffinity(0))] if is_crowded else []
    result = job.mpirun(
        *crowd, program, rounds, compute, sleep, io, mpi, ranks=ranks, OUTPUT="run.h5"
    )
    lines = map(str.split, result.stdout.splitlines())
    truth = pd.DataFrame(dict(zip(words[1::2], map(float, words[2::2]))) for words in lines).sum()
    truth /= truth.sum()
    totals = rankscope.load(job.directory / "run.h5").activity_totals
    errors = totals.set_index("activity")["share"].sub(truth, fill_value=0).abs()
    note = ", ".join(f"{kind} {share:.0%}" for kind, share in truth.items() if share >= 0.005)
    figures.figure(f"{name}: {errors.idxmax()}", 100 * errors.max(), "points", 3, note)


def main():
    parser = figures.arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=4, help="about how long each run lasts")
    parser.add_argument("--only", nargs="+", choices=PLANTED, default=list(PLANTED))
    options = parser.parse_args()
    with figures.scratch_job(options.build) as job:
        figures.heading("Planted splits: the activity whose share of the core time is most wrong")
        for name in options.only:
            measure(job, name, options.seconds)


if __name__ == "__main__":
    main()
