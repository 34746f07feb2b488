"""How long rankscope-collect takes to look at a running job of 32 ranks."""

import os
import statistics
import time

import figures
from survival import stuck

RANKS = 32


def median_seconds(job, *arguments):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        stuck.collect(job, *arguments)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main():
    build = figures.arguments(__doc__).parse_args().build
    figures.heading(f"A hung job of {RANKS} ranks, which spin as they wait (median of 5)")
    os.nice(19)  # as the ranks are, so that the collector has no advantage over them
    with figures.scratch_job(build) as job, stuck.hung(job, "deadlock", ranks=RANKS):
        figures.figure("snapshot: file and summary", median_seconds(job), "s", at_most=1)
        figures.figure("where the ranks are", median_seconds(job, "--where"), "s")


if __name__ == "__main__":
    main()
