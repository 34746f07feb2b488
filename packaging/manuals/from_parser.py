"""Reads the options of the rankscope command from its parsers.

The machine that builds the library need not have NumPy or pandas, so mocks stand in for whatever
cannot be imported. Declaring options uses none of it.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from unittest.mock import MagicMock

from command import Command, Option


class _Mocks(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # The standard library probes for other systems' modules, and must not find them.
        frame = sys._getframe(1)
        while frame.f_back and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        is_ours = str(frame.f_globals.get("__name__")).startswith("rankscope")
        is_wanted = is_ours and not name.startswith("rankscope")
        return ModuleSpec(name, self, is_package=True) if is_wanted else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = lambda _name: MagicMock()


def _option(action: argparse.Action) -> Option:
    choices = [str(choice) for choice in action.choices or ()]
    value = str(action.metavar or "|".join(choices) or action.dest.upper())
    value = f"[{value}]" if action.nargs in ("?", "*") else value
    spelling = ", ".join(action.option_strings)
    if action.nargs != 0:
        spelling = f"{spelling} {value}".strip()
    meaning = (action.help or "") % vars(action)
    return Option([*action.option_strings], spelling, meaning, action.nargs != 0, choices)


def _subcommand(word: str, purpose: str) -> Command:
    module = import_module(f"rankscope.commands.{word}")
    parser = argparse.ArgumentParser(prog=f"rankscope {word}")
    module.add_arguments(parser)
    usage = " ".join(parser.format_usage().partition(parser.prog)[2].split())
    shown = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    shown.sort(key=lambda action: (bool(action.option_strings), action.dest == "help"))
    paragraphs = (module.__doc__ or "").strip().split("\n\n")
    return Command(parser.prog, purpose, usage, [*paragraphs, *map(_option, shown)])


def read(source: Path) -> Command:
    """`source` is the directory that holds the package."""
    sys.path.insert(0, str(source))
    sys.meta_path.append(_Mocks())
    purposes = import_module("rankscope.commands").COMMANDS
    return Command(
        name="rankscope",
        purpose="read the profiles that Rankscope writes",
        usage="COMMAND [ARGUMENT]...",
        parts=[
            "This command is part of the Python package rankscope. rankscope-run makes a profile.",
            *[Option([], word, purpose) for word, purpose in purposes.items()],
            Option(["-h", "--help"], "-h, --help", "show the help of rankscope or of a command"),
            Option(["--version"], "--version", "show the version"),
        ],
        subcommands=[_subcommand(word, purpose) for word, purpose in purposes.items()],
    )
