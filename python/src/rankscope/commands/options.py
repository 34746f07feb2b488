"""Arguments that several subcommands take, as people type them."""

from __future__ import annotations

import argparse
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ProfileError
from ..writers import refuse_profile

if TYPE_CHECKING:
    from ..profile import Profile

TOP = 15


def keyword(word: str) -> str:
    return word.strip().lower()


def keywords(words: str) -> list[str]:
    return re.findall(r"[^,;\s]+", words.lower())


def natural(word: str) -> int:
    if not word.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number, 0 or more")
    return int(word)


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        type=keyword,
        choices=["table", "csv", "json"],
        default="table",
        help="for people (the default), or for programs: seconds, bytes and fractions, all rows",
    )


def add_top(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--top", type=natural, metavar="N", help=f"rows a table (default {TOP})")
    parser.add_argument("--all", action="store_true", help="every row")


def top(arguments: argparse.Namespace) -> int | None:
    return None if arguments.all else arguments.top or TOP


def _period(word: str) -> tuple[float, float]:
    from ..site.selection import period

    try:
        return period(word)
    except (ValueError, OverflowError) as error:
        raise argparse.ArgumentTypeError(f"{word!r} is no date: {error}") from None


def add_period(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since",
        type=_period,
        metavar="DATE",
        help="from this date on, in UTC: 2026-03-31, 2026-03, 'last month', or 30d for 30 days ago",
    )
    parser.add_argument("--until", type=_period, metavar="DATE", help="up to the end of this date")


def period(arguments: argparse.Namespace) -> tuple[float, float]:
    """In seconds since 1970."""
    since = arguments.since[0] if arguments.since else -math.inf
    until = arguments.until[1] if arguments.until else math.inf
    if since >= until:
        raise ProfileError("--until is before --since")
    return since, until


def recorded_rank(profile: Profile, rank: int | None) -> int | None:
    if rank is not None and profile.table("ranks", rank=rank, columns=["rank"]).empty:
        last = profile.meta["world_size"] - 1
        why = "it left no record" if rank <= last else f"the last is {last}"
        raise ProfileError(f"{profile.path} has no rank {rank}: {why}")
    return rank


def output_path(word: str, *, directory_allowed: bool = False) -> Path:
    """Where to write. It fails before long work does, and never replaces a profile."""
    path = Path(word).expanduser()
    if not directory_allowed and (word.endswith("/") or path.is_dir()):
        raise ProfileError(f"{word!r} names a directory: give a file's name")
    refuse_profile(path)
    if not path.parent.is_dir():
        raise ProfileError(f"{path}: there is no directory {path.parent}")
    return path
