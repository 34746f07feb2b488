"""Sets of ranks or CPUs written as ranges, such as `0-3,8`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby


def parse_ranges(text: str, largest: int = 1 << 24) -> list[int]:
    """The numbers, in order. Commas, semicolons and spaces all separate."""
    numbers: set[int] = set()
    for part in re.findall(r"[^,;\s]+", re.sub(r"\s*-\s*", "-", text)):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", part)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (1, 0)
        if not first <= last <= largest:
            raise ValueError(f"{part!r} is no number or range such as 0-3, up to {largest:,}")
        numbers.update(range(first, last + 1))
    return sorted(numbers)


def format_ranges(numbers: Iterable[int]) -> str:
    parts = []
    for _, pairs in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts.append(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]))
    return ",".join(parts)


def format_missing(present: Sequence[int], count: int) -> str:
    """The numbers below `count` that are not among the sorted ones, without listing each."""
    gaps = [(low + 1, high - 1) for low, high in zip([-1, *present], [*present, count])]
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in gaps if a <= b)
