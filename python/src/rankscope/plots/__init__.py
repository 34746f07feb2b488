"""The figures of a profile. Each is a plotly Figure, which a notebook shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import plotly.graph_objects as go

from ..whatif import figures as traced
from . import code, hardware, ranks, traffic

if TYPE_CHECKING:
    from ..profile import Profile


class Plots:
    """`profile.plot`. A figure of what the run did not measure raises ProfileError, saying so."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    def ranks(self) -> go.Figure:
        """Each rank's time: computing, in MPI, and waiting for other ranks."""
        return ranks.time_per_rank(self._profile)

    def matrix(self) -> go.Figure:
        """The bytes that each rank sent to each other one."""
        return traffic.matrix(self._profile)

    def sizes(self) -> go.Figure:
        """How many messages of each size were sent, by function."""
        return traffic.sizes(self._profile)

    def timeline(self) -> go.Figure:
        """The share of time in MPI, traffic and memory, as the run went on."""
        return ranks.timeline(self._profile)

    def regions(self) -> go.Figure:
        """The region tree."""
        return code.regions(self._profile)

    def sites(self) -> go.Figure:
        """The costliest MPI call sites."""
        return code.sites(self._profile)

    def counters(self, event: str | None = None, region: str = "") -> go.Figure:
        """An event for each rank, in the whole run or one region; by default, a menu of all."""
        return hardware.counters(self._profile, event, region)

    def placement(self) -> go.Figure:
        """Which rank ran on which core."""
        return hardware.placement(self._profile)

    def whatif(self) -> go.Figure:
        """What speeding up each region would save. It needs RANKSCOPE_TRACE=on."""
        return traced.curves(self._profile)

    def critical_path(self) -> go.Figure:
        """The ranks and regions that the critical path runs through. It needs a trace too."""
        return traced.critical_path(self._profile)
