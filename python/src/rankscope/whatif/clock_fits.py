"""How far one clock is ahead of another, as a line over time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..storage import Array

LARGEST_DRIFT = 2e-3
LEAST_SPREAD = 0.25  # of the window, for samples to tell a drift
JITTER = 20e-6
SLOWEST_NETWORK = 1e9  # bytes a second
LEAST_EVIDENCE = 1e-3  # of the window: the waiting that overrules the time of day


class Line(NamedTuple):
    offset: float
    slope: float


class Sightings(NamedTuple):
    """Messages in one direction between two clocks."""

    time: Array  # by the first clock
    delay: Array  # from the send's start to the receive's end, each by its own clock
    duration: Array  # of the call that completed the receive
    bytes: Array

    def part(self, rows: Array) -> Sightings:
        return Sightings(*(column[rows] for column in self))

    def waited(self, latency: float) -> Array:
        """Whose receive took too long to be all transfer."""
        long: Array = self.duration > 2 * (latency + self.bytes / SLOWEST_NETWORK)
        return long

    def steady(self, route: Array, latency: float) -> Array:
        """Which ones were waited for and took as long as their route's one before. That happens
        when a message is what ends the wait, and otherwise only by chance."""
        rows = np.flatnonzero(self.waited(latency))
        rows = rows[np.argsort(route[rows], kind="stable")]
        same = (np.diff(route[rows]) == 0) & (np.abs(np.diff(self.delay[rows])) < JITTER)
        steady = np.zeros(len(route), bool)
        steady[rows[1:][same]] = True
        return steady

    def least_delay(self, slope: float) -> float:
        return float((self.delay - slope * self.time).min(initial=np.inf))

    def waiting(self, offset: float, slope: float) -> float:
        """How long the receives waited for their sends, if the receiver is so far ahead."""
        transfer = self.delay - offset - slope * self.time
        return float(np.maximum(self.duration - transfer, 0).sum())


def _slope(rise: float, run: float, span: float) -> float:
    plausible = run > LEAST_SPREAD * span and abs(rise) <= LARGEST_DRIFT * run
    return float(rise / run) if plausible else 0.0


def fit_exits(time: Array, lead: Array, span: float) -> Line:
    """From moments that were the same on both clocks, give or take outliers: Tukey's line."""
    order = np.argsort(time)
    third = max(len(order) // 3, 1)
    early, late = order[:third], order[-third:]
    rise, run = (float(np.median(each[late]) - np.median(each[early])) for each in (lead, time))
    slope = _slope(rise, run, span)
    return Line(float(np.median(lead - slope * time)), slope)


def _floor_slope(seen: Sightings, span: float) -> float:
    """The slope of the line that the quickest messages rest on."""
    if len(seen.time) < 2:
        return 0.0
    order = np.argsort(seen.time)
    third = max(len(order) // 3, 1)
    slope = 0.0
    for _ in range(4):
        height = seen.delay - slope * seen.time
        early, late = (part[height[part].argmin()] for part in (order[:third], order[-third:]))
        rise = seen.delay[late] - seen.delay[early]
        slope = _slope(rise, seen.time[late] - seen.time[early], span)
    return slope


def fit_messages(
    out: Sightings, back: Sightings, latency: float, span: float, reach: float
) -> Line:
    """No message arrives before it is sent, which bounds the offset on either side.

    The middle is wrong where one rank is always the late one. A receive that waits ends just after
    its send begins, so the bound that explains most waiting is taken, less one latency. Where
    nobody waits, or the bound is beyond `reach`, the clock moves only as far as it must.
    """
    out_waited, back_waited = out.part(out.waited(latency)), back.part(back.waited(latency))
    middle = float(np.median(np.concatenate([out.time, back.time])))
    candidates: list[tuple[float, float, Line]] = []
    for slope in (0.0, _floor_slope(out_waited, span), -_floor_slope(back_waited, span)):
        low, high = -back.least_delay(-slope), out.least_delay(slope)
        margin = min(latency, (high - low) / 2)
        contradiction = min(high - low, 0)
        low, high = low + margin, high - margin
        nearest = min(max(-slope * middle, low), high)
        for offset in filter(np.isfinite, (nearest, low, high)):
            if offset != nearest and abs(offset + slope * middle) > reach:
                continue
            waiting = out_waited.waiting(offset, slope) + back_waited.waiting(-offset, -slope)
            if offset == slope == 0:
                waiting += LEAST_EVIDENCE * span
            candidates.append((contradiction, waiting, Line(offset, slope)))
    return max(candidates, key=lambda candidate: candidate[:2])[2]
