"""Writes files and their runs into the index, and adds up again the jobs that they belong to."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import schema
from .lateness import Lateness
from .runs import Run, user_name
from .selection import DAY
from .shares import Span, divide, parts_of

LONGEST_PAUSE = 7 * DAY  # between two runs of a job
RUN_COLUMNS = [
    *("step", "array_task", "program", "started", "wall_time", "ranks", "used_cores", "ending"),
    *("mpi_share", "parallel_efficiency", "rank_core_hours", "finding"),
]
_SET_RUN = (
    f"UPDATE runs SET file = ?, {', '.join(f'{each} = ?' for each in RUN_COLUMNS)} WHERE id = ?"
)


class File(NamedTuple):
    """It has a run, or a problem, or is gone."""

    directory: str
    name: str
    signature: int | None = None
    uid: int = 0
    run: Run | None = None
    problem: str | None = None
    is_gone: bool = False

    @property
    def path(self) -> str:
        return f"{self.directory}/{self.name}"


def _parsed(details: str) -> Run:
    return Run(finding_text="", **json.loads(details))


def _stored_run(database: sqlite3.Connection, number: int) -> Run:
    query = "SELECT details FROM run_details WHERE run = ?"
    return _parsed(database.execute(query, [number]).fetchone()[0])


def _number_of(database: sqlite3.Connection, table: str, key: str, **values: object) -> int:
    """Of the row with that key, which is made if there is none."""
    names, marks = ", ".join(values), ", ?" * len(values)
    insert = f"INSERT OR IGNORE INTO {table} (key, {names}) VALUES (?{marks})"
    database.execute(insert, [key, *values.values()])
    return int(database.execute(f"SELECT id FROM {table} WHERE key = ?", [key]).fetchone()[0])


def _forget_file(database: sqlite3.Connection, file: File) -> int | None:
    """Returns the job of a run that went with it. Otherwise its run stays in the index."""
    where = "FROM files WHERE directory = ? AND name = ?"
    (number,) = database.execute(f"SELECT run {where}", file[:2]).fetchone() or [None]
    database.execute(f"DELETE {where}", file[:2])
    if number is None:
        return None
    copy = "SELECT directory || '/' || name FROM files WHERE run = ?1"
    database.execute(f"UPDATE runs SET file = ({copy}) WHERE id = ?1", [number])
    job, key, path = database.execute(
        "SELECT job, key, file FROM runs WHERE id = ?", [number]
    ).fetchone()
    if file.run is None or path is not None or key == file.run.identity(file.uid):
        return None
    # The same run, with a new owner or edited, is credited anew.
    before = _stored_run(database, number)
    if (before.name, before.started) != (file.run.name, file.run.started):
        return None
    database.execute("DELETE FROM run_details WHERE run = ?", [number])
    database.execute("DELETE FROM runs WHERE id = ?", [number])
    return int(job)


def _identity(database: sqlite3.Connection, uid: int, run: Run) -> str:
    """That of the first profile of the run that the index saw."""
    query = """SELECT key, details FROM runs JOIN run_details ON run = id
        WHERE key > ?1 AND key < ?1 || '!' AND started <= ?2 + ?3 AND started + wall_time >= ?2"""
    values = run.identity_prefix(uid), run.started, run.wall_time
    rows = database.execute(query, values).fetchall() if run.ranks > 1 else []
    return next((key for key, details in rows if run.is_same(_parsed(details))), run.identity(uid))


def _jobs_of(database: sqlite3.Connection, uid: int, run: Run, identity: str) -> list[int]:
    """Slurm's ids come round again, so a run joins only a job that ran at about its time.

    If it bridges several, the first takes over the runs of the others."""
    key = run.job_key(uid, identity)
    query = """SELECT id, EXISTS (SELECT 1 FROM runs WHERE job = jobs.id
            AND runs.started < :last AND runs.started + wall_time > :first)
        FROM jobs WHERE key >= :key AND key < :key || '!' ORDER BY id"""
    first, last = run.started - LONGEST_PAUSE, run.started + run.wall_time + LONGEST_PAUSE
    namesakes = database.execute(query, {"key": key, "first": first, "last": last}).fetchall()
    jobs = [job for job, is_near in namesakes if is_near]
    for other in jobs[1:]:
        database.execute("UPDATE runs SET job = ? WHERE job = ?", [jobs[0], other])
    key += f" {run.started}" if namesakes else ""
    return jobs or [_number_of(database, "jobs", key, uid=uid, user=user_name(uid))]


def _add_run(database: sqlite3.Connection, file: File, run: Run, key: str, job: int) -> int | None:
    """Returns the run's number, unless the index has more of that run already."""
    number = _number_of(database, "runs", key, job=job)
    query = "SELECT details FROM run_details WHERE run = ?"
    for (details,) in database.execute(query, [number]).fetchall():
        known = _parsed(details).completeness
        if known > run.completeness:
            return None
        if known < run.completeness:
            database.execute("UPDATE files SET run = NULL WHERE run = ?", [number])
    database.execute(_SET_RUN, [file.path, *(getattr(run, each) for each in RUN_COLUMNS), number])
    fields = run._asdict()
    row = [number, fields.pop("finding_text"), json.dumps(fields, separators=(",", ":"))]
    database.execute("INSERT OR REPLACE INTO run_details VALUES (?, ?, ?)", row)
    return number


def _add_up(database: sqlite3.Connection, job: int) -> None:
    def runs() -> Iterator[Run]:
        return (_stored_run(database, number) for number in numbers)

    for table in (*schema.PARTS, "job_lateness"):
        database.execute(f"DELETE FROM {table} WHERE job = ?", [job])
    query = "SELECT id FROM runs WHERE job = ? ORDER BY started, key"
    numbers = [number for (number,) in database.execute(query, [job])]
    if not numbers:
        database.execute("DELETE FROM jobs WHERE id = ?", [job])
        return
    spans = [Span.of(run) for run in runs()]
    division, lateness, losses = divide(spans), Lateness(), []
    for run, share in zip(runs(), division.shares):
        lateness.add(run)
        losses.append(share.lost(run))
    held = [share.held for share in division.shares]
    change = "UPDATE runs SET core_hours = ?, lost_core_hours = ? WHERE id = ?"
    database.executemany(change, zip(held, losses, numbers))

    parts = parts_of(runs(), division)
    for table in schema.PARTS:
        rows = [(job, name, *sums) for name, sums in getattr(parts, table[4:]).items()]
        database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", rows)
    rows = [(job, *row) for row in lateness.rows()]
    database.executemany("INSERT INTO job_lateness VALUES (?, ?, ?, ?, ?, ?)", rows)

    first = next(runs())
    values = {
        "account": first.account,
        "cluster": first.cluster,
        "slurm_job": first.job,
        "started": first.started,
        "runs": len(numbers),
        "worst_run": numbers[losses.index(max(losses))],
        "cores": max(span.cores for span in spans),
        "core_hours": sum(held),
        "lost_core_hours": sum(losses),
        "gb_hours": division.gb_hours,
        "lost_gb_hours": division.gb_hours - division.used_gb_hours,
    }
    columns = ", ".join(f"{name} = ?" for name in values)
    database.execute(f"UPDATE jobs SET {columns} WHERE id = ?", [*values.values(), job])


def store(database: sqlite3.Connection, files: Iterable[File]) -> None:
    """Within a transaction."""
    jobs: set[int | None] = set()
    for file in files:
        jobs.add(_forget_file(database, file))
        number = None
        if file.run:
            key = _identity(database, file.uid, file.run)
            changed = _jobs_of(database, file.uid, file.run, key)
            number = _add_run(database, file, file.run, key, changed[0])
            jobs.update(changed)
        if not file.is_gone:
            row = [file.directory, file.name, file.signature, number, file.problem]
            database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)
    for job in sorted(job for job in jobs if job is not None):
        _add_up(database, job)
