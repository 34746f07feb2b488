"""Shows a profile: the summary that the job printed, tables in more depth, or a web page.

rankscope report app.h5
rankscope report app.h5 --html app.html
rankscope report app.h5 --show regions,sites --all
rankscope report app.h5 --rank 17
"""

from __future__ import annotations

import argparse

import rankscope

from .. import text
from ..errors import ProfileError
from ..records import open_output
from ..storage import Storage
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a profile")
    parser.add_argument("--html", metavar="OUT", help="write one self-contained web page")
    parser.add_argument(
        "--show",
        metavar="LIST",
        type=options.keywords,
        action="extend",
        help="some of: findings, ranks, positions, functions, sites, regions, waits, pairs, sizes, "
        "counters, progress",
    )
    parser.add_argument("--rank", type=options.natural, metavar="N", help="one rank's tables")
    options.add_top(parser)


def run(arguments: argparse.Namespace) -> int:
    tables = arguments.all or any(
        choice is not None for choice in (arguments.show, arguments.rank, arguments.top)
    )
    if arguments.html is not None and tables:
        raise ProfileError(
            "--html writes the whole page: leave out --show, --rank, --top and --all"
        )
    if arguments.html is not None:
        _write_page(rankscope.load(arguments.file), arguments.html)
    elif tables:
        _print_tables(rankscope.load(arguments.file), arguments)
    else:  # without pandas, which takes longer to import than this takes to print
        print(text.printable_lines(Storage(arguments.file).text("summary").rstrip("\n")))
    return 0


def _write_page(profile: rankscope.Profile, name: str) -> None:
    from ..page import page

    path, html = options.output_path(name), page(profile)
    with open_output(path) as out:
        out.write(html)


def _print_tables(profile: rankscope.Profile, arguments: argparse.Namespace) -> None:
    from .. import overview
    from ..sections import SECTIONS, Sections

    known = ["findings", *SECTIONS]
    for name in arguments.show or ():
        if name not in known:
            raise ProfileError(f"there is no section {name!r}, only {', '.join(known)}")
    sections = Sections(
        profile, options.top(arguments), options.recorded_rank(profile, arguments.rank)
    )
    print(text.printable(overview.one_line(profile)))
    for notice in filter(None, [overview.incomplete(profile), *overview.caveats(profile)]):
        print(text.wrapped(notice))
    for name in arguments.show or known:
        if name == "findings":
            findings = overview.findings(profile)
            none = ", ".join(filter(None, ["none", overview.note(profile, "no_findings")]))
            print("\nFindings" if findings else f"\nFindings: {text.printable(none)}")
            for number, finding in enumerate(findings, 1):
                said = f"{finding.kind}, about {finding.cost}. {finding.text}"
                print(text.wrapped(said, f"{number}. "))
        else:
            print(f"\n{SECTIONS[name](sections)}")
