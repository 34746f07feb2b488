"""The name by which people know a program: a script's own, and not its interpreter's."""

from __future__ import annotations

import re
import shlex
from typing import NamedTuple


class Interpreter(NamedTuple):
    name: str  # a pattern
    with_value: str = ""  # options that are followed by one
    inline: str = ""  # options that are followed by the code itself


INTERPRETERS = [
    Interpreter(
        r"(python|pypy)[\d.]*[dt]?|python[\d.]*-mpi", "-W -X --check-hash-based-pycs", "-c"
    ),
    Interpreter(r"julia[\d.-]*", "-t --threads -p --procs -J --sysimage -L --load -C", "-e -E"),
    Interpreter(r"R|Rscript", inline="-e"),
    Interpreter(r"perl[\d.]*|ruby[\d.]*|lua(jit)?[\d.]*", "-I -r -l", "-e -E"),
    Interpreter(r"octave(-cli)?[\d.-]*", "-p --path", "--eval"),
    Interpreter(r"java", "-cp -classpath --class-path -p --module-path"),
]
# Python's modules that only run the script that follows, with their options that take a value.
RUNNERS = {"mpi4py": "-rc", "mpi4py.run": "-rc", "mpi4py.futures": "", "cProfile": "-o -s"}


def _script(words: list[str], interpreter: Interpreter) -> str:
    with_value, rest = interpreter.with_value.split(), iter(words)
    for word in rest:
        if word == "-" or word in interpreter.inline.split():
            break
        if word in with_value:
            next(rest, "")
        elif interpreter is INTERPRETERS[0] and (
            module := re.fullmatch(r"-[bBEIOPqsSu]*m(.*)", word)
        ):
            name = module[1] or next(rest, "")
            if name not in RUNNERS:
                return name
            with_value = RUNNERS[name].split()
        elif word.startswith("--file=") or not word.startswith("-"):
            return word.removeprefix("--file=").rstrip("/").rpartition("/")[2]
    return ""


def program_name(program: str, command: str) -> str:
    name = program.rpartition("/")[2]
    interpreter = next((each for each in INTERPRETERS if re.fullmatch(each.name, name)), None)
    if interpreter is None:
        return name
    try:
        return _script(shlex.split(command)[1:], interpreter) or name
    except ValueError:  # the command was cut short within quotes
        return _script(command.split()[1:], interpreter) or name
