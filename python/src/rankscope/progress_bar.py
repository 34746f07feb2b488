"""A progress bar for long work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Iterates. Once that has taken a while, a bar appears on stderr, if that is a terminal."""
    yield from tqdm(
        items,
        desc=what,
        total=total,
        delay=1,
        mininterval=0.2,
        disable=None,
        leave=False,
        bar_format="{l_bar}{bar:30}| {elapsed}, {remaining} to go",
    )
