"""Divides a job's core-hours among its runs, causes and hosts, so that each hour counts once.

output/commands/job/verdict.c makes the same sums for the job's own output.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .runs import FEWEST_CORES, HOUR, NO_FINDING, Run

UNUSED_CORES = "unused_cores"
GB = 1e9


class Span(NamedTuple):
    """As much of a run as it takes to share the allocation with others."""

    nodes: str
    started: float
    wall_time: float
    cores: float
    used_cores: float
    memory: float
    used_memory: float

    @staticmethod
    def of(run: Run) -> Span:
        return Span(*(getattr(run, name) for name in Span._fields))


class Share(NamedTuple):
    """A run's core-hours. Those that it held and did not use are its part of the unused cores."""

    held: float
    used: float

    def lost(self, run: Run) -> float:
        rate = sum(cores for _, cores in run.losses) / run.used_cores if self.used else 0
        return self.held - self.used + self.used * rate


@dataclass
class Division:
    shares: list[Share]  # in the order of the spans
    hours: dict[str, float] = field(default_factory=dict)  # in which a run was going, by nodes
    gb_hours: float = 0
    used_gb_hours: float = 0


def _sweep(spans: dict[int, Span], division: Division) -> float:
    """Runs at the same time divide the allocation by the cores that they use."""
    origin = min(span.started for span in spans.values())
    moments = sorted(
        (span.started - origin + span.wall_time * has_ended, has_ended, number)
        for number, span in spans.items()
        for has_ended in (False, True)
    )
    sizes: Counter[tuple[float, float]] = Counter()
    begun: dict[int, Share] = {}
    hours = before = used = used_memory = 0.0
    per_core = Share(0, 0)  # what one used core has got so far
    for time, has_ended, number in moments:
        if begun:
            step = (time - before) / HOUR
            cores, memory = map(max, zip(*sizes))
            part = step / max(used, FEWEST_CORES)
            per_core = Share(per_core.held + cores * part, per_core.used + min(cores, used) * part)
            hours += step
            division.gb_hours += memory * step / GB
            division.used_gb_hours += min(memory, max(used_memory, 0)) * step / GB
        else:
            per_core, used, used_memory = Share(0, 0), 0.0, 0.0
        before, span, sign = time, spans[number], -1 if has_ended else 1
        used += sign * span.used_cores
        used_memory += sign * span.used_memory
        sizes += Counter({(span.cores, span.memory): sign})
        if has_ended:
            got = zip(per_core, begun.pop(number))
            held, busy = ((now - then) * span.used_cores for now, then in got)
            division.shares[number] = Share(held, min(busy, held))
        else:
            begun[number] = per_core
    return hours


def divide(spans: Sequence[Span]) -> Division:
    """The runs of one job."""
    division = Division([Share(0, 0)] * len(spans))
    pools: dict[str, dict[int, Span]] = defaultdict(dict)
    for number, span in enumerate(spans):
        if span.used_cores:
            pools[span.nodes][number] = span
    for nodes, pool in pools.items():
        division.hours[nodes] = _sweep(pool, division)
    return division


class Tally(dict[str, list[float]]):
    """Core-hours and lost core-hours, by name."""

    def add(self, name: str, hours: float, lost: float = 0) -> None:
        sums = self.setdefault(name, [0.0, 0.0])
        sums[0] += hours
        sums[1] += lost


@dataclass
class Parts:
    """But for the libraries, each has all of a job's core-hours and all of its lost ones."""

    programs: Tally = field(default_factory=Tally)
    findings: Tally = field(default_factory=Tally)
    hosts: Tally = field(default_factory=Tally)
    libraries: Tally = field(default_factory=Tally)


def _add_causes(findings: Tally, run: Run, share: Share) -> None:
    """A lost hour goes to its cause, and any other to the run's first finding."""
    if share.held - share.used > 1e-9 * share.held:
        findings.add(UNUSED_CORES, share.held - share.used, share.held - share.used)
    for cause, cores in run.losses:
        if lost := share.used * cores / run.used_cores:
            findings.add(cause, lost, lost)
    findings.add(run.finding or NO_FINDING, max(share.held - share.lost(run), 0))


def parts_of(runs: Iterable[Run], division: Division) -> Parts:
    """It keeps no run, since a job can have very many."""
    parts = Parts()
    unused: dict[str, float] = defaultdict(float)
    sizes: dict[str, dict[str, float]] = defaultdict(dict)
    for run, share in zip(runs, division.shares):
        parts.programs.add(run.program, share.held, share.lost(run))
        if not share.used:
            parts.findings.add(run.finding or NO_FINDING, 0)
            continue
        _add_causes(parts.findings, run, share)
        hours, size = share.used / run.used_cores, sizes[run.nodes]
        unused[run.nodes] += share.held - share.used
        for host, cores, used, lost in run.hosts:
            parts.hosts.add(host, used * hours, lost * hours)
            size[host] = max(size.get(host, 0), cores)
        for library, seconds in run.libraries:
            parts.libraries.add(library, seconds / HOUR)
        if run.mpi_library and run.mpi_share:
            parts.libraries.add(run.mpi_library, run.mpi_share * share.used)
    for nodes, size in sizes.items():
        hours = division.hours[nodes]
        spare = {host: max(cores * hours - parts.hosts[host][0], 0) for host, cores in size.items()}
        weights = spare if sum(spare.values()) > 0 else size
        total = sum(weights.values())
        for host, weight in weights.items():
            parts.hosts.add(host, unused[nodes] * weight / total, unused[nodes] * weight / total)
    return parts
