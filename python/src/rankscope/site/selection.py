"""Which jobs a question is about."""

from __future__ import annotations

import math
import re
import time
from datetime import datetime, timezone
from typing import NamedTuple

DAY = 86400
UNITS = {"hour": 3600, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
UNITS |= {unit[0]: UNITS[unit] for unit in ("hour", "day", "week", "year")}  # m could be minutes
_AGO = re.compile(r"(?:now *- *|last +)?(\d{1,6}) *([a-z]+?)s?(?: +ago)?")
_DATE = re.compile(
    r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[t ]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?"
    r" *(?:z|utc|(?P<zone>[+-]\d\d(?::?\d\d)?))?)?)?)?"
)


def _months(first: int, count: int) -> tuple[float, float]:
    """`first` counts from January of the year 0."""
    start, end = (
        datetime(month // 12, month % 12 + 1, 1, tzinfo=timezone.utc).timestamp()
        for month in (first, first + count)
    )
    return start, end


def _recent(unit: str, back: int, now: float) -> tuple[float, float]:
    """A day, week, month or year of the calendar."""
    today = time.gmtime(now)
    if unit == "year":
        return _months(12 * (today.tm_year - back), 12)
    if unit == "month":
        return _months(12 * today.tm_year + today.tm_mon - 1 - back, 1)
    start = (now // DAY - today.tm_wday * (unit == "week")) * DAY - back * UNITS[unit]
    return start, start + UNITS[unit]


def period(word: str) -> tuple[float, float]:
    """The start and end of a year, month, day or moment, by default in UTC. Raises ValueError."""
    word, now = word.strip().lower(), time.time()
    word = {"today": "this day", "yesterday": "last day", "now": "0d"}.get(word, word)
    if recent := re.fullmatch(r"(this|last)[-_ ]*(day|week|month|year)", word):
        return _recent(recent[2], recent[1] == "last", now)
    if (ago := _AGO.fullmatch(word)) and ago[2] in UNITS:
        return now - int(ago[1]) * UNITS[ago[2]], now - int(ago[1]) * UNITS[ago[2]]
    if not (date := _DATE.fullmatch(re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", word))):
        raise ValueError(
            "it is not like 2026-03-31, 2026-03, '2026-03-31 14:00+01:00', 'last month' or 30d"
        )
    given = [int(part) for part in date.groups()[:6] if part]
    year, month, day, hour, minute, second = given + [1, 1, 0, 0, 0][len(given) - 1 :]
    zone = datetime.strptime((date["zone"] or "+00").replace(":", "").ljust(5, "0"), "%z").tzinfo
    first = datetime(year, month, day, hour, minute, second, tzinfo=zone).timestamp()
    if len(given) <= 2:
        return _months(12 * year + month - 1, 12 if len(given) == 1 else 1)
    return first, first + {3: DAY, 5: 60, 6: 1}[len(given)]


def date_of(seconds: float) -> str:
    """As the profile's attribute `date`."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Selection(NamedTuple):
    """A job belongs to the period in which its first run started."""

    since: float = -math.inf
    until: float = math.inf
    user: str | None = None  # a name or a number
    account: str | None = None

    @property
    def is_all(self) -> bool:
        return self == Selection()

    def condition(self, *, scans: bool) -> str:
        """On the table `jobs`, with the named parameters of `_asdict()`.

        Either way, rows are read in the order in which they are stored, and not by their start."""
        scanned = "+jobs.started >= :since AND +jobs.started < :until"
        listed = "jobs.id IN (SELECT id FROM jobs WHERE started >= :since AND started < :until)"
        tests = {
            scanned if scans else listed: self.since > -math.inf or self.until < math.inf,
            "(jobs.user = :user OR CAST(jobs.uid AS TEXT) = :user)": self.user is not None,
            "jobs.account = :account COLLATE NOCASE": self.account is not None,
        }
        return " AND ".join(test for test, applies in tests.items() if applies) or "1"
