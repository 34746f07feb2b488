"""Finalize at scale: real writers, made-up records and a modelled network."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from figures import ROOT, arguments, figure, heading, scratch_job

MEGABYTE = 1e6
PARTS = {
    "node": "the slowest node reads its ranks",
    "totals": "totals go up and down, and the root judges",
    "rows": "rows are packed, and placed by the root",
    "disk": "the root waits for this machine's disk",
}
ONE_RANK = """
import sys, time, rankscope
profile = rankscope.load(sys.argv[1])
profile.table("settings")  # loads pandas
start = time.perf_counter()
rows = profile.table("calls", rank=int(sys.argv[2]))
assert len(rows) > 0
print(time.perf_counter() - start)
"""


def python(*words):
    """Runs Python; gives its seconds, peak bytes and output."""
    start = time.perf_counter()
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python/src")}
    command = [sys.executable, *map(str, words)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss * 1024, output


def measure_finalize(job, ranks, at_most):
    result = job.run([job.build.directory / "test/output/output_scale_model", ranks], timeout=600)
    assert "straggler" in result.stderr, result.stderr
    model = json.loads(result.stdout)
    (written,) = result.files
    size = written.stat().st_size
    written.unlink()

    heading(
        f"Finalize of {model['ranks']:,} ranks, 128 a node, with 2,000 stacks each. "
        f"The network is modelled: {model['bandwidth'] / 1e9:g} GB/s and "
        f"{model['latency'] * 1e6:g} us a message"
    )
    figure("critical path", sum(model[part] for part in PARTS), "s", at_most)
    for part, name in PARTS.items():
        figure(f"  {name}", model[part], "s")
    memory = max(level["memory"] for level in model["levels"])
    figure("memory of the largest process", memory / MEGABYTE, "MB", 512)
    for depth, level in enumerate(model["levels"]):
        note = f"{level['memory'] / MEGABYTE:.0f} MB of memory"
        if depth:
            up, down, pieces = (level[way] / MEGABYTE for way in ("up", "down", "pieces"))
            note += f"; its link: {up:.2f} MB up, {down:.2f} down, {pieces:.1f} of rows"
        name = f"CPU time of the writer above {level['nodes'] - 1:,} nodes"
        figure(name, level["cpu"], "s", note=note)
    figure("the file", size / MEGABYTE, "MB")


def measure_collecting(job, ranks):
    cores = len(os.sched_getaffinity(0))
    heading(f"Merging {ranks:,} ranks of 50 stacks on {cores} cores, as rankscope-collect does")
    start = time.perf_counter()
    program = job.build.directory / "test/output/output_scale"
    (written,) = job.run([program, ranks, cores, 50], timeout=3600).files
    figure("time, making up the records included", time.perf_counter() - start, "s")
    figure("the file", written.stat().st_size / MEGABYTE, "MB")
    return written


def measure_reading(job, path, ranks):
    heading("Reading that file")
    figure("rankscope report", python("-m", "rankscope", "report", path)[0], "s", 2)
    page = job.directory / "page.html"
    seconds, peak, _ = python("-m", "rankscope", "report", path, "--html", page)
    figure("the HTML page: time", seconds, "s", 30)
    figure("the HTML page: memory", peak / MEGABYTE, "MB", 2000)
    figure("the HTML page: size", page.stat().st_size / MEGABYTE, "MB", 10)
    figure("one rank's calls", float(python("-c", ONE_RANK, path, ranks // 2)[2]) * 1e3, "ms")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--ranks", type=int, default=100_000, help="of the file to read")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="save the profile as FILE")
    options = parser.parse_args()
    with scratch_job(options.build) as job:
        measure_finalize(job, 100_000, 3)
        measure_finalize(job, 1_000_000, 30)
        path = measure_collecting(job, options.ranks)
        if options.keep:
            path = shutil.move(path, options.keep)
        measure_reading(job, Path(path), options.ranks)


if __name__ == "__main__":
    main()
