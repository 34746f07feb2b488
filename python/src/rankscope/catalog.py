"""A line for each profile under a directory, or for each run of a site's index."""

from __future__ import annotations

import math
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from .errors import ProfileError
from .progress_bar import progress
from .site import Index, walk
from .site.digest import Digests
from .site.runs import Run, read_run, user_name
from .site.selection import date_of
from .site.shares import Span, divide

Warn = Callable[[object], None]
BATCH = 500  # rows, which stay in the processor's cache


class Entry(NamedTuple):
    file: str  # empty if only the index has the run
    date: str
    job: str
    step: str
    array_task: str  # such as 1200_7
    user: str
    program: str
    ranks: int
    wall_time: float
    core_hours: float  # of its ranks
    mpi_share: float
    ending: str
    account: str
    allocated_core_hours: float  # its part of the job's, as `rankscope site` counts them
    lost_core_hours: float
    efficiency: float  # the share of those that was not lost
    parallel_efficiency: float
    finding: str


class _Found(NamedTuple):
    file: str
    uid: int
    run: Run
    identity: str = ""  # that of the first profile of the run that was found


def _known(value: float | None) -> float:
    return math.nan if value is None else value


def _hours(held: float, lost: float) -> tuple[float, float, float]:
    return held, lost, 1 - lost / held if held else math.nan


def _read(digests: Digests, path: str, directory: int | None, is_shared: bool) -> _Found:
    """Where anyone may write, a profile is its owner's whatever it says, and a link is no file."""
    try:
        with walk.opened(path, directory, follow=not is_shared or directory is None) as opened:
            run, uid = read_run(digests, path, *opened), opened[1].st_uid
    except OSError as error:
        raise ProfileError(f"{path}: {error.strerror}") from None
    user = user_name(uid) if is_shared else run.user
    return _Found(path, uid, run._replace(user=user, hosts=[], libraries=[], late_hosts=[]))


def _files(places: Iterable[Path], warn: Warn) -> Iterator[tuple[str, int | None, bool]]:
    for place in places:
        if not place.is_dir():
            yield str(place), None, bool(place.parent.stat().st_mode & stat.S_IWOTH)
            continue
        for each in walk.directories(
            str(place), lambda path, why: warn(f"{path}: {why} (skipped)")
        ):
            for entry in each.profiles:
                yield str(Path(each.path, entry.name)), each.descriptor, each.is_shared


def _identified(found: _Found, earlier: dict[str, list[_Found]]) -> _Found:
    run, identity = found.run, found.run.identity(found.uid)
    namesakes = earlier.setdefault(run.identity_prefix(found.uid), []) if run.ranks > 1 else []
    same = (other.identity for other in namesakes if run.is_same(other.run))
    namesakes.append(found._replace(identity=next(same, identity)))
    return namesakes[-1]


def _entries_of_job(files: list[_Found]) -> Iterator[Entry]:
    """Of a run's copies and snapshots, one has the hours."""
    files.sort(key=lambda found: (found.run.completeness, found.file))
    counted = list({found.identity: found for found in files}.values())
    shares = divide([Span.of(found.run) for found in counted]).shares
    hours = {each.file: (share.held, share.lost(each.run)) for each, share in zip(counted, shares)}
    for file, _, run, _ in files:
        yield Entry(
            *(file, date_of(run.started), run.job, run.step, run.array_task, run.user, run.program),
            *(run.ranks, run.wall_time, run.rank_core_hours, _known(run.mpi_share), run.ending),
            run.account,
            *_hours(*hours.get(file, (0.0, 0.0))),
            *(_known(run.parallel_efficiency), run.finding),
        )


def oldest_first(found: Iterable[Entry]) -> list[Entry]:
    return sorted(found, key=lambda entry: (entry.date, len(entry.step), entry.step, entry.file))


def entries(places: Sequence[str], warn: Warn) -> list[Entry]:
    """Oldest first. A file that cannot be read is skipped, with a call of `warn`, unless it
    is the only place."""
    paths = [Path(place).expanduser() for place in places]
    for path in paths:
        if not path.exists():
            raise ProfileError(f"{path}: no such directory")
    seen, jobs = set(), defaultdict(list)
    earlier: dict[str, list[_Found]] = {}
    with closing(Digests()) as digests:
        for file, directory, is_shared in progress(_files(paths, warn), "reading"):
            if (absolute := os.path.abspath(file)) in seen:
                continue
            seen.add(absolute)
            try:
                found = _identified(_read(digests, file, directory, is_shared), earlier)
                jobs[found.run.job_key(found.uid, found.identity)].append(found)
            except ProfileError as error:
                if [Path(file)] == paths:
                    raise
                warn(f"{error} (skipped)")
    return oldest_first(entry for files in jobs.values() for entry in _entries_of_job(files))


def indexed_entries(place: str, since: float, until: float) -> Iterator[list[Entry]]:
    """In batches and in no order, from an index or the directory that it is of."""
    query = """SELECT coalesce(file, ''),
            strftime('%Y-%m-%dT%H:%M:%SZ', CAST(runs.started AS INTEGER), 'unixepoch'),
            slurm_job, step, array_task, user, program, ranks, wall_time, rank_core_hours,
            mpi_share, ending, account, runs.core_hours, runs.lost_core_hours,
            1 - runs.lost_core_hours / runs.core_hours, parallel_efficiency, finding
        FROM runs JOIN jobs ON jobs.id = job WHERE runs.started >= ? AND runs.started < ?"""
    index = Index.of(place) if Path(place).expanduser().is_dir() else Index(place)
    with index, index.explained():
        rows = index.database.execute(query, (since, until))
        while batch := rows.fetchmany(BATCH):
            yield [Entry._make(map(_known, row) if None in row else row) for row in batch]
