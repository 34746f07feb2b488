"""Whole programs on 2 ranks, with the library and without, in alternating pairs of runs."""

import re
import shutil
import time
from pathlib import Path
from statistics import median, quantiles

from figures import arguments, figure, heading, scratch_job

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def launch(job, words, preload, wrapper=()):
    """`preload` is a library, or empty."""
    command = job.mpi_command(*wrapper, "env", preload=False)
    command[1:1] = ["--bind-to", "core"]
    command += [f"LD_PRELOAD={preload}", *words]
    (job.directory / "hpccoutf.txt").unlink(missing_ok=True)
    start = time.perf_counter()
    result = job.run(command, OUTPUT="profile.h5")
    return time.perf_counter() - start, result


def compare(job, name, words, pairs, at_most, peers=()):
    """From the launcher's start to its end, so writing the file is included."""
    seconds = {library: [] for library in ("", job.build.library, *peers)}
    for pair in range(pairs):
        for library in list(seconds)[:: -1 if pair % 2 else 1]:
            seconds[library].append(launch(job, words, library)[0])
    bare = seconds.pop("")
    for library, times in seconds.items():
        ratios = [taken / base for taken, base in zip(times, bare)]
        low, _, high = quantiles(ratios)
        note = f"middle half {low:.3f} to {high:.3f}; bare {median(bare):.2f} s"
        if library in peers:
            figure(f"  the same with {library.name}", median(ratios), "x", note=note, digits=3)
            ours = median(a / b for a, b in zip(seconds[job.build.library], times))
            figure(f"  Rankscope against {library.name}", ours, "x", 1, digits=3)
        else:
            figure(f"{name}, against bare", median(ratios), "x", at_most, note, digits=3)


def added_megabytes(job, words):
    def peaks(preload):
        timer = ["time", "--append", "--output=peaks", "--format=%M"]
        launch(job, words, preload, timer)
        kilobytes = [int(word) for word in (job.directory / "peaks").read_text().split()]
        (job.directory / "peaks").unlink()
        return max(kilobytes) / 1024

    return median(peaks(job.build.library) - peaks("") for _ in range(3))


def lammps(job, steps):
    text = re.sub(r"^run\s.*", f"run {steps}", MELT.read_text(), flags=re.MULTILINE)
    (job.directory / f"in.{steps}").write_text(text)
    return ["lmp", "-in", f"in.{steps}", "-log", "none", "-screen", "none"]


def hpcc(job, order):
    text = re.sub(r"^\d+ +Ps", "1 Ps", HPCC_INPUT.read_text(), flags=re.MULTILINE)
    text = re.sub(r"^\d+ +Ns", f"{order} Ns", text, flags=re.MULTILINE)
    (job.directory / "hpccinf.txt").write_text(text)
    return ["hpcc"]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--pairs", type=int, default=11, help="of runs, for each program")
    parser.add_argument("--peer", type=Path, action="append", default=[], help="another profiler")
    options = parser.parse_args()
    with scratch_job(options.build) as job:
        # Users' defaults, not the tests', which shorten MPI's own start.
        del job.environment["OMPI_MCA_pml"]
        job.environment["OMPI_MCA_mpi_yield_when_idle"] = "0"
        heading("Whole programs")
        empty = job.build.compile("test/bench/overhead_empty.c")
        compare(job, "start and finish only", [empty], 3 * options.pairs, 1.07, options.peer)
        figure("  its profile", (job.directory / "profile.h5").stat().st_size / 1e3, "kB", digits=0)
        if not (MELT.exists() and HPCC_INPUT.exists() and shutil.which("time")):
            print("  skipped: LAMMPS and HPC Challenge with their examples, or time, are missing")
            return
        compare(job, "LAMMPS melt, 5,000 steps", lammps(job, 5000), options.pairs, 1.01)
        for order in (1000, 3000):
            compare(job, f"HPC Challenge, N = {order:,}", hpcc(job, order), options.pairs, 1.01)
        heading("Peak resident memory added to a rank")
        for steps in (250, 2500):
            added = added_megabytes(job, lammps(job, steps))
            figure(f"LAMMPS melt, {steps:,} steps", added, "MB", 4)
        figure("HPC Challenge", added_megabytes(job, hpcc(job, 1000)), "MB", 4)


if __name__ == "__main__":
    main()
