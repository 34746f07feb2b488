"""Predicts what speeding up a region or function would save, from a run with RANKSCOPE_TRACE=on.

Ranks the regions (without any, the stretches between MPI call sites) by the share of the traced
window that they would save. Then shows the critical path, the cost of the network, and the waits.

  rankscope whatif app.h5
  rankscope whatif app.h5 --region solve --reduction 30%
  rankscope whatif app.h5 --function PairLJCut::compute
"""

from __future__ import annotations

import argparse
import math
import re

from ..errors import ProfileError
from ..profile import load
from ..text import warn
from ..whatif import analyse, report
from ..whatif.analysis import GROUPINGS
from ..whatif.trace import MAX_EVENTS


def _fraction(text: str) -> float:
    number, percent, rest = re.sub(r"\s", "", text).replace(",", ".").partition("%")
    try:
        value = float(number) / (100 if percent else 1)
    except ValueError:
        value = math.nan
    if rest or not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no share from 0 to 1, such as 0.3 or 30%")
    return value


def _positive(text: str) -> int:
    digits = re.sub(r"[,_ ](?=\d{3}(\D|$))", "", text.strip())
    if not digits.isdecimal() or int(digits) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 1 up")
    return int(digits)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a profile with a trace")
    parser.add_argument(
        "--region",
        "--function",
        metavar="NAME",
        help="answer for one region, path, stretch or sampled function",
    )
    parser.add_argument(
        "--reduction",
        type=_fraction,
        metavar="SHARE",
        help="with --region: how much of its time goes, such as 0.3 or 30%% (default: 0 to 100%%)",
    )
    parser.add_argument(
        "--by", type=str.lower, choices=GROUPINGS, help="what to rank (default: regions, if any)"
    )
    parser.add_argument(
        "--top", type=_positive, default=10, metavar="N", help="rows in each table (default: 10)"
    )
    parser.add_argument(
        "--max-events",
        type=_positive,
        default=MAX_EVENTS,
        metavar="N",
        help=f"of a larger trace, use the beginning (default: {MAX_EVENTS:,}, which take 7 GB)",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.reduction is not None and arguments.region is None:
        raise ProfileError(
            "--reduction needs --region or --function; the ranking shows every reduction"
        )
    analysis = analyse(load(arguments.file), arguments.max_events)
    if arguments.region is None:
        sections = report.overview(analysis, arguments.by, arguments.top)
    else:
        sections = report.one_region(analysis, arguments.region, arguments.reduction)
    print("\n\n".join(sections), flush=True)
    for doubt in analysis.doubts:
        warn(doubt)
    return 0
