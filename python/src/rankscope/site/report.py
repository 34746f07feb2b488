"""The answers as tables for people. The terminal and the page show the same ones."""

from __future__ import annotations

import math
import sqlite3
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from .. import text
from ..listings import CELL_LIMIT, Field, Listing
from . import questions
from .selection import Selection, date_of

ANSWERS: dict[str, Any] = {
    "finding": questions.Total,
    "user": questions.Total,
    "jobs": questions.Job,
    "account": questions.Total,
    "program": questions.Total,
    "late_nodes": questions.LateNode,
    "slowdowns": questions.Slowdown,
    "libraries": questions.Library,
    "host": questions.Total,
    "skipped": questions.Skipped,
}
WORDS = ("date", "last_date", "cause")  # columns that are reworded, and yet no figures
CAUSES = {
    "slow_core": "slower cores",
    "cpu_wait": "other work took its CPUs",
    "io": "slower file calls",
    "blocked": "asleep for longer",
    "": "all of its ranks, cause unknown",
}


def _columns(rows: Sequence[Any], name: str, show: Callable[[Any], str]) -> list[str]:
    return [show(getattr(row, name) if name else row) for row in rows]


def _name(value: str) -> str:
    return text.shorten(text.printable(value), CELL_LIMIT // 2) or "-"


def _ratio(part: float, whole: float) -> str:
    return text.percent(part / whole if whole else math.nan)


def hours_like(largest: float) -> Callable[[float], str]:
    """Shows hours with as many decimals as the largest needs for four digits."""
    decimals = min(max(3 - math.floor(math.log10(largest)), 0), 6) if largest > 0 else 0
    return lambda hours: f"{hours:,.{decimals}f}"


class Report:
    def __init__(
        self,
        database: sqlite3.Connection,
        selection: Selection,
        top: int | None,
        top_jobs: int | None = None,
    ) -> None:
        self.database, self.selection, self.top = database, selection, top
        self.top_jobs = top_jobs

    @cached_property
    def overall(self) -> questions.Overall:
        return questions.overall(self.database, self.selection)

    @cached_property
    def _main_causes(self) -> dict[tuple[str, str], str]:
        return questions.main_causes(self.database, self.selection)

    @cached_property
    def hours(self) -> Callable[[float], str]:
        return hours_like(self.overall.core_hours)

    @property
    def topics(self) -> list[str]:
        """Those of a whole report. One user's says nothing of other users, or of the machine."""
        others = ("user", "late_nodes", "host") if self.selection.user is not None else ()
        return [topic for topic in ANSWERS if topic not in (*others, "skipped")]

    @property
    def period(self) -> str:
        first, last = (date_of(each or 0)[:10] for each in (self.overall.first, self.overall.last))
        return f"on {first}" if first == last else f"from {first} to {last}"

    def headline(self) -> str:
        whole = self.overall
        if not whole.jobs:
            return "No jobs" + ("" if self.selection.is_all else " match") + "."
        return (
            f"{text.plural(whole.jobs, 'job')} of {text.plural(whole.users, 'user')} {self.period} "
            f"lost {self.hours(whole.lost_core_hours)} of {self.hours(whole.core_hours)} "
            f"core-hours ({_ratio(whole.lost_core_hours, whole.core_hours)})."
        )

    def answer(self, topic: str) -> Sequence[Any]:
        if topic in questions.OWNERS:
            return [
                each._replace(main_cause=self._main_causes.get((topic, each.name), ""))
                for each in questions.totals(self.database, self.selection, topic)
            ]
        if topic in questions.GROUPS:
            return questions.totals(self.database, self.selection, topic)
        if topic == "jobs":
            return questions.costliest(self.database, self.selection, self.top_jobs or self.top)
        if topic == "skipped":
            return questions.skipped(self.database)
        rows: Sequence[Any] = getattr(questions, topic)(self.database, self.selection)
        return rows

    def _fields(self, topic: str) -> tuple[str, list[Field]]:
        """A field without a column is given the whole row."""
        whole, jobs = self.overall, Field("jobs", "jobs", text.count)
        hours = Field("core-hours", "core_hours", self.hours)
        lost = [hours, Field("lost", "lost_core_hours", self.hours)]
        rate = Field("% lost", "", lambda row: _ratio(row.lost_core_hours, row.core_hours))
        users, programs = Field("users", "users", text.count), Field("programs", "programs", str)
        user = [Field("user", "user")] if self.selection.user is None else []
        if topic in questions.GROUPS:
            share = Field(
                "of all lost", "lost_core_hours", lambda it: _ratio(it, whole.lost_core_hours)
            )
            if topic == "finding":
                return "Lost core-hours by cause", [Field("cause", "name"), jobs, lost[1], share]
            fields = [Field(topic, "name"), jobs, *lost, rate, share]
            if topic in ("user", "account") and whole.gb_hours:
                unused = Field(
                    "memory unused", "", lambda it: _ratio(it.lost_gb_hours, it.gb_hours)
                )
                fields.append(unused)
            if topic in ("user", "account"):
                fields.append(Field("main cause", "main_cause"))
            return f"Lost core-hours by {topic}", fields
        return {
            "jobs": (
                "Jobs that lost most",
                [
                    *(Field("job", "job"), Field("started", "date", lambda date: date[:10]), *user),
                    *(Field("program", "program"), Field("cores", "cores", text.count), *lost),
                    Field(
                        "unused cores", "", lambda it: _ratio(it.unused_core_hours, it.core_hours)
                    ),
                    Field("first finding", "finding"),
                ],
            ),
            "late_nodes": (
                "Nodes that many jobs waited for",
                [
                    Field("node", "name"),
                    Field("late in", "", lambda it: f"{it.late_jobs:,} of {it.jobs:,} jobs"),
                    Field("by chance", "expected", "{:,.1f}".format),
                    *(users, programs),
                    Field("hours late", "late_hours", lambda it: hours_like(it * 10)(it)),
                    Field("mostly", "cause", lambda cause: CAUSES.get(cause, _name(cause))),
                    Field("last", "last_date", lambda date: date[:10]),
                    Field("latest jobs", "examples"),
                ],
            ),
            "slowdowns": (
                "Programs that got slower than in the week before, with the costliest case",
                [
                    *(Field("program", "program"), Field("week of", "week")),
                    Field("extra core-hours", "extra_core_hours", self.hours),
                    Field("cases", "cases", text.count),
                    *(*user, Field("ranks", "ranks", text.count)),
                    Field("runs", "", lambda it: f"{it.runs_before:,}, then {it.runs:,}"),
                    Field("before", "wall_time_before", text.seconds),
                    Field("then", "wall_time", text.seconds),
                    Field(
                        "slower by",
                        "",
                        lambda it: _ratio(it.wall_time - it.wall_time_before, it.wall_time_before),
                    ),
                ],
            ),
            "libraries": (
                "Libraries, by the time in them",
                [
                    *(Field("library", "name"), Field("kind", "kind"), jobs, *(user and [users])),
                    hours,
                    Field("of all", "core_hours", lambda it: _ratio(it, whole.core_hours)),
                ],
            ),
        }[topic]

    def listing(self, topic: str, rows: Sequence[Any]) -> Listing:
        shown = rows[: self.top]
        if topic == "skipped":
            cells = [[row.problem] for row in shown]
            return Listing("Skipped files", ["problem"], "l", cells, len(rows) - len(shown))
        title, fields = self._fields(topic)
        columns = [_columns(shown, field.column, field.show or _name) for field in fields]
        align = "".join("r" if each.show and each.column not in WORDS else "l" for each in fields)
        headings = [field.heading for field in fields]
        count = self.overall.jobs if topic == "jobs" else len(rows)
        return Listing(title, headings, align, list(map(list, zip(*columns))), count - len(shown))
