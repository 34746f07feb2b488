"""Which functions, libraries and lines the time went to, from the sampled stacks."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from .. import figures, samples, text
from ..flame import figure as flame_figure
from ..listings import NOTICEABLE_SHARE, Field, Listing
from ..overview import Finding
from ..sums import sum_by
from ..tables import Tables
from . import comparison
from .section import UNEVEN_KINDS, Lead, Part, Scope, Section

MOST_BARS, MOST_ROLES, WIDEST_NAME = 10, 3, 48
TIMES = ["self_time", "time", "mpi_time", "samples"]
NOTICEABLE_CUT = 0.01


def _samples(number: int) -> str:
    few = "(few) " if number < samples.FEW_SAMPLES else ""
    return few + text.count(number) if number else "-"


SHARE, SAMPLES = Field("of CPU", "share", text.percent), Field("samples", "samples", _samples)


def _name(function: str) -> str:
    """The whole name if it is short enough; the tables in Python have them all."""
    fits = len(function) <= WIDEST_NAME
    return function if fits else text.shorten(samples.short_name(function), WIDEST_NAME)


def code(profile: Tables) -> go.Figure:
    """The hottest functions outside MPI: the mean rank's own time, and the range over ranks."""
    samples.require(profile)
    rows = profile.code_totals.head(MOST_BARS)
    rows = rows[rows["self_time"] >= rows["self_time"].max() / 200]  # or it could not be seen
    mean = rows["rank_self_mean"]
    few = rows["samples"] < samples.FEW_SAMPLES
    names = rows["function"].map(_name)
    names = names.where(~names.duplicated(keep=False), names + " in " + rows["module"])
    labels = [
        figures.label(name, 80) + (" (few samples)" if doubtful else "")
        for name, doubtful in zip(names, few)
    ]
    spread = {"array": rows["rank_self_max"] - mean, "arrayminus": mean - rows["rank_self_min"]}
    return figures.figure(
        go.Bar(
            x=mean,
            y=list(range(len(rows))),
            orientation="h",
            marker_color=figures.BLUE,
            error_x={**spread, "color": figures.INK, "thickness": 1},
            customdata=rows[["rank_self_min", "rank_self_max", "max_rank"]].to_numpy(float),
            hovertemplate="mean %{x:.3s}s; least %{customdata[0]:.3s}s; "
            "most %{customdata[1]:.3s}s, on rank %{customdata[2]}<extra></extra>",
        ),
        height=100 + 26 * len(rows),
        margin_t=10,
        xaxis={
            "title": "CPU seconds a rank (bar: mean; line: least to most)",
            "rangemode": "tozero",
        },
        yaxis=figures.named_axis(labels),
    )


def flame(profile: Tables, ranks: Collection[int] | None = None) -> go.Figure:
    """The flame graph of some ranks; or of all, of each role, and of the most and least busy."""
    samples.require(profile)
    if ranks is not None:
        return flame_figure(profile, {text.plural(len(ranks), "rank"): ranks})
    views: dict[str, Collection[int] | None] = {"all ranks": None}
    work = (profile.ranks["wall_time"] - profile.ranks["thread_mpi_time"]).to_numpy()
    if "roles" in profile.tables:
        for name, members in profile.roles[["name", "ranks"]].to_numpy()[:MOST_ROLES]:
            if len(members) > 1 or len(work) > 2:  # or it is one of the two below
                views[f"role {figures.label(name, 24)}"] = members
    if len(work) > 1:
        order = profile.ranks["rank"].to_numpy()[np.argsort(work, kind="stable")]
        views[f"rank {order[-1]} (most work)"] = [int(order[-1])]
        views[f"rank {order[0]} (least work)"] = [int(order[0])]
    return flame_figure(profile, views)


def _listing(
    scope: Scope, title: str, rows: pd.DataFrame, time: str, *fields: Field | str
) -> Listing:
    """Times become the mean rank's. The title says that all are estimates, so no row does."""
    cpu_time = samples.cpu_time(scope.profile, None if scope.rank is None else [scope.rank])
    rows = rows.sort_values(time, ascending=False, kind="stable")
    rows = rows.assign(
        share=rows[time] / cpu_time,
        quality=[samples.without(mark, samples.SAMPLED, samples.FEW) for mark in rows["quality"]],
        **{name: rows[name] / len(scope.ranks) for name in TIMES[:3] if name in rows},
    )
    if scope.top is not None:
        rows = rows[rows["share"] >= NOTICEABLE_SHARE]
    table = scope.listing(title + ", estimated from samples", rows, *fields)
    table.empty = scope.profile.note("stacks") or "none"
    return table


def _functions(scope: Scope) -> pd.DataFrame:
    rows = scope.rows("code_totals", "code")
    if scope.rank is not None:
        return samples.judged(sum_by([rows], ["function", "module"], TIMES))
    slowest = zip(rows["rank_self_max"], rows["max_rank"])
    rows["slowest"] = [f"{text.seconds(time)} (rank {rank})" for time, rank in slowest]
    rows["mostly under"] = [text.shorten(samples.short_name(name), 30) for name in rows["caller"]]
    return rows


def list_code(scope: Scope) -> Listing:
    own, whole = Field("self", "self_time", text.seconds), Field("total", "time", text.seconds)
    rows = _functions(scope)
    rows["name"] = rows["function"].map(_name)
    name, library = Field("function", "name"), Field("library", "module")
    fields = name, SHARE, own, whole, "slowest", SAMPLES, library
    return _listing(scope, "Code outside MPI{}", rows, "self_time", *fields, "mostly under")


def list_libraries(scope: Scope) -> Listing:
    if scope.rank is None:
        rows = scope.profile.table("module_totals")
        slowest = zip(rows["rank_time_max"], rows["max_rank"])
        rows["slowest"] = [f"{text.seconds(time)} (rank {rank})" for time, rank in slowest]
    else:
        own = scope.rows("code", "code").assign(time=lambda rows: rows["self_time"])
        rows = samples.judged(sum_by([own], ["module"], ["time", "samples"]))
    fields = Field("library", "module"), SHARE, "time", "slowest", SAMPLES
    return _listing(scope, "Libraries{}", rows, "time", *fields)


def list_lines(scope: Scope) -> Listing:
    job = Scope(scope.profile, scope.top)
    fields = "line", Field("function", "name"), SHARE, "time", SAMPLES
    rows = job.profile.line_totals.assign(name=lambda rows: rows["function"].map(_name))
    table = _listing(job, "The job's hottest lines", rows, "time", *fields)
    if samples.has_samples(scope.profile):
        table.empty = "none are known. Compile with -g, which costs no speed."
    return table


def list_stacks(scope: Scope) -> Listing:
    rows = samples.stack_times(scope.profile, None if scope.rank is None else [scope.rank])
    rows["path"] = rows["stack"].iloc[: scope.top].map(samples.innermost)
    fields = SHARE, "time", SAMPLES, Field("stack, innermost first", "path")
    return _listing(scope, "Stacks{}", rows, "time", *fields)


def _notes(scope: Scope) -> list[str]:
    hottest = scope.profile.code_totals.iloc[0]
    is_unnamed = hottest["function"] == f"[{hottest['module']}]"
    hint = UNNAMED if is_unnamed else "" if hottest["line"] else NO_LINES
    return [scope.profile.note("stacks"), hint.format(hottest["module"])]


def _flame_notes(scope: Scope) -> list[str]:
    rows = samples.stack_times(scope.profile)
    cut = rows["time"][rows["stack"].str.startswith("(cut)")].sum() / rows["time"].sum()
    return [BRACKETS, CUT.format(text.percent(cut)) if cut >= NOTICEABLE_CUT else ""]


def _leads(profile: Tables, finding: Finding) -> Iterator[Lead]:
    if not samples.has_samples(profile):
        return
    is_about_code = finding.function or finding.kind in UNEVEN_KINDS
    if finding.kind == "slow_library":
        library = samples.modules(profile).get(finding.function, PurePosixPath(finding.path).name)
        yield Lead("The library", "code", list_libraries, {"module": [library]}, is_main=True)
    if is_about_code and (lead := comparison.lead(profile, finding)):
        yield lead
    if finding.function:
        yield Lead("The function's times", "code", list_code, {"function": [finding.function]})
    if finding.site and finding.kind not in UNEVEN_KINDS:  # theirs is where the others wait
        yield Lead("The line", "code", list_lines, {"line": [finding.site]})


UNNAMED = "[{0}] sums the code of {0} that has no symbols. Run an unstripped build for names."
NO_LINES = """The hottest lines and inlined functions need the debug information of {}. Compile your
own code with -g, which costs no speed."""
BRACKETS = "A name in square brackets stands for code of that file that has no symbols."
CUT = "{} of the time is under (cut): those stacks lack their outer callers."
GUIDE = """The functions that computed, from samples of the running threads, so all figures are
estimates. A long line through a bar means that ranks differ there. In the tables, times are CPU
time on the mean rank: self is in the function itself, and total includes what it called, but for
MPI."""
FLAME_GUIDE = """Each box is a function, as wide as its CPU time, and hangs below its caller. Point
at one for its name and figures, click it to zoom in, and click it again to go back."""
TABLES = [list_code, list_libraries, list_lines]
SECTION = Section(
    [
        Part("Code", GUIDE, code, TABLES, _notes),
        Part("Flame graph", FLAME_GUIDE, flame, (), _flame_notes),
    ],
    [*TABLES, list_stacks],
    needs=["code", "stacks"],
    leads=_leads,
)
