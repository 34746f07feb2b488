"""Which jobs a question is about."""

from __future__ import annotations

import math
import re
import time
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

DAY = 86400
UNITS = {"h": 3600, "hour": 3600, "d": DAY, "day": DAY, "w": 7 * DAY, "week": 7 * DAY}
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:[t ]+(\d\d?):(\d\d)(?::(\d\d))?z?)?)?)?")


def period(word: str) -> tuple[float, float]:
    """The start and end of a year, month, day or moment in UTC. Raises ValueError."""
    word, now = word.strip().lower(), time.time()
    if word in ("today", "yesterday"):
        start = (now // DAY - (word == "yesterday")) * DAY
        return start, start + DAY
    if (ago := re.fullmatch(r"(\d{1,6}) *([a-z]+?)s?(?: +ago)?", word)) and ago[2] in UNITS:
        return now - int(ago[1]) * UNITS[ago[2]], now - int(ago[1]) * UNITS[ago[2]]
    if not (date := _DATE.fullmatch(word)):
        raise ValueError("it is not like 2026-03-31, 2026-03, '2026-03-31 14:00', yesterday or 30d")
    given = [int(part) for part in date.groups() if part]
    year, month, day, hour, minute, second = given + [1, 1, 0, 0, 0][len(given) - 1 :]
    first = datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc)
    if len(given) <= 2:
        months = 12 * year + month - 1 + (12 if len(given) == 1 else 1)
        last = first.replace(year=months // 12, month=months % 12 + 1)
    else:
        last = first + timedelta(seconds={3: DAY, 5: 60, 6: 1}[len(given)])
    return first.timestamp(), last.timestamp()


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

    @property
    def condition(self) -> str:
        """On the table `jobs`, with the named parameters of `_asdict()`."""
        tests = {
            "jobs.started >= :since": self.since > -math.inf,
            "jobs.started < :until": self.until < math.inf,
            "(jobs.user = :user OR CAST(jobs.uid AS TEXT) = :user)": self.user is not None,
            "jobs.account = :account COLLATE NOCASE": self.account is not None,
        }
        return " AND ".join(test for test, applies in tests.items() if applies) or "1"
