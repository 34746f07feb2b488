"""Shows a profile: by default, the summary that the job printed."""

from __future__ import annotations

import argparse

from ..storage import Storage
from ..text import printable_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a profile")


def run(arguments: argparse.Namespace) -> int:
    print(printable_lines(Storage(arguments.file).text("summary").rstrip("\n")))
    return 0
