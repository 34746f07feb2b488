"""The site's report as one web page that needs no network."""

from __future__ import annotations

from typing import NamedTuple

from ..templates import render
from ..text import printable
from . import questions
from .report import Report
from .selection import DAY, date_of

JOBS_EXPLAINED = 10
MOST_BARS = 100


class Bar(NamedTuple):
    date: str
    core_hours: float
    lost_core_hours: float


def _bars(report: Report) -> tuple[int, list[Bar]]:
    """How many days a bar stands for, and the bars. A forged date does not make them many."""
    first, last = (int((each or 0) // DAY) for each in (report.overall.first, report.overall.last))
    days = (last - first) // MOST_BARS + 1
    query = """SELECT (CAST(started / :day AS INTEGER) - :first) / :days, total(core_hours),
        total(lost_core_hours) FROM jobs WHERE {selected} GROUP BY 1"""
    rows = questions.ask(report.database, report.selection, query, day=DAY, first=first, days=days)
    sums = {place: hours for place, *hours in rows}
    return days, [
        Bar(date_of((first + place * days) * DAY)[:10], *sums.get(place, (0, 0)))
        for place in range((last - first) // days + 1)
    ]


def page(report: Report, notes: list[str]) -> str:
    """It holds only what the report selects."""
    answers = {topic: report.answer(topic) for topic in report.topics}
    listings = {topic: report.listing(topic, rows) for topic, rows in answers.items()}
    days, bars = _bars(report)
    return render(
        "site.html",
        report=report,
        whole=report.overall,
        answers=answers,
        listings=listings,
        explained=answers["jobs"][:JOBS_EXPLAINED],
        row_attributes={
            "jobs": [{"title": printable(job.finding_text)} for job in answers["jobs"]]
        },
        days=days,
        bars=bars,
        notes=notes,
    )
