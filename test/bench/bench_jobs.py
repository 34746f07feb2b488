"""`rankscope jobs` on 1,000 profiles, against h5py's opening them."""

import shutil
import statistics
import sys
import time

import figures

PROFILES = 1000
REPEATS = 15
OPEN_ALL = """
import h5py, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.h5"):
    h5py.File(path).close()
"""


def seconds(job, *words):
    start = time.perf_counter()
    job.run([sys.executable, *words], env={"PYTHONPATH": str(figures.ROOT / "python/src")})
    return time.perf_counter() - start


def main():
    options = figures.arguments(__doc__).parse_args()
    with figures.scratch_job(options.build) as job:
        slurm = {"SLURM_JOB_ID": "1200", "SLURM_STEP_ID": "0"}
        program = job.build.compile("examples/halo.c", "-lm", link=True)
        (profile,) = job.run([program, "1"], env=slurm).files
        full, empty = job.directory / "full", job.directory / "empty"
        full.mkdir()
        empty.mkdir()
        for number in range(PROFILES):
            shutil.copy(profile, full / f"{number}.h5")

        commands = (["-c", OPEN_ALL], ["-m", "rankscope", "jobs"])
        runs = [
            [seconds(job, *command, place) for command in commands for place in (full, empty)]
            for _ in range(REPEATS)
        ]
    h5py, h5py_start, ours, our_start = map(statistics.median, zip(*runs))
    figures.heading(f"rankscope jobs on {PROFILES:,} profiles")
    figures.figure("the whole command", ours, "s")
    figures.figure("against a script that opens each with h5py", ours / h5py, "x", 3)
    if h5py > h5py_start:
        ratio = (ours - our_start) / (h5py - h5py_start)
        figures.figure("the same without starting Python", ratio, "x", 3)
    else:
        print("  the same without starting Python: lost in the noise of the start")


if __name__ == "__main__":
    main()
