"""`rankscope site` on a month of 100,000 jobs.

The month is test/accounting/made_up.py's: files that hold a digest and its checksums, but no HDF5
data, in a directory for each user and day. What real files add to indexing is measured on copies of
a real profile, and of two that have no digest. All files are in the page cache.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import figures
import h5py
from accounting import made_up

from rankscope.site.index import default_place
from rankscope.site.questions import GROUPS

COPIES = 1000
FIRST_UID = 61000


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def cost(*command):
    start = time.perf_counter()
    environment = {**os.environ, "PYTHONPATH": str(figures.ROOT / "python/src")}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)


def rankscope(*words):
    return cost(sys.executable, "-m", "rankscope", *words)


def indexing(name, directory, profiles, at_most=None):
    spent = rankscope("site", directory, "--update")
    note = f"CPU {spent.cpu / profiles * 1e3:.2f} ms, {spent.megabytes:.0f} MB"
    figures.figure(name, spent.wall / profiles * 1e3, "ms", at_most, note)


def copies(profile, directory, count):
    directory.mkdir()
    for number in range(count):
        shutil.copy(profile, directory / f"{number}.h5")
    return directory


def write_month(directory, jobs):
    for user, content in made_up.month(jobs):
        meta = content["meta"]
        path = made_up.write(directory / f"{user}/{meta['date'][:10]}/{meta['run']}.h5", content)
        if os.geteuid() == 0:
            os.chown(path, FIRST_UID + user, -1)
    return sum(1 for _ in directory.glob("*/*/*.h5"))


def questions(month, page):
    asked = [["--by", group] for group in GROUPS]
    asked += [["--show", topic] for topic in ("jobs", "late_nodes", "slowdowns", "libraries")]
    asked += [["--by", "host", "--since", "2026-03-09"], ["--user", str(FIRST_UID), "--html", page]]
    commands = [["site", month, "--no-update", *words] for words in asked]
    commands.append(["jobs", "--index", month, "--sort", "lost", "--top", "10"])
    names = [" ".join(words).removesuffix(page) for words in asked] + ["jobs --index --sort lost"]
    most = 0
    for name, command in zip(names, commands):
        spent = rankscope(*command)
        figures.figure(name, spent.wall, "s", 2, f"CPU {spent.cpu:.2f} s, {spent.megabytes:.0f} MB")
        most = max(most, spent.megabytes)
    spent = rankscope("site", month, "--no-update", "--html", page)
    note = f"CPU {spent.cpu:.2f} s, {spent.megabytes:.0f} MB"
    figures.figure("--html, which asks all of these", spent.wall, "s", note=note)
    part = rankscope("site", month, "--no-update", "--html", page, "--since", "2026-03-03")
    figures.figure("--html --since its second day", part.wall, "s", note=f"CPU {part.cpu:.2f} s")
    figures.figure("the most memory", max(most, spent.megabytes), "MB", 500, digits=0)


def main():
    parser = figures.arguments(__doc__)
    parser.add_argument("--jobs", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a directory for the month, to use it again")
    options = parser.parse_args()
    with figures.scratch_job(options.build) as job:
        figures.heading("Indexing, for each profile, on one core and with Python's start")
        program = job.build.compile("examples/halo.c", "-lm", link=True)
        (profile,) = job.mpirun(program, "20", preload=False).files
        indexing("a real profile", copies(profile, job.directory / "real", COPIES), COPIES, 5)
        released = figures.ROOT / "test/fixtures/format-1.h5"
        old = copies(released, job.directory / "released", COPIES)
        indexing("one of release 0.1.0", old, COPIES, 5)
        with h5py.File(profile, "r+") as file:
            file.attrs["command"] = "withheld"
        edited = copies(profile, job.directory / "edited", COPIES)
        indexing("one edited through HDF5", edited, COPIES, 5)
        month = options.keep or job.directory / "month"
        if not month.exists():
            profiles = write_month(month, options.jobs)
            indexing(f"the month's {profiles:,}", month, profiles, 5)
        figures.figure("the month's index", default_place(month).stat().st_size / 1e6, "MB")

        figures.heading("An update that finds nothing new")
        update = min(rankscope("site", month, "--update") for _ in range(2))
        figures.figure("rankscope site --update", update.wall, "s", note=f"CPU {update.cpu:.2f} s")
        find = min(cost("find", month, "-name", "*.h5", "-ctime", "+90") for _ in range(2))
        figures.figure("find -ctime", find.wall, "s", note=f"CPU {find.cpu:.2f} s")

        figures.heading(f"Questions on {options.jobs:,} jobs")
        questions(month, str(job.directory / "site.html"))


if __name__ == "__main__":
    main()
