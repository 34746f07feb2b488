"""What the benchmarks share: their arguments, a place to run, and one way to print a figure."""

import argparse
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "test"), str(ROOT / "python/src")]

from harness import Build, Job  # noqa: E402


def arguments(description):
    """A parser with --build, for a benchmark to add to."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build to measure")
    return parser


@contextmanager
def scratch_job(build_directory):
    """A Job, with its Build as job.build, in a directory that is removed afterwards."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Job(Build(build_directory, Path(scratch)), Path(scratch))


def heading(text):
    print(f"\n{text}", flush=True)


def figure(name, value, unit="", at_most=None, note="", digits=2):
    """Prints a measured value, beside its target if it has one."""
    target = ""
    if at_most is not None:
        target = f"target <= {at_most:g} {'met' if value <= at_most else 'MISSED'}"
    print(f"  {name:<46} {value:>9.{digits}f} {unit:<7} {target:<22} {note}".rstrip(), flush=True)
