"""What Rankscope adds to a call from mpi4py, whose site is the script's line."""

import sys
from statistics import median

from figures import arguments, figure, heading, scratch_job

RUNS = 3
LOOP = """
import time
from mpi4py import MPI

def measure(world=MPI.COMM_WORLD, data=bytearray(8)):
    best = 1
    for _ in range(40):
        {padding}
        start = time.thread_time()
        for _ in range(2000):
            world.Send(data, MPI.PROC_NULL)
        best = min(best, (time.thread_time() - start) / 2000)
    print(best * 1e9)

measure()
"""


def nanoseconds(job, lines, preload):
    """The line's place in its function is checked in each call, so its length counts."""
    script = job.directory / "loop.py"
    script.write_text(LOOP.format(padding="x = max(best, 0) + len(data)\n        " * lines))
    options = {"ranks": 1, "preload": preload, "OUTPUT": "loop.h5"}
    options["env"] = {"MPI4PY_LIBMPI": str(job.build.mpi_library)}
    return median(float(job.mpirun(sys.executable, script, **options).stdout) for _ in range(RUNS))


def main():
    with scratch_job(arguments(__doc__).parse_args().build) as job:
        heading(f"A call from Python {sys.version.split()[0]}")
        bare = nanoseconds(job, 0, preload=False)
        for name, lines in (("a short function", 0), ("line 200 of a function", 200)):
            added = nanoseconds(job, lines, preload=True) - bare
            figure(f"added to Send, in {name}", added, "ns", note=f"bare {bare:.0f} ns", digits=0)


if __name__ == "__main__":
    main()
