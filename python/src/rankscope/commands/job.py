"""Reports every step of a Slurm job: a table of them, the summary of each, and what they add up to.

JOBID is written as for Slurm: 1200 (a job, or a whole array), 1200_7 (a task), 1200.2 (a step).
"""

from __future__ import annotations

import argparse
import os
import re
from pathlib import Path

from .. import text
from ..catalog import Entry, entries
from ..errors import ProfileError
from ..limited_read import read_within_limits
from ..storage import Storage
from ..text import warn
from . import jobs, options

LARGEST = 1 << 30  # a larger file gets no more time to be read in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOBID", type=_job_and_step)
    parser.add_argument(
        "places",
        metavar="DIR",
        nargs="*",
        help="where to look, and below (default: . and the directory of RANKSCOPE_OUTPUT)",
    )
    options.add_format(parser)


def _job_and_step(word: str) -> tuple[str, str | None]:
    # `sbatch --parsable` adds ";cluster".
    match = re.fullmatch(r"(\d+(?:_\d+)?)(?:\.(\w+))?(?:;\S+)?", word.strip())
    if not match:
        raise argparse.ArgumentTypeError(f"{word!r} is not like 1200, 1200_7 or 1200.2")
    return match[1], match[2]


def _usual_places() -> list[str]:
    output = Path(os.environ.get("RANKSCOPE_OUTPUT", "").strip().partition("%")[0]).expanduser()
    directory = output if output.is_dir() else output.parent
    return list(dict.fromkeys([".", str(directory)])) if directory.is_dir() else ["."]


def _belongs(entry: Entry, job: str, step: str | None) -> bool:
    names = (entry.job, entry.array_task, entry.array_task.partition("_")[0])
    return job in names and step in (None, entry.step)


def _summary(entry: Entry) -> str:
    """In a site's directory, anyone may have left a file that claims to be of this job."""
    try:
        size = min(os.path.getsize(entry.file), LARGEST)
        return read_within_limits(lambda: Storage(entry.file).text("summary"), size).strip("\n")
    except (ProfileError, OSError) as error:
        warn(error)
        return "(no summary)"


def run(arguments: argparse.Namespace) -> int:
    job, step = arguments.job
    places = arguments.places or _usual_places()
    skipped: list[object] = []
    steps = [entry for entry in entries(places, skipped.append) if _belongs(entry, job, step)]
    # A working directory is full of the program's own HDF5 files.
    for message in skipped:
        if "not a Rankscope profile" not in str(message):
            warn(message)
    if not steps:
        name = job if step is None else f"{job}.{step}"
        raise ProfileError(
            f"no profile of job {name} under {' or '.join(places)}: name the directory after "
            "JOBID, or run rankscope-collect if the job was killed"
        )
    totals = jobs.Totals().add(steps)
    jobs.show(steps, totals, arguments.format)
    if arguments.format != "table":
        return 0
    for entry in steps:
        print(f"\n==> {text.printable(entry.file)} <==\n{text.printable_lines(_summary(entry))}")
    if len(steps) > 1:
        print(f"\nIn all: {totals}")
    return 0
