"""Shows what got slower or faster from run A to run B, by activity, region, function and site.

Times are the mean rank's, so the runs may have different numbers of ranks. The exit status is 1 for
a regression beyond --threshold, 2 for an error, and otherwise 0.
"""

from __future__ import annotations

import argparse
import math
import re
import sys

import pandas as pd

from .. import costs, overview, paths, samples, text, writers
from ..compare import NOISE, diff, regressions
from ..errors import ProfileError
from ..listings import NOTICEABLE_SHARE, Field, listing
from ..profile import Profile, load
from ..text import warn
from . import options

EXIT_REGRESSION = 1
TITLES = {
    "activity": "Activities",
    "region": "Regions",
    "code": "Code outside MPI, by sample",
    "construct": "Parallel regions",
    "function": "{} functions",
    "site": "Call sites",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="A", help="the earlier profile")
    parser.add_argument("after", metavar="B", help="the later one")
    parser.add_argument(
        "--threshold",
        type=_percentage,
        metavar="PERCENT",
        help="exit with 1 if the wall time grew by more than this, such as 5 or 5%%",
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help="also if one region, MPI function or site grew by that share of A's wall time",
    )
    options.add_top(parser)
    options.add_format(parser)


def _percentage(word: str) -> float:
    # A comma before three digits could also be a thousands separator.
    match = re.fullmatch(r"\+?(\d+\.?|\d*\.\d+|\d+,\d\d?)\s*%?", word.strip())
    if not match:
        raise argparse.ArgumentTypeError(f"{word!r} is not a percentage such as 5 or 2.5%")
    return float(match[1].replace(",", ".")) / 100


def run(arguments: argparse.Namespace) -> int:
    if arguments.strict and arguments.threshold is None:
        raise ProfileError("--strict needs --threshold")
    before, after = load(arguments.before), load(arguments.after)
    rows = diff(before, after)
    if arguments.format == "table":
        _print_runs(before, after, rows.iloc[0])
        _print_changes(rows, options.top(arguments), overview.kinds_of_calls(after))
    else:
        writers.print_frame(rows, arguments.format)
        for profile in filter(overview.shortage, (before, after)):
            warn(f"{profile.path}: {overview.shortage(profile)}")
    sys.stdout.flush()
    if arguments.threshold is None:
        return 0
    for profile in (before, after):
        if not profile.meta["complete"]:
            raise ProfileError(f"{profile.path} is incomplete, so no threshold can be judged")
    grown = regressions(rows, arguments.threshold, strict=arguments.strict)
    for name, change in grown[["name", "change"]].to_numpy():
        share = f"{arguments.threshold * 100:g}% of A's wall time"
        warn(f"regression: {name} grew by {text.seconds(change)}, more than {share}")
    return EXIT_REGRESSION if len(grown) else 0


def _relative(before: float, after: float) -> str:
    if math.isnan(before) or math.isnan(after):
        return "new" if math.isnan(before) else "gone"
    if not before:
        return text.UNKNOWN
    return f"{after / before - 1:+.1%}" if after < 3 * before else f"{after / before:,.1f}x"


def _verdict(before: Profile, after: Profile, wall: pd.Series[float]) -> str:
    relative = _relative(wall["before"], wall["after"])
    change = f"wall time {text.signed_seconds(wall['change'])} ({relative})"
    short = [letter for letter, run in (("A", before), ("B", after)) if overview.shortage(run)]
    if short:
        return (
            f"No verdict on the code: {change}, but {' and '.join(short)} lacked CPUs. Compare "
            "runs that have a free core for each thread."
        )
    verdict = "slower" if wall["change"] > 0 else "faster" if wall["change"] < 0 else "the same"
    return f"B is {verdict}: {change}."


def _print_runs(before: Profile, after: Profile, wall: pd.Series[float]) -> None:
    for letter, profile in (("A", before), ("B", after)):
        print(text.printable(f"{letter}  {profile.path} ({overview.one_line(profile)})"))
        for notice in filter(None, [overview.incomplete(profile), overview.shortage(profile)]):
            print(text.wrapped(notice, "   "))
    for doubt in costs.unlike([before.meta, after.meta]):
        print(text.wrapped(doubt))
    print(f"\n{text.wrapped(_verdict(before, after, wall))}\n")
    metas = (before.meta, after.meta)
    figures = [["wall time", *(text.seconds(meta["wall_time"]) for meta in metas)]]
    figures.append(["core-hours", *(text.number(meta["core_hours"]) for meta in metas)])
    efficiencies = [overview.efficiencies(profile) for profile in (before, after)]
    for name in efficiencies[0] | efficiencies[1]:
        shares = (text.percent(each.get(name, math.nan)) for each in efficiencies)
        figures.append([name.replace("_", " ").replace("openmp", "OpenMP"), *shares])
    kinds = (", ".join(dict.fromkeys(p.findings["kind"])) or "none" for p in (before, after))
    print(text.table(["", "A", "B"], figures, "lrr"))
    print("findings in A: {}; in B: {}".format(*map(text.printable, kinds)))


def _print_changes(rows: pd.DataFrame, top: int | None, calls: str) -> None:
    def seconds(value: float) -> str:
        return "-" if math.isnan(value) else text.seconds(value)

    fields = [
        Field("A", "before", seconds),
        Field("B", "after", seconds),
        Field("change", "change", text.signed_seconds),
        Field("relative", "relative", str),
        Field("on the slowest rank", "slowest", text.signed_seconds),
    ]
    least = 0 if top is None else NOTICEABLE_SHARE * rows[["before", "after"]].iloc[0].max()
    rows = rows.assign(
        relative=[_relative(*times) for times in rows[["before", "after"]].to_numpy()],
        slowest=rows["slowest_after"].fillna(0) - rows["slowest_before"].fillna(0),
    )
    for kind in TITLES:
        title, present = TITLES[kind].format(calls), rows[rows["kind"] == kind]
        if present.empty and kind in ("activity", "construct"):
            continue
        changed = present[present[["change", "slowest"]].abs().max(axis=1) >= least]
        if kind == "region":
            changed = changed.assign(name=changed["name"].map(paths.shown))
        if kind == "code":  # the title says that all are sampled
            changed = changed[~changed["quality"].str.contains(NOISE) | (top is None)]
            marks = [samples.without(each, samples.SAMPLED) for each in changed["quality"]]
            changed = changed.assign(quality=marks)
        if kind == "code" and changed.empty:
            print(f"\n{title}: no change beyond chance\n" if len(present) else "", end="")
        elif changed.empty:
            print(f"\n{title}: {'no change above 0.1% of the run' if len(present) else 'none'}")
        else:
            heading = f"{title} (time of the mean {'core' if kind == 'activity' else 'rank'})"
            print(f"\n{listing(heading, changed, top, Field(kind, 'name'), *fields)}")
