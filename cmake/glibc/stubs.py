"""Makes libraries to link against, which offer what an older glibc had of the compiler's glibc.

glibc keeps every old version of a symbol, so the newest one that is old enough serves on both.
The stubs have no code and are never loaded: the linker takes only names and versions from them.
"""

from __future__ import annotations

import argparse
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

SONAMES = {
    "c": "libc.so.6",
    "m": "libm.so.6",
    "pthread": "libpthread.so.0",
    "dl": "libdl.so.2",
    "rt": "librt.so.1",
}

# By 2.34 these had moved into libc, each gaining a version. A loader before 2.30 insists on finding
# a symbol in the library that the linker found it in.
FORMER_HOMES = {
    "pthread": r"_*(pthread_|sem_|thrd_|mtx_|cnd_|tss_|call_once)",
    "dl": r"dl",
    "rt": r"_*(timer_|shm_|aio_|lio_|mq_)",
}


class Symbol(NamedTuple):
    release: tuple[int, ...]
    is_function: bool


def release_of(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


def read_symbols(objdump: str, library: str) -> dict[str, list[Symbol]]:
    table = subprocess.check_output([objdump, "-T", library], text=True)
    symbols, linkable = defaultdict(list), set()
    row = r"^\w+ (.{7}) (?!\*)\S+\s+\w+\s+(\(?)GLIBC_([\d.]+)\)?\s+(?:0x\w+ )?(\w+)$"
    for flags, hidden, release, name in re.findall(row, table, re.MULTILINE):
        symbols[name].append(Symbol(release_of(release), "O" not in flags))
        if not hidden:
            linkable.add(name)
    # The others are there for old programs alone, and some were in other libraries then.
    return {name: versions for name, versions in symbols.items() if name in linkable}


def write_stub(compiler: list[str], path: Path, soname: str, symbols: dict[str, Symbol]) -> None:
    source, versions = ['.section .note.GNU-stack,"",%progbits'], defaultdict(list)
    for name, symbol in symbols.items():
        section, kind = (".text", "function") if symbol.is_function else (".data", "object")
        source += [section, f".globl {name}", f".type {name},%{kind}", f".size {name},8"]
        source += [f"{name}: .zero 8"]
        versions["GLIBC_" + ".".join(map(str, symbol.release))].append(f"{name};")
    script = path.with_suffix(".map")
    script.write_text("".join(f"{v} {{ {' '.join(names)} }};\n" for v, names in versions.items()))
    command = [*compiler, "-shared", "-nostdlib", f"-Wl,-soname,{soname},--version-script={script}"]
    command += ["-o", str(path), "-x", "assembler", "-"]
    subprocess.run(command, input="\n".join(source) + "\n", text=True, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=release_of, required=True)
    parser.add_argument("--objdump", required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("compiler", nargs=argparse.REMAINDER)
    options = parser.parse_args()

    def find(name: str) -> str:
        command = [*options.compiler, f"-print-file-name={name}"]
        return subprocess.check_output(command, text=True).strip()

    stubs: dict[str, dict[str, Symbol]] = defaultdict(dict)
    for library, soname in SONAMES.items():
        for name, versions in read_symbols(options.objdump, find(soname)).items():
            old = [symbol for symbol in versions if symbol.release <= options.release]
            homes = [home for home, names in FORMER_HOMES.items() if re.match(names, name)]
            if old:
                stubs[homes[0] if homes and old != versions else library][name] = max(old)

    options.output.mkdir(parents=True, exist_ok=True)
    paths = {name: options.output / f"stub-{name}.so" for name in SONAMES}
    for library, soname in SONAMES.items():
        write_stub(options.compiler, paths[library], soname, stubs[library])

    # Each of -lc, -lm and the rest brings in whichever are needed, and the real loader.
    headers = subprocess.check_output([options.objdump, "-p", find(SONAMES["c"])], text=True)
    loader = re.findall(r"NEEDED\s+(ld\S+)", headers)
    others = [path for name, path in paths.items() if name != "c"] + [*map(find, loader)]
    needed = " ".join(f'"{path}"' for path in others)
    group = f'GROUP("{paths["c"]}" "{find("libc_nonshared.a")}" AS_NEEDED({needed}))\n'
    for library in SONAMES:
        (options.output / f"lib{library}.so").write_text(group)


if __name__ == "__main__":
    main()
