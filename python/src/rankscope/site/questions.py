"""What staff ask of the index. Each answer is a list of named tuples, the most important first."""

from __future__ import annotations

import re
import sqlite3
import sys
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from . import lateness
from .runs import HOUR
from .selection import DAY, Selection, date_of

OWNERS = ("user", "account")
GROUPS = (*OWNERS, "program", "finding", "host")
JOBS_NAMED = 5
BLAS = re.compile(r"blas|lapack|mkl|blis|flame|atlas|essl|armpl|nvpl|libsci[_.]", re.I)
MPI = re.compile(r"lib(mpi|open-pal|open-rte|pmi|uc[psmt][._]|fabric|psm)|mca_")


def ask(database: sqlite3.Connection, selection: Selection, query: str, **more: Any) -> list[Any]:
    """In the query, {selected} is the condition on `jobs`, and {joined} brings that table in."""
    counts = """SELECT count(*), (SELECT count(*) FROM jobs)
        FROM jobs WHERE started >= ? AND started < ?"""
    in_period, jobs = database.execute(counts, [selection.since, selection.until]).fetchone()
    if in_period == jobs:
        selection = Selection(user=selection.user, account=selection.account)
    joined = "" if selection.is_all else "JOIN jobs ON jobs.id = job"
    query = query.format(selected=selection.condition(scans=3 * in_period > jobs), joined=joined)
    return database.execute(query, {**selection._asdict(), **more}).fetchall()


class Overall(NamedTuple):
    jobs: int
    users: int
    first: float | None
    last: float | None
    core_hours: float
    lost_core_hours: float
    gb_hours: float
    lost_gb_hours: float


def overall(database: sqlite3.Connection, selection: Selection) -> Overall:
    query = """SELECT count(*), count(DISTINCT user), min(started), max(started), total(core_hours),
        total(lost_core_hours), total(gb_hours), total(lost_gb_hours) FROM jobs WHERE {selected}"""
    return Overall(*ask(database, selection, query)[0])


class Total(NamedTuple):
    name: str
    jobs: int
    core_hours: float
    lost_core_hours: float
    gb_hours: float | None = None  # these three are for users and accounts
    lost_gb_hours: float | None = None
    main_cause: str | None = None


def totals(database: sqlite3.Connection, selection: Selection, by: str) -> list[Total]:
    """Without their main causes."""
    if by not in GROUPS:
        raise ValueError(f"{by!r} is not one of {', '.join(GROUPS)}")
    if by in OWNERS:
        query = f"""SELECT {by}, count(*), total(core_hours), total(lost_core_hours),
            total(gb_hours), total(lost_gb_hours) FROM jobs WHERE {{selected}}"""
    else:
        query = f"""SELECT name, count(*), total(part.core_hours), total(part.lost_core_hours)
            FROM job_{by}s AS part {{joined}} WHERE {{selected}}"""
    return [
        Total(*row) for row in ask(database, selection, f"{query} GROUP BY 1 ORDER BY 4 DESC, 1")
    ]


def main_causes(database: sqlite3.Connection, selection: Selection) -> dict[tuple[str, str], str]:
    """By "user" or "account", and its name."""
    query = """SELECT user, account, name, total(part.lost_core_hours)
        FROM jobs JOIN job_findings AS part ON job = id
        WHERE {selected} AND part.lost_core_hours > 0 GROUP BY 1, 2, 3"""
    lost: dict[tuple[str, str, str], float] = defaultdict(float)
    for user, account, cause, hours in ask(database, selection, query):
        lost["user", user, cause] += hours
        lost["account", account, cause] += hours
    return {(by, name): cause for by, name, cause in sorted(lost, key=lost.__getitem__)}


class Job(NamedTuple):
    job: str
    date: str
    user: str
    account: str
    runs: int
    cores: float
    core_hours: float
    lost_core_hours: float
    unused_core_hours: float
    program: str  # this and the rest are of the run that lost most
    finding: str
    finding_text: str
    file: str | None


def costliest(database: sqlite3.Connection, selection: Selection, top: int | None) -> list[Job]:
    query = """SELECT coalesce(nullif(array_task, ''), slurm_job), jobs.started, user, account,
            runs, cores, jobs.core_hours, jobs.lost_core_hours, coalesce(part.lost_core_hours, 0.0),
            program, finding, finding_text, file
        FROM jobs JOIN runs ON runs.id = worst_run JOIN run_details ON run = worst_run
        LEFT JOIN job_findings AS part ON part.job = jobs.id AND name = 'unused_cores'
        WHERE jobs.id IN
            (SELECT id FROM jobs WHERE {selected} ORDER BY lost_core_hours DESC, id LIMIT :top)
        ORDER BY jobs.lost_core_hours DESC, jobs.id"""
    rows = ask(database, selection, query, top=min(top or -1, sys.maxsize))
    return [Job(job, date_of(started), *rest) for job, started, *rest in rows]


class Library(NamedTuple):
    name: str
    kind: str  # MPI, BLAS or other
    jobs: int
    users: int
    core_hours: float


def libraries(database: sqlite3.Connection, selection: Selection) -> list[Library]:
    def kind(name: str) -> str:
        if ".so" not in name or MPI.match(name):
            return "MPI"
        return "BLAS" if BLAS.search(name) else "other"

    query = """SELECT name, count(*), count(DISTINCT uid), total(part.core_hours)
        FROM jobs JOIN job_libraries AS part ON job = id WHERE {selected}
        GROUP BY 1 ORDER BY 4 DESC, 1"""
    return [Library(name, kind(name), *rest) for name, *rest in ask(database, selection, query)]


class LateNode(NamedTuple):
    name: str
    late_jobs: int
    jobs: int  # that ran on it and waited for any node
    expected: float  # of those, how many a sound node would be late in
    users: int
    programs: int
    late_hours: float
    cause: str  # the most frequent
    last_date: str
    examples: str  # the latest jobs


def late_nodes(database: sqlite3.Connection, selection: Selection) -> list[LateNode]:
    query = """SELECT host, count(late_time), count(*), avg(chance)
        FROM job_lateness {joined} WHERE {selected} GROUP BY 1"""
    hosts, found = ask(database, selection, query), []
    suspects = {
        host: (late, jobs, chance)
        for host, late, jobs, chance in hosts
        if lateness.is_suspect(late, lateness.by_chance(late, jobs, chance), len(hosts))
    }
    query = """SELECT host, jobs.started, slurm_job, user, program, late_time, cause
        FROM job_lateness AS late CROSS JOIN jobs ON jobs.id = late.job  -- the few late ones first
        JOIN runs ON runs.id = worst_run
        WHERE late_time IS NOT NULL AND {selected} ORDER BY 2 DESC"""
    evidence = defaultdict(list)
    for host, *row in ask(database, selection, query) if suspects else ():
        evidence[host].append(row)
    for host, (late, jobs, chance) in suspects.items():
        starts, names, users, programs, seconds, causes = zip(*evidence[host])
        # One program of one user may always have its slow part on the same node.
        own = sum(cause in lateness.OWN_CAUSES for cause in causes)
        if len(set(zip(users, programs))) > 1 or own >= lateness.FEWEST_JOBS:
            node = LateNode(
                name=host,
                late_jobs=late,
                jobs=jobs,
                expected=jobs * chance,
                users=len(set(users)),
                programs=len(set(programs)),
                late_hours=sum(seconds) / HOUR,
                cause=Counter(filter(None, causes)).most_common(1)[0][0] if any(causes) else "",
                last_date=date_of(starts[0]),
                examples=" ".join(list(filter(None, names))[:JOBS_NAMED]),
            )
            found.append(node)
    return sorted(found, key=lambda node: (node.expected - node.late_jobs, node.name))


class Slowdown(NamedTuple):
    program: str
    week: str  # its Monday
    cases: int  # of a user and a size, that got slower
    extra_core_hours: float  # in all of those
    user: str  # this and the rest are of the costliest case
    ranks: int
    cores: float
    runs_before: int
    runs: int
    wall_time_before: float  # medians
    wall_time: float


WEEK, FIRST_MONDAY = 7 * DAY, 4 * DAY
FEWEST_RUNS, LEAST_GROWTH, SPREADS = 3, 0.1, 4


def _median_and_spread(times: list[float]) -> tuple[float, float]:
    """The spread is without the fastest and slowest fifths, which may have had other inputs."""
    times.sort()
    cut, middle = len(times) // 5, len(times) // 2
    return (times[middle] + times[-middle - 1]) / 2, times[-cut - 1] - times[cut]


def slowdowns(database: sqlite3.Connection, selection: Selection) -> list[Slowdown]:
    """Runs are compared with the same user's, since two users' inputs are seldom alike."""
    query = """SELECT program, user, ranks, round(used_cores), runs.started, wall_time
        FROM runs JOIN jobs ON jobs.id = job WHERE ending = 'finalized' AND {selected}"""
    weeks = defaultdict(list)
    wider = selection._replace(since=selection.since - 2 * WEEK)
    for program, user, ranks, cores, started, wall_time in ask(database, wider, query):
        weeks[program, user, ranks, cores, (started - FIRST_MONDAY) // WEEK].append(wall_time)
    cases = defaultdict(list)
    for (program, user, ranks, cores, week), times in weeks.items():
        before = weeks.get((program, user, ranks, cores, week - 1), [])
        monday, fewer = FIRST_MONDAY + week * WEEK, min(len(before), len(times))
        if fewer < FEWEST_RUNS or monday + WEEK <= selection.since:
            continue
        (old, old_spread), (new, spread) = map(_median_and_spread, (before, times))
        if new - old > max(LEAST_GROWTH * old, SPREADS * max(old_spread, spread) / fewer**0.5):
            extra = (new - old) * cores * len(times) / HOUR
            case = extra, user, ranks, cores, len(before), len(times), old, new
            cases[program, date_of(monday)[:10]].append(case)
    found = [
        Slowdown._make([*key, len(each), sum(case[0] for case in each), *max(each)[1:]])
        for key, each in cases.items()
    ]
    return sorted(found, key=lambda each: -each.extra_core_hours)


class Skipped(NamedTuple):
    file: str
    problem: str


def skipped(database: sqlite3.Connection) -> list[Skipped]:
    query = """SELECT directory || '/' || name, problem FROM files
        WHERE run IS NULL AND problem IS NOT NULL ORDER BY 1"""
    return [Skipped(*row) for row in database.execute(query)]


def only_copies(database: sqlite3.Connection) -> int:
    """How many runs have no profile any more."""
    return int(database.execute("SELECT count(*) FROM runs WHERE file IS NULL").fetchone()[0])
