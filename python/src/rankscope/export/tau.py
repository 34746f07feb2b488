"""TAU's profile.RANK.0.THREAD files, with call paths, as Hatchet reads them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from .. import text
from ..errors import ProfileError
from ..progress_bar import progress
from ..sums import EXACT
from ..tables import Tables
from .stacks import CALL_COLUMNS, REGION_COLUMNS, Node, Tree, call_tree, plain_rows, rows_by_thread

ROOT = ".TAU application"
COLUMNS = "# Name Calls Subrs Excl Incl ProfileCalls"
RANKS_AT_ONCE = 512
MOST_PADDED_ROWS = 5_000_000

# What readers take for a name's end, a step in a call path, or the start of a source location.
_SYNTAX = re.compile(r'"|(?<==)>|\[(?=[{@])|^ | $| (?=C )')


def write(profile: Tables, rank: int | None, directory: Path) -> None:
    if any(directory.glob("profile.*")):
        raise ProfileError(f"{directory} has profile.* files, which readers would mix with these")
    directory.mkdir(exist_ok=True)
    ranks = profile.table("ranks", rank=rank, columns=["rank"])["rank"].tolist()
    regions, calls = rows_by_thread(profile, rank)
    # With pandas 3, Hatchet fails unless all ranks have the same threads and call paths. So each
    # gets empty rows for the others', up to a size that Hatchet could not load anyway.
    threads = {0, *regions["thread"], *calls["thread"]}
    tree = call_tree(*plain_rows(regions, calls), 0)
    empty = {stack: Node(is_call=node.is_call) for stack, node in tree.items()}
    if len(ranks) * len(threads) * len(empty) > MOST_PADDED_ROWS:
        threads, empty = {0}, {}
    for first in progress(range(0, len(ranks), RANKS_AT_ONCE), "writing TAU profiles"):
        some = ranks[first : first + RANKS_AT_ONCE]
        for name, content in _files(profile, range(some[0], some[-1] + 1), threads, empty):
            (directory / name).write_text(content, encoding="utf-8")


def _by_thread(
    profile: Tables, table: str, columns: list[str], ranks: range
) -> dict[tuple[int, int], list[Any]]:
    rows = profile.table(table, rank=ranks, columns=["rank", "thread", *columns])
    groups = defaultdict(list)
    for row in zip(*(rows[name].tolist() for name in rows)):
        groups[row[:2]].append(row[2:])
    return groups


def _files(
    profile: Tables, ranks: range, threads: set[int], empty: Tree
) -> Iterator[tuple[str, str]]:
    regions = _by_thread(profile, "regions", REGION_COLUMNS, ranks)
    calls = _by_thread(profile, "calls", CALL_COLUMNS, ranks)
    facts = {row["rank"]: row for row in profile.table("ranks", rank=ranks).to_dict("records")}
    spent = defaultdict[tuple[int, int], list[Any]](list)
    if "activities" in profile.tables:
        spent.update(_by_thread(profile, "activities", ["activity", "time"], ranks))
    outside, upc = profile.functions_with["lifecycle"], profile.functions_with["upc"]
    for rank, thread in {*regions, *calls, *product(facts, threads)}:
        wall_time = facts[rank]["wall_time"] if thread == 0 else 0
        tree = call_tree(regions[rank, thread], calls[rank, thread], wall_time, outside)
        metadata = {
            "Metric Name": "TIME",  # Hatchet needs this one first
            "Hostname": facts[rank]["host"],
            "Command Line": profile.meta["command"],
            "Rankscope State": facts[rank]["state"],
            **{f"Rankscope {name} seconds": f"{time:.6f}" for name, time in spent[rank, thread]},
        }
        rows = list(_rows({**empty, **tree}, upc))
        head = f"{len(rows)} templated_functions_MULTI_TIME\n{COLUMNS} # {_xml(metadata)}\n"
        yield f"profile.{rank}.0.{thread}", f"{head}{''.join(rows)}0 aggregates\n"


def _xml(metadata: dict[str, str]) -> str:
    entries = (
        f"<attribute><name>{name}</name><value>{escape(text.printable(value))}</value></attribute>"
        for name, value in metadata.items()
    )
    return f"<metadata>{''.join(entries).replace('#', '&#x23;')}</metadata>"


def _rows(tree: Tree, upc: set[str]) -> Iterator[str]:
    """The root, in whole microseconds as Hatchet needs; each name's totals; each call path."""
    root = tree[()]
    times = f"{round(root.self_time * 1e6)} {round(root.time * 1e6)}"
    yield f'"{ROOT}" 1 {root.inner_count} {times} 0 GROUP="TAU_DEFAULT"\n'
    for name, node in _flat(tree).items():
        yield _row(_name(name), node, "", name in upc)
    for stack, node in tree.items():
        if stack:
            path = " => ".join([ROOT, *map(_name, stack)])
            yield _row(path, node, "TAU_CALLPATH|", stack[-1] in upc)


def _flat(tree: Tree) -> dict[str, Node]:
    totals: dict[str, Node] = defaultdict(Node)
    for stack, node in tree.items():
        if stack:
            total = totals[stack[-1]]
            counted = node.time if stack[-1] in stack[:-1] else 0  # within its own outer entry
            total.add(node.count, node.time - counted, node.quality)
            total.inner_count += node.inner_count
            total.inner_time += node.inner_time - counted
            total.is_call = node.is_call
    return totals


def _row(name: str, node: Node, groups: str, is_upc: bool) -> str:
    groups += "TAU_USER" if not node.is_call else "UPC" if is_upc else "MPI"
    groups += "" if node.quality == EXACT else "|RANKSCOPE_NOT_EXACT"
    times = f"{node.self_time * 1e6:.3f} {node.time * 1e6:.3f}"
    return f'"{name}" {node.count} {node.inner_count} {times} 0 GROUP="{groups}"\n'


@lru_cache(maxsize=1 << 16)
def _name(name: str) -> str:
    safe = _SYNTAX.sub(lambda found: f"\\x{ord(found[0]):02x}", text.printable(name))
    # Hatchet takes the last of three words for a module, if there is a slash.
    return safe.replace("/", "\\x2f") if len(safe.split()) == 3 else safe
