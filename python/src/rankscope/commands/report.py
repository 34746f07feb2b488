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
from ..storage import Storage
from ..writers import open_output
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a profile")
    parser.add_argument("--html", metavar="OUT", help="write one self-contained web page")
    show = parser.add_argument("--show", metavar="LIST", type=options.keywords, action="extend")
    parser.add_argument("--rank", type=options.natural, metavar="N", help="one rank's tables")
    options.add_top(parser)

    def format_help() -> str:  # the sections import pandas, which the summary does without
        from ..sections import SECTIONS, tables_of

        show.help = f"some of: findings, {', '.join(tables_of(SECTIONS))}"
        return argparse.ArgumentParser.format_help(parser)

    vars(parser)["format_help"] = format_help


def run(arguments: argparse.Namespace) -> int:
    tables = arguments.all or any(
        choice is not None for choice in (arguments.show, arguments.rank, arguments.top)
    )
    if arguments.html is not None and tables:
        raise ProfileError("--html is the whole page: leave out --show, --rank, --top and --all")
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
    from ..sections import sections_of, tables_of
    from ..sections.section import Scope

    sections = sections_of(profile)
    tables = tables_of(sections)
    details = [table for section in sections for table in section.details]
    known = ["findings", *tables]
    for name in arguments.show or ():
        if name not in known:
            raise ProfileError(f"there is no section {name!r}, only {', '.join(known)}")
    top, rank = options.top(arguments), options.recorded_rank(profile, arguments.rank)
    scope = Scope(profile, top, rank, is_brief=not arguments.all and not arguments.top)
    print(text.printable(overview.one_line(profile)))
    for notice in filter(None, [overview.incomplete(profile), *overview.caveats(profile)]):
        print(text.wrapped(notice))
    for name in arguments.show or [name for name in known if tables.get(name) not in details]:
        if name in tables:
            print(f"\n{tables[name](scope)}")
        elif findings := overview.findings(profile):
            print("\nFindings")
            for number, each in enumerate(findings, 1):
                print(text.wrapped(f"{each.title}, about {each.cost}. {each.text}", f"{number}. "))
        else:
            remark = text.printable(profile.note("no_findings"))
            print(f"\nFindings: none{remark and ', '}{remark}")
