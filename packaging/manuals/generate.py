"""Writes the commands' manual pages and completions into a prefix's share directory."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import completion
import from_help
import from_parser
import roff

SOURCE = Path(__file__).resolve().parents[2] / "python/src"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("share", type=Path)
    parser.add_argument("programs", type=Path, nargs="*", help="the C commands")
    parser.add_argument("--depfile", type=Path, help="where to list the Python files that it read")
    arguments = parser.parse_args()

    commands = [*map(from_help.read, arguments.programs), from_parser.read(SOURCE)]
    version = sys.modules["rankscope"].__version__
    for command in commands:
        others = [other for other in commands if other is not command]
        pages = [(command, [*command.subcommands, *others])]
        pages += [(subcommand, commands) for subcommand in command.subcommands]
        for subject, related in pages:
            path = arguments.share / f"man/man1/{roff.page_name(subject)}.1"
            _write(path, roff.page(subject, related, version))
        name = command.name
        _write(arguments.share / f"bash-completion/completions/{name}", completion.bash(command))
        _write(arguments.share / f"zsh/site-functions/_{name}", completion.zsh(command))

    if arguments.depfile:
        files = [str(file) for file in SOURCE.rglob("*.py")]
        target, *read = [
            name.replace(" ", r"\ ") for name in [f"{arguments.share}/man/man1/rankscope.1", *files]
        ]
        _write(arguments.depfile, f"{target}: {' '.join(read)}\n")


if __name__ == "__main__":
    main()
