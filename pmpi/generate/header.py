"""The functions that an MPI library declares and exports."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# Timing these would cost more than they do, or would count the bindings' own work.
LEFT_OUT = re.compile(r"Wtime|Wtick|T_\w+|\w+_(c2f|f2c|c2f08|f082c|f2f08|f082f|toint|fromint)")

# Open MPI still exports what MPI 3 removed, for old binaries, but no longer declares it.
REMOVED_PARAMETER_COUNTS = {
    "Address": 2,
    "Errhandler_create": 2,
    "Errhandler_get": 2,
    "Errhandler_set": 2,
    "Type_extent": 2,
    "Type_hindexed": 5,
    "Type_hvector": 5,
    "Type_lb": 2,
    "Type_struct": 5,
    "Type_ub": 2,
}


@dataclass(frozen=True)
class Function:
    name: str  # without MPI_; X_Name stands for MPIX_Name
    types: tuple[str, ...]

    @property
    def family(self) -> str:
        """The name that it is reported under."""
        return re.sub(r"_c$", "", self.name)

    @property
    def symbol(self) -> str:
        return symbol_of(self.name)

    @property
    def makes_request(self) -> bool:
        takes_one = self.name in ("Start", "Startall", "Cancel", "Request_free")
        return self.types[-1:] == ("MPI_Request *",) and not takes_one


def symbol_of(name: str) -> str:
    return f"MPI{name}" if name.startswith("X_") else f"MPI_{name}"


def exports(tool: str, library: Path) -> set[str]:
    listing = subprocess.check_output([tool, "-D", "--defined-only", library], text=True)
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def parameter_type(declaration: str) -> str:
    """`const int counts[]` gives `const int *`."""
    plain, arrays = re.subn(r"\[[^]]*\]", "", declaration)
    words = re.findall(r"\w+|\*", plain)
    if words[-1] != "*" and len([word for word in words if word != "const"]) > 1:
        words.pop()
    if "*" not in words and not arrays:
        words = [word for word in words if word != "const"]
    return " ".join(words + ["*"] * arrays)


def wrappable(preprocessed: str, exported: set[str]) -> list[Function]:
    found = {name: ("rs_word",) * count for name, count in REMOVED_PARAMETER_COUNTS.items()}
    for name, parameters in re.findall(r"\bPMPI(?:_|(?=X_))(\w+)\s*\(([^()]*)\)", preprocessed):
        declarations = [text.strip() for text in parameters.split(",")]
        found[name] = tuple(parameter_type(d) for d in declarations if d not in ("void", "...", ""))
    return [
        Function(name, types)
        for name, types in sorted(found.items())
        if f"P{symbol_of(name)}" in exported and not LEFT_OUT.fullmatch(name)
    ]
