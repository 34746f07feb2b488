"""What can be made faster: regions, or the stretches between call sites."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np

from ..paths import names_of
from ..storage import Array
from .arrays import NONE, numbered, one_of_each, picked, size_of
from .replay import Replay
from .trace import Events

ARROW = " -> "
OUTSIDE = "(outside regions)"


@dataclass
class Targets:
    """Each node has a label, and a target is a set of labels."""

    label: Array
    seconds: Array  # of each node, that a speed-up shortens
    members: dict[str, list[int]]
    descriptions: dict[str, str] = field(default_factory=dict)

    def time_in(self, labels: list[int]) -> tuple[Array, Array]:
        """The nodes with these labels, and their seconds."""
        chosen = np.zeros(max(size_of(self.label), max(labels) + 1), bool)
        chosen[labels] = True
        nodes = np.flatnonzero(chosen[self.label])
        return nodes, self.seconds[nodes]

    def totals(self, nodes: Array | slice) -> Array:
        """Each target's seconds within some nodes."""
        size = max((max(labels) + 1 for labels in self.members.values()), default=0)
        by_label = np.bincount(self.label[nodes], self.seconds[nodes], size)
        return np.array([by_label[labels].sum() for labels in self.members.values()])


def region_targets(replay: Replay) -> Targets:
    """By name. A region takes in those nested in it, and its calls' transfer but not their wait."""
    members: dict[str, list[int]] = {}
    for label, path in enumerate(replay.timeline.paths):
        for name in dict.fromkeys(names_of(path)):
            members.setdefault(name, []).append(label)
    seconds = np.maximum(replay.transfer, 0) + replay.timeline.work
    return Targets(replay.timeline.region, seconds, members)


def bare_function(name: str) -> str:
    """Without C++'s namespaces and parameters, but with the class."""
    bare = re.sub(r"(?<=[\w>])(?<!operator)\(.*", "", name)
    return re.sub(r"^(\w+::)+(?=\w+::)", "", bare)


def _describe(events: Events, event: int, otherwise: str) -> tuple[str, str]:
    """A call's site, and its function with the function around it."""
    if event == NONE:
        return otherwise, otherwise
    site, function, caller = (
        column.texts()[column.values[event]]
        for column in (events.site, events.function, events.caller)
    )
    return site, f"{function} in {bare_function(caller)}" if caller else function


def stretch_targets(replay: Replay) -> Targets:
    """The work from one call site to the next, named "site -> site"."""
    timeline, events = replay.timeline, replay.trace.events
    after, before = timeline.previous_calls(), timeline.next_calls()
    label = numbered(picked(events.site.values, after), picked(events.site.values, before))
    targets = Targets(label, timeline.work, {})
    for each, node in enumerate(one_of_each(label)):
        ends = _describe(events, after[node], "(start)"), _describe(events, before[node], "(end)")
        name, description = (ARROW.join(texts) for texts in zip(*ends))
        targets.members.setdefault(name, []).append(each)
        targets.descriptions[name] = description
    return targets


def as_stretch(name: str) -> str:
    """A stretch's name, however its arrow was spaced."""
    return re.sub(r"\s*(->|\u2192)\s*", ARROW, name.strip())
