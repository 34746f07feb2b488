"""Region paths: names joined by `/`, with `/` and `%` in a name percent-encoded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping


def names_of(path: str) -> tuple[str, ...]:
    """From the outermost region inwards; none for `""`."""
    parts = path.split("/") if path else []
    return tuple(part.replace("%2F", "/").replace("%25", "%") for part in parts)


def escaped(name: str) -> str:
    return name.replace("%", "%25").replace("/", "%2F")


def shown(path: str, outside: str = "") -> str:
    return " > ".join(names_of(path)) or outside


def tree_order(times: Mapping[str, float], limit: int | None = None) -> list[str]:
    """The `limit` costliest paths: each before its children, and costlier siblings first.

    A path whose parent is not among them, as after folding, goes under its nearest ancestor.
    """
    chosen = sorted(times, key=lambda path: (-times[path], len(path)))[:limit]
    present = set(chosen)
    children = defaultdict(list)
    for path in chosen:
        children[nearest_ancestor(path, present)].append(path)
    order, pending = [], children[""][::-1]
    while pending:
        order.append(pending.pop())
        pending += children[order[-1]][::-1]
    return order


def nearest_ancestor(path: str, present: set[str]) -> str:
    while (path := path.rpartition("/")[0]) and path not in present:
        pass
    return path
