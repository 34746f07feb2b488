"""Holds the C code's includes against the table of docs/architecture.md's "Layout".

It also refuses cycles among modules (a .c file with its header), a source's name in core/, and two
types of one name.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Includes = dict[str, list[str]]


def read_layout(root: Path) -> dict[str, list[str]]:
    """Each folder of the table, with the folders that its last column names."""
    section = (root / "docs/architecture.md").read_text().partition("\n## Layout\n")[2]
    rows = re.findall(r"^\| `([\w/]+/)` \|.*\|(.*)\|$", section.partition("\n## ")[0], re.M)
    return {
        folder: [folder, "base/", "include/", *re.findall(r"`([\w/]+/)`", uses)]
        for folder, uses in rows
    }


def read_includes(root: Path, folders: list[str]) -> Includes:
    """Each file's includes of the project's own files. Generated headers are not among them."""
    return {
        str(file.relative_to(root)): [
            name
            for name in re.findall(r'^#\s*include "(.*)"', file.read_text(), re.M)
            if (root / name).is_file()
        ]
        for folder in folders
        for file in sorted((root / folder).rglob("*.[ch]"))
    }


def forbidden_includes(layout: dict[str, list[str]], includes: Includes) -> Iterator[str]:
    in_program = ("core/", "papi/", "sources/", "runtime/", "pmpi/", "adapters/")
    for file, names in includes.items():
        allowed = tuple(use for row, uses in layout.items() if file.startswith(row) for use in uses)
        for name in names:
            if not name.startswith(allowed):
                yield f"{file}: the layout does not let it include {name}"
            elif name.startswith("base/command/") and file.startswith(in_program):
                yield f"{file}: it runs in the program, and {name} is for commands"


def cycles(includes: Includes) -> Iterator[str]:
    graph: dict[str, set[str]] = {}
    for file, names in includes.items():
        graph.setdefault(file[:-2], set()).update({name[:-2] for name in names} - {file[:-2]})
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
        yield "these include each other: " + " -> ".join(cycle)
        graph[cycle[0]].remove(cycle[1])


def sources_named_in_core(root: Path) -> Iterator[str]:
    """Looks at identifiers, since comments may give a source as an example."""
    names = [path.name for path in (root / "sources").iterdir() if path.is_dir()]
    pattern = rf"\b\w*_({'|'.join([*names, 'counters', 'papi', 'gptl', 'coz', 'hooks'])})(_\w*)?\b"
    for file in sorted((root / "core").glob("*.[ch]")):
        code = re.sub(r"/\*.*?\*/", "", file.read_text(), flags=re.S)
        for word in sorted({match[0] for match in re.finditer(pattern, code, re.I)}):
            if not word.startswith("RS_ACTIVITY_"):
                yield f"{file.relative_to(root)}: {word} names a source"


def types_of_one_name(root: Path, files: list[str]) -> Iterator[str]:
    first: dict[str, str] = {}
    for file in files:
        for name in re.findall(r"\b(?:struct|union|enum) (rs_\w+) \{", (root / file).read_text()):
            if first.setdefault(name, file) != file:
                yield f"{file}: {name} also names a type of {first[name]}"


def check(root: Path) -> list[str]:
    layout = read_layout(root)
    includes = read_includes(root, list(layout))
    return [
        *forbidden_includes(layout, includes),
        *cycles(includes),
        *sources_named_in_core(root),
        *types_of_one_name(root, list(includes)),
    ]


if __name__ == "__main__":
    sys.exit("\n".join(check(Path(sys.argv[1]))) or None)
