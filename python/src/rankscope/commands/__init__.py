"""The `rankscope` command.

A subcommand is the module of its name, with `add_arguments(parser)` and `run(arguments)`, which
returns the exit status. Its docstring is its help. Only the chosen one is imported, for speed.
"""

from __future__ import annotations

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import ProfileError
from ..text import shorten, warn

EXIT_ERROR = 2

COMMANDS = {
    "report": "show a profile as text, or as a web page",
    "diff": "show what got slower or faster between two runs",
    "scale": "show how runs of different sizes scale, and what does not",
    "export": "write CSV, JSON, or the formats of other tools",
    "job": "report every step of a Slurm job",
    "jobs": "list the profiles in a directory",
    "site": "show where the jobs of a whole site lose their core-hours",
    "whatif": "predict what speeding up a region would save",
}


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="rankscope",
        description="Reads the profiles that Rankscope writes. rankscope-run makes one.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"rankscope {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, allow_abbrev=False)
        command.formatter_class = argparse.RawDescriptionHelpFormatter
        if words[0] == name:
            module = import_module(f".{name}", __name__)
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    return parser.parse_args(words)


def run(words: Sequence[str]) -> int:
    """Runs a command line, given without the program's name, and returns its exit status."""
    arguments = _parse(words or ["--help"])
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except ProfileError as error:
        warn(error)
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else error)
    except MemoryError:
        warn("there is not enough memory for this profile")
    # Tables can contradict each other in more ways than are worth a check each.
    except Exception as error:
        cause = shorten(f"{type(error).__name__}: {error}", 200)
        warn(f"the profile is inconsistent, or this is a fault of rankscope ({cause})")
    return EXIT_ERROR


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends us quietly
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return run(sys.argv[1:])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
