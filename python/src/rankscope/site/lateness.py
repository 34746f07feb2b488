"""Which nodes a job waited for, and which nodes too many jobs wait for."""

from __future__ import annotations

import math
from collections.abc import Iterator

from .runs import Run

OWN_CAUSES = ("slow_core", "cpu_wait")  # of a node, whatever the program
PROGRAMS_KINDS = ("serial_phase", "role_imbalance")
FEWEST_JOBS = 3
MANY_HOSTS = 50


class Lateness:
    """Of one job. Its runs count as one trial, since they may repeat the same fault."""

    def __init__(self) -> None:
        self.hosts: set[str] = set()
        self.late: dict[str, tuple[float, str, str]] = {}

    def add(self, run: Run) -> None:
        used = {name.partition(".")[0]: name for name, _, cores, _ in run.hosts if cores}
        late: dict[str, tuple[float, str, str]] = {}
        for host, late_ranks, ranks, seconds, kind, cause, function in run.late_hosts:
            is_whole = 2 * late_ranks > ranks and kind not in PROGRAMS_KINDS
            name = used.get(host.partition(".")[0])
            if name and (cause in OWN_CAUSES or (is_whole and cause != "more_work")):
                late[name] = max(late.get(name, (0, "", "")), (seconds, cause, function))
        if 0 < len(late) <= len(used) / 2:
            self.hosts.update(used.values())
            for name, (seconds, cause, function) in late.items():
                before = self.late.get(name, (0, cause, function))
                self.late[name] = before[0] + seconds, *before[1:]

    def rows(self) -> Iterator[tuple[object, ...]]:
        """As the index's table job_lateness."""
        for host in self.hosts:
            yield host, len(self.late) / len(self.hosts), *self.late.get(host, (None,) * 3)


def by_chance(late: int, jobs: int, chance: float) -> float:
    """How likely a sound node is to be late that often: the binomial distribution's tail."""
    if late <= jobs * chance or chance >= 1:
        return 1
    ways = math.lgamma(jobs + 1) - math.lgamma(late + 1) - math.lgamma(jobs - late + 1)
    total = term = math.exp(ways + late * math.log(chance) + (jobs - late) * math.log1p(-chance))
    for count in range(late, jobs):
        term *= (jobs - count) / (count + 1) * chance / (1 - chance)
        total += term
    return total


def is_suspect(late: int, probability: float, hosts: int) -> bool:
    """The more nodes, the more that are unlucky. A large site gets one false alarm in 100 reports,
    and two nodes are told apart by three jobs."""
    return late >= FEWEST_JOBS and probability <= 0.5001 / (hosts * min(hosts, MANY_HOSTS))
