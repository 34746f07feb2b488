"""Finalize at scale: the real delivery tree, merge and writer, fed with made-up records."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from figures import ROOT, arguments, figure, heading, scratch_job

MEGABYTE = 1e6
ONE_RANK = """
import sys, time, rankscope
profile = rankscope.load(sys.argv[1])
profile.table("settings")  # loads pandas
start = time.perf_counter()
rows = profile.table("calls", rank=int(sys.argv[2]))
assert len(rows) > 0
print(time.perf_counter() - start)
"""


def write_profile(job, ranks):
    """Gives the driver's figures and the file."""
    result = job.run([job.build.directory / "test/output/output_scale", ranks], timeout=3600)
    assert "straggler" in result.stderr, result.stderr
    (written,) = result.files
    return json.loads(result.stdout), written.rename(job.directory.parent / f"{ranks}.h5")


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


def measure_writing(job, ranks):
    heading(f"Writing {ranks:,} ranks of 100 call rows, 30 regions and 26 neighbours")
    tenth, _ = write_profile(job, ranks // 10)
    whole, path = write_profile(job, ranks)
    figure("time until the file is safe", whole["seconds"], "s", 60)
    figure("processor time of the writer", whole["writer_seconds"], "s")
    note = f"{tenth['seconds']:.2f} s"
    figure("against a tenth of the ranks", whole["seconds"] / tenth["seconds"], "x", 12, note)
    note = f"a tenth of the ranks: {tenth['writer_bytes'] / MEGABYTE:.0f} MB"
    figure("memory of the writer", whole["writer_bytes"] / MEGABYTE, "MB", 512, note)
    figure("memory of all simulated ranks", whole["rank_bytes"] / MEGABYTE, "MB", 512)
    figure("ranks that rank 0 receives from", whole["root_neighbours"])
    figure("one rank's record", whole["record_bytes"] / 1e3, "kB")
    figure("the file", path.stat().st_size / MEGABYTE, "MB")
    return path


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
    parser.add_argument("--ranks", type=int, default=100_000, help="the targets are for 100,000")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="save the profile as FILE")
    options = parser.parse_args()
    with scratch_job(options.build) as job:
        path = measure_writing(job, options.ranks)
        if options.keep:
            path = shutil.move(path, options.keep)
        measure_reading(job, Path(path), options.ranks)


if __name__ == "__main__":
    main()
