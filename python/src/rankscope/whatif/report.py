"""The answers as text, in sections."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan

import pandas as pd

from .. import places
from ..samples import short_name
from ..text import percent, printable, seconds, shorten, table, wrapped
from .analysis import Analysis
from .functions import ASSUMPTION
from .ranking import COLUMNS
from .targets import ARROW, OUTSIDE, bare_function

CANDIDATES = 50
BARS = " \u2581\u2582\u2583\u2584\u2585\u2586\u2587\u2588"
PATH_HEADINGS = ["Critical path by call site", "work before", "in the call"]
THROUGHPUT_ASSUMPTION = (
    "Throughput assumes that the window is typical of the run, and that the same visits then take "
    "less time."
)


def _share(fraction: float) -> str:
    return percent(round(fraction, 3) + 0.0)  # never "-0.0%"


def _bars(savings: list[float], tallest: float) -> str:
    steps = (len(BARS) - 1) / max(tallest, 1e-3)
    return "".join(BARS[max(round(saving * steps), 1)] for saving in savings)


def _ranking(analysis: Analysis, ranking: pd.DataFrame, by: str) -> str:
    shown = ["saving_10", "saving_50", "saving_100"]
    tallest = ranking["saving_100"].max()
    rows = [
        [
            f"#{number}"
            if by == "stretch"
            else shorten(short_name(row["name"]) if by == "function" else row["name"], 32),
            *(_share(row[column]) for column in ["share", "critical", *shown]),
            _bars([row[column] for column in COLUMNS], tallest),
            _share(analysis.balance(row["name"])),
        ]
        for number, row in enumerate(ranking.to_dict("records"), 1)
    ]
    headings = [by, "time", "critical", "-10%", "-50%", "-100%", "0 to -100%", "balanced"]
    title = f"Share of the window saved if a {by} took less time, or were balanced over the ranks"
    return f"{title}\n{table(headings, rows, 'lrrrrrlr')}"


def _stretch_key(analysis: Analysis, ranking: pd.DataFrame) -> Iterator[str]:
    for number, (name, description) in enumerate(ranking[["name", "description"]].values, 1):
        sites, calls = name.split(ARROW, 1), description.split(ARROW, 1)
        if places.is_address(name):  # it says nothing, and `#1` can be typed instead
            first, second = (shorten(_at(analysis, *end), 90) for end in zip(calls, sites))
            yield f"#{number:<3}{printable(first)}\n {ARROW[1:]}{printable(second)}"
        else:
            ends = ARROW.join(shorten(end, 46) for end in calls)
            yield f"#{number:<3}{printable(name)}\n    {printable(ends)}"


def _at(analysis: Analysis, call: str, site: str) -> str:
    """`call` is "FUNCTION in CALLER", or the function alone. Beside a name, an offset is enough."""
    if " in " not in call and site in analysis.sampled_callers:
        return places.in_function(site, f"{call} under {analysis.sampled_callers[site]}")
    if " in " not in call:
        return call if call == site else f"{call} at {site}"
    return places.in_function(site, call)


def _place(analysis: Analysis, row: dict[object, object]) -> str:
    if not row["function"]:
        return "(end)"
    site = str(row["site"])
    caller = shorten(bare_function(str(row["caller"])), 36 if places.is_address(site) else 26)
    call = f"{row['function']} in {caller}" if caller else str(row["function"])
    if places.is_address(site):
        return shorten(_at(analysis, call, site), 70)
    return f"{call} at {shorten(site, max(64 - len(call), 12))}"


def critical_path(analysis: Analysis, top: int) -> tuple[str, list[list[str]]]:
    """Its ranks and regions in words, and its call sites as rows under PATH_HEADINGS."""
    path = analysis.critical_path()

    def largest(keys: list[str]) -> pd.DataFrame:
        shares = path.groupby(keys)[["time", "work", "transfer"]].sum() / analysis.window
        shares = shares.nlargest(top, "time").reset_index()
        return shares[shares["time"] >= 0.0005]

    def listed(key: str) -> str:
        shares = largest([key])
        names = (OUTSIDE if name == "" else shorten(str(name), 40) for name in shares[key])
        return ", ".join(f"{name} ({_share(part)})" for name, part in zip(names, shares["time"]))

    sentences = [f"The critical path runs through ranks {listed('rank')}."]
    if analysis.grouping == "region":
        sentences.append(f"Its innermost regions are {listed('region')}.")
    rows = [
        [_place(analysis, row), _share(row["work"]), _share(row["transfer"])]
        for row in largest(["function", "site", "caller"]).to_dict("records")
    ]
    return " ".join(sentences), rows


def network(analysis: Analysis) -> str:
    ideal = analysis.ideal_network()
    return (
        f"An ideal network would save {_share(ideal.saving)}. Communication efficiency "
        f"{_share(ideal.communication)} = serialisation {_share(ideal.serialisation)} x transfer "
        f"{_share(ideal.transfer)}."
    )


def _waits(analysis: Analysis, top: int) -> Iterator[str]:
    waits = analysis.waits()
    rows = [
        [
            _place(analysis, row),
            seconds(row["wait_time"]),
            _share(row["wait_time"] / row["time"]),
            _share(row["estimated_wait_time"] / row["run_time"] if row["run_time"] else 0),
        ]
        for row in waits[waits["wait_time"] > 0.001 * analysis.window].head(top).to_dict("records")
    ]
    if rows:
        headings = ["Waiting, summed over ranks", "traced", "of call", "estimate"]
        yield (
            f"{table(headings, rows, 'lrrr')}\n"
            "The estimate is the profile's own, for the whole run; n/a at sites that it leaves out."
        )


def _throughput(analysis: Analysis, change: str, saving: float) -> Iterator[str]:
    points = analysis.throughput(saving)
    rows = [
        [shorten(name, 50), f"{rate:,.4g}/s", f"{predicted:,.4g}/s", f"{predicted / rate - 1:+.1%}"]
        for name, rate, predicted in points[points["rate"] > 0].itertuples(index=False)
    ]
    if rows:
        headings = ["Progress point", "now", shorten(change, 30), "change"]
        yield f"{table(headings, rows, 'lrrr')}\n{wrapped(THROUGHPUT_ASSUMPTION)}"


def overview(analysis: Analysis, by: str | None, top: int) -> Iterator[str]:
    yield wrapped(" ".join(analysis.notes))
    by = by or analysis.grouping
    ranking = analysis.ranking(by, max(top, CANDIDATES)).head(top)
    if ranking.empty:
        yield "The window has no regions: `--by stretch` ranks the stretches between call sites."
    else:
        yield _ranking(analysis, ranking, by)
        if by == "stretch":
            yield "\n".join(_stretch_key(analysis, ranking))
        if by == "function":
            yield wrapped(ASSUMPTION)
        best = "#1" if by == "stretch" else ranking["name"][0]
        yield from _throughput(analysis, f"{best} -50%", ranking["saving_50"][0])
    course, sites = critical_path(analysis, top)
    yield wrapped(course)
    yield table(PATH_HEADINGS, sites, "lrr")
    yield wrapped(network(analysis))
    yield from _waits(analysis, top)


def one_region(analysis: Analysis, region: str, reduction: float | None) -> Iterator[str]:
    function = analysis.function_named(region)
    if reduction is None:
        curve = analysis.curve(region)
        rows = [
            [f"{each:.0%}", _share(saving), seconds(saving * analysis.window)]
            for each, saving in zip(curve.index, curve)
        ]
        yield table(["reduction", "saves", "time"], rows, "rrr")
        reduction = 0.5
    saving, balance = analysis.saving(region, reduction), analysis.balance(region)
    balanced = f"Balancing it would save {_share(balance)}."
    yield wrapped(
        f"If {function or region.strip()} took {100 * reduction:g}% less time, the window would "
        f"take {_share(saving)} less: {seconds((1 - saving) * analysis.window)} instead of "
        f"{seconds(analysis.window)}. {'Only one rank runs it.' if isnan(balance) else balanced}"
    )
    if function:
        yield wrapped(ASSUMPTION)
    yield from _throughput(analysis, f"-{100 * reduction:g}%", saving)
    yield wrapped(" ".join(analysis.notes))
