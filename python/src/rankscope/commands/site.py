"""Shows where the jobs of a whole site lose their core-hours, from the profiles in and below DIR.

It keeps an index, which remembers a job after its profile is deleted, and reads only what is new.
A job is credited to the owner of its files, and to the day (in UTC) on which it started.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
from contextlib import suppress
from pathlib import Path

from .. import text, writers
from ..errors import ProfileError
from ..site import questions
from ..site.index import Index, default_place
from ..site.report import ANSWERS, Report
from ..site.selection import Selection
from . import options

OVERVIEW_ROWS = 8
PAGE_ROWS, PAGE_JOBS = 2000, 100  # the page's filters should find any user or node
SKIPPED_NAMED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", help="the site's profiles")
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--by", type=options.keyword, choices=questions.GROUPS, help="core-hours, used and lost"
    )
    what.add_argument(
        "--show",
        type=lambda word: options.keyword(word).replace("-", "_"),
        choices=[topic for topic in ANSWERS if topic not in questions.GROUPS],
        help="one other table",
    )
    what.add_argument("--html", metavar="OUT", help="write the whole report as one web page")
    what.add_argument("--update", action="store_true", help="only bring the index up to date")
    options.add_period(parser)
    parser.add_argument(
        "--user", metavar="NAME", type=str.strip, help="only this user's jobs, and nobody else's"
    )
    parser.add_argument("--account", metavar="NAME", type=str.strip, help="only this account's")
    parser.add_argument(
        "--index", metavar="FILE", help="where the index is (default: DIR/.rankscope-index-UID/)"
    )
    parser.add_argument("--no-update", action="store_true", help="ask the index as it is")
    options.add_format(parser)
    options.add_top(parser)


def _open(arguments: argparse.Namespace, directory: Path) -> tuple[Index, bool]:
    """The index, and whether to update it."""
    path = Path(arguments.index).expanduser() if arguments.index else default_place(directory)
    updates = not arguments.no_update
    if updates and not arguments.update and path.exists() and not os.access(path, os.W_OK):
        text.warn(f"you may not write to {path}, so it is not brought up to date")
        updates = False
    if updates and not directory.is_dir():
        raise ProfileError(f"{directory}: no such directory")
    if arguments.index:
        return Index(path, writable=updates), updates
    if updates and not arguments.update and not path.exists() and not os.access(directory, os.W_OK):
        text.warn(f"you may not write to {directory}, so no index is kept; --index names a place")
        return Index(None, writable=True), updates
    return Index.of(directory, writable=updates), updates


def _notes(index: Index) -> list[str]:
    """On the index as a whole, so not for one user's eyes."""
    notes = []
    if gone := questions.only_copies(index.database):
        runs = text.plural(gone, "run")
        notes.append(f"The index is the only copy of {runs} with no profile left: {index.path}")
    if skipped := len(questions.skipped(index.database)):
        notes.append(f"{text.plural(skipped, 'file')} skipped; --show skipped says why.")
    return notes


def _write_page(out: Path, html: str) -> None:
    with suppress(FileExistsError):  # it names people and their jobs
        out.touch(0o600, exist_ok=False)
    with writers.open_output(out) as file:
        file.write(html)


def _for_programs(report: Report, topic: str, form: str) -> str:
    columns = ANSWERS[topic]._fields
    columns = columns[:4] if topic in ("program", "finding", "host") else columns
    rows, out = report.answer(topic)[: report.top], io.StringIO()
    writers.WRITERS[form](out, columns, (row[: len(columns)] for row in rows))
    return out.getvalue()


def _for_people(report: Report, topic: str | None, notes: list[str]) -> str:
    topics = [topic] if topic else report.topics if report.overall.jobs else []
    tables = [str(report.listing(each, report.answer(each))) for each in topics]
    last = "\n".join(map(text.printable, notes))
    return "\n\n".join(filter(None, [report.headline(), *tables, last])) + "\n"


def _answer(index: Index, selection: Selection, arguments: argparse.Namespace) -> str:
    notes = _notes(index) if selection.user is None else []
    top_jobs = PAGE_JOBS if arguments.html and not (arguments.all or arguments.top) else None
    report = Report(index.database, selection, _top(arguments), top_jobs)
    topic = arguments.by or arguments.show
    if arguments.html:
        from ..site.page import page

        return page(report, notes)
    if arguments.format != "table":
        return _for_programs(report, topic or "user", arguments.format)
    return _for_people(report, topic, notes)


def _top(arguments: argparse.Namespace) -> int | None:
    if arguments.all or arguments.top:
        return options.top(arguments)
    if arguments.html:
        return PAGE_ROWS
    if arguments.format != "table":
        return None
    return options.TOP if arguments.by or arguments.show else OVERVIEW_ROWS


def run(arguments: argparse.Namespace) -> int:
    if arguments.update and arguments.no_update:
        raise ProfileError("--update and --no-update contradict each other")
    if arguments.show == "skipped" and arguments.user is not None:
        raise ProfileError("skipped files are nobody's jobs: leave out --user")
    selection = Selection(*options.period(arguments), arguments.user, arguments.account)
    out = options.output_path(arguments.html) if arguments.html else None
    directory = Path(arguments.directory).expanduser()
    index, updates = _open(arguments, directory)
    told: set[str] = set()

    def skip(message: str) -> None:
        told.add(message)
        text.warn(message)

    with index:
        if out and index.path and out.exists() and out.samefile(index.path):
            raise ProfileError(f"{out} is the index, and would be lost: choose another output")
        read = index.update(directory, skip) if updates else 0
        # Nothing is written meanwhile: a pager that waits would lock every update out.
        with index.transaction(writes=False) as database:
            earlier = []
            if arguments.update:
                lines = [f"Read {text.plural(read, 'new or changed profile')}.", *_notes(index)]
                answer = "\n".join(map(text.printable, lines)) + "\n"
            else:
                answer = _answer(index, selection, arguments)
                if arguments.show != "skipped" and selection.user is None:
                    earlier = [f"{each.problem} (skipped)" for each in questions.skipped(database)]
    for message in [each for each in earlier if each not in told][:SKIPPED_NAMED]:
        text.warn(message)
    if out:
        _write_page(out, answer)
    else:
        sys.stdout.write(answer)
    return 0
