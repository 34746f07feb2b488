"""A run, as a site knows it: a profile's digest, checked and cut to size."""

from __future__ import annotations

import math
import os
import pwd
import re
from collections.abc import Iterator
from datetime import datetime, timezone
from functools import cache
from typing import Any, NamedTuple

from ..errors import ProfileError
from ..recognition import check_version
from ..text import shorten
from .digest import Digest, Digests
from .programs import program_name

NO_FINDING = "no_finding"
HOUR = 3600
LONGEST_RUN = 2 * 365 * 24 * HOUR
MOST_RANKS = 1 << 24
FEWEST_CORES, MOST_CORES = 1e-6, 1 << 26
MOST_BYTES = 1 << 62
MOST_CAUSES = MOST_LIBRARIES = 32
LONGEST_NAME, LONGEST_TEXT = 200, 1000
_NO_TEXT = re.compile("[\0\ud800-\udfff]")  # SQLite refuses these, or stops at them


class Run(NamedTuple):
    """Cores are mean numbers over the wall time. It is JSON's to store, so tuples may be lists."""

    started: float  # seconds since 1970
    name: str  # the attribute `run`
    cluster: str
    job: str
    step: str
    array_task: str  # such as 1200_7
    nodes: str  # runs of a job with the same list share their cores
    account: str
    user: str  # as the profile has it
    program: str
    ranks: int
    recorded: int
    ending: str
    wall_time: float
    rank_core_hours: float  # the attribute `core_hours`
    mpi_share: float | None
    parallel_efficiency: float | None
    finding: str
    finding_text: str
    mpi_library: str
    cores: float
    used_cores: float
    memory: float  # 0 if it is unknown
    used_memory: float
    losses: list[tuple[str, float]]  # cause, cores
    hosts: list[tuple[str, float, float, float]]  # name, cores, used, lost
    libraries: list[tuple[str, float]]  # file, seconds
    late_hosts: list[tuple[str, int, int, float, str, str, str]]  # as the profile's table

    def identity(self, uid: int) -> str:
        """The same for a copy of the profile, and for a snapshot of the run."""
        return repr((uid, self.cluster, self.job, self.step, self.name, self.started, self.program))

    def identity_prefix(self, uid: int) -> str:
        """Also the same for a profile with other ranks of the run, and perhaps for other runs."""
        return repr((uid, self.cluster, self.job, self.step, self.name)).removesuffix(")") + ","

    def is_same(self, other: Run) -> bool:
        """Of two with one prefix. A profile that lacks rank 0 has another's start and program."""
        return (self.started, self.program) == (other.started, other.program) or (
            self.ranks == other.ranks > min(self.recorded, other.recorded)
            and -self.wall_time < self.started - other.started < other.wall_time
        )

    def job_key(self, uid: int, identity: str) -> str:
        """With the owner, so that nobody can add steps to another's job."""
        return repr((uid, self.cluster, self.job)) if self.job else identity

    @property
    def completeness(self) -> tuple[bool, int, float]:
        """Of several profiles of one run, the one with the greatest counts."""
        return self.ending != "running", self.recorded, self.wall_time


@cache
def user_name(uid: int) -> str:
    try:
        return _text(pwd.getpwuid(uid).pw_name)
    except KeyError:
        return str(uid)


def _text(value: object, longest: int = LONGEST_NAME) -> str:
    if not isinstance(value, str):
        raise ValueError(f"it has a {type(value).__name__} for a text")
    return _NO_TEXT.sub("\ufffd", shorten(value, longest))


def _number(value: object, most: float) -> float:
    if not isinstance(value, (int, float)) or not 0 <= value <= most:
        raise ValueError(f"it has {shorten(repr(value), 30)} for a number from 0 to {most:g}")
    return float(value)


def _share(value: object) -> float | None:
    if isinstance(value, (int, float)) and -1 <= value <= 2:
        return min(max(float(value), 0.0), 1.0)
    return None


def _rows(digest: Digest, table: str, *columns: str) -> Iterator[list[Any]]:
    names, *rows = digest.get(table) or [columns]
    places = [names.index(column) for column in columns]
    return ([row[place] for place in places] for row in rows)


def _add_released_losses(digest: Digest, wall_time: float, core_hours: float) -> None:
    """Release 0.1.0 knew neither allocations nor activities. What it lost is its time in MPI."""
    meta = digest["meta"]
    cores = core_hours * HOUR / wall_time if wall_time else 0
    efficiency = _share(meta.get("parallel_efficiency"))
    left = lost = cores * (0 if efficiency is None else 1 - efficiency)
    losses: list[tuple[Any, ...]] = [("cause", "cores")]
    for kind, seconds in list(_rows(digest, "findings", "kind", "seconds"))[: MOST_CAUSES - 1]:
        part = min(left, cores * _number(seconds, math.inf) / wall_time) if left else 0
        losses.append((kind, part))
        left -= part
    digest["losses"] = [*losses, (NO_FINDING, left)]
    hosts = list(_rows(digest, "hosts", "host", "ranks")) or [["", 1]]
    each = 1 / sum(_number(ranks, MOST_RANKS) for _, ranks in hosts)
    digest["allocation"] = [
        ("host", "cores", "used_cores", "lost_cores", "memory", "used_memory"),
        *((h, cores * n * each, cores * n * each, lost * n * each, -1, 0) for h, n in hosts),
    ]


def _cores(digest: Digest) -> dict[str, Any]:
    """Whatever the file says, the causes and the hosts lose the same, and no more than is used."""
    hosts, memory, used_memory = [], 0.0, 0.0
    columns = ("host", "cores", "used_cores", "lost_cores", "memory", "used_memory")
    for name, cores, used, lost, given, peak in _rows(digest, "allocation", *columns):
        cores = _number(cores, MOST_CORES)
        used = min(_number(used, MOST_CORES), cores) if used >= FEWEST_CORES else 0.0
        hosts.append((_text(name), cores, used, min(_number(lost, MOST_CORES), used)))
        memory += _number(max(given, 0), MOST_BYTES)
        used_memory += _number(max(peak, 0), MOST_BYTES)
    rows = list(_rows(digest, "losses", "cause", "cores"))[:MOST_CAUSES]
    losses = [(_text(cause), _number(cores, MOST_CORES)) for cause, cores in rows]
    by_host, by_cause = sum(host[3] for host in hosts), sum(cores for _, cores in losses)
    if by_cause >= FEWEST_CORES:
        losses = [(cause, cores / by_cause * by_host) for cause, cores in losses]
    else:
        losses = [(NO_FINDING, by_host)]
    return {
        "cores": _number(sum(host[1] for host in hosts), MOST_CORES),
        "used_cores": sum(host[2] for host in hosts),
        "memory": memory,
        "used_memory": used_memory,
        "losses": losses,
        "hosts": hosts,
    }


def _late_hosts(digest: Digest) -> Iterator[tuple[str, int, int, float, str, str, str]]:
    columns = ("host", "late_ranks", "host_ranks", "late_time", "kind", "cause", "function")
    for host, late, ranks, time, kind, cause, function in _rows(digest, "late_hosts", *columns):
        counts = int(_number(late, MOST_RANKS)), int(_number(ranks, MOST_RANKS))
        seconds = _number(max(time or 0, 0), LONGEST_RUN)
        yield _text(host), *counts, seconds, _text(kind), _text(cause), _text(function)


def run_of(digest: Digest) -> Run:
    meta = digest["meta"]

    def optional(name: str) -> str:
        return _text(meta.get(name, ""))

    date = datetime.fromisoformat(_text(meta["date"]).removesuffix("Z"))
    started = _number(date.replace(tzinfo=timezone.utc).timestamp(), 1 << 33)
    wall_time = _number(meta["wall_time"], LONGEST_RUN)
    core_hours = _number(meta["core_hours"], MOST_CORES * LONGEST_RUN / HOUR)
    if "allocation" not in digest:
        _add_released_losses(digest, wall_time, core_hours)
    finding, finding_text = next(_rows(digest, "findings", "kind", "text"), ("", ""))
    modules = list(_rows(digest, "module_totals", "module", "time"))[:MOST_LIBRARIES]
    array = optional("slurm_array_job")
    return Run(
        started=started + _number(meta.get("date_fraction", 0), 1),
        name=optional("run"),
        cluster=optional("slurm_cluster"),
        job=optional("slurm_job"),
        step=optional("slurm_job") and optional("slurm_step"),
        array_task=array and f"{array}_{optional('slurm_array_task')}",
        nodes=optional("slurm_nodes"),
        account=optional("slurm_account"),
        user=_text(meta["user"]),
        program=_text(program_name(_text(meta["program"]), _text(meta.get("command", ""), 8192))),
        ranks=int(_number(meta["world_size"], MOST_RANKS)),
        recorded=int(_number(meta.get("ranks_recorded", 0), MOST_RANKS)),
        ending=_text(meta["ending"]),
        wall_time=wall_time,
        rank_core_hours=core_hours,
        mpi_share=_share(meta["mpi_share"]),
        parallel_efficiency=_share(meta.get("parallel_efficiency")),
        finding=_text(finding),
        finding_text=_text(finding_text, LONGEST_TEXT),
        mpi_library=optional("mpi_library"),
        libraries=[
            (_text(name), _number(max(time or 0, 0), MOST_CORES * LONGEST_RUN))
            for name, time in modules
            if ".so" in name
        ],
        late_hosts=list(_late_hosts(digest)),
        **_cores(digest),
    )


def read_run(digests: Digests, path: str, descriptor: int, status: os.stat_result) -> Run:
    """Of an open file. ProfileError says what is wrong with it; OSError may pass another time."""
    digest = digests.read(path, descriptor, status.st_size)
    try:
        check_version(path, digest["meta"]["format_version"])
        return run_of(digest)
    except ProfileError:
        raise
    except KeyError as error:
        raise ProfileError(f"{path} is damaged: it lacks {shorten(str(error), 80)}") from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ProfileError(f"{path} is damaged: {shorten(str(error), LONGEST_NAME)}") from error
