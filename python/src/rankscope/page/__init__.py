"""A profile as one web page that needs no network, and as a summary in a notebook."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from .. import overview, text
from ..errors import AbsentError, ProfileError
from ..listings import Listing
from ..progress import progress
from ..sections import Sections
from ..whatif import figures, has_trace

if TYPE_CHECKING:
    from ..profile import Profile

PAGE_ROWS = 100
FIRST_ROWS = 10
NOTEBOOK_ROWS = 5


@dataclass
class Part:
    """A section of the page. The template holds its heading and how to read it."""

    figure: dict[str, Any] | None = None
    absent: str = ""
    notes: list[str] = field(default_factory=list)
    tables: list[Listing] = field(default_factory=list)


def _render(template: str, profile: Profile, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.printable(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(
        profile=profile,
        program=overview.program(profile),
        one_line=overview.one_line(profile),
        headlines=overview.headlines(profile),
        incomplete=overview.incomplete(profile),
        findings=overview.findings(profile),
        no_findings=overview.note(profile, "no_findings"),
        caveats=overview.caveats(profile),
        first_rows=FIRST_ROWS,
        **values,
    )


def _part(draw: Callable[[], Any], *tables: Callable[[], Listing]) -> Part:
    try:
        part = Part(figure=json.loads(draw().to_json()))
    except AbsentError as absence:
        part = Part(absent=str(absence))
    part.tables = [table for make in tables if (table := make()).rows]
    return part


def _site_notes(profile: Profile) -> list[str]:
    notes = []
    if any(map(overview.is_address, overview.call_sites(profile)["site"].head(FIRST_ROWS))):
        notes.append("A site such as lib.so+0x1a2b is an address. Compile with -g for its line.")
    return list(filter(None, [*notes, overview.note(profile, "unreturned_calls")]))


def _traced_parts(profile: Profile) -> dict[str, Part]:
    if not has_trace(profile):
        return {"whatif": Part(absent="This run has no trace. RANKSCOPE_TRACE=on records one.")}
    try:
        parts = {"whatif": _part(profile.plot.whatif), "path": _part(profile.plot.critical_path)}
        parts["whatif"].notes = figures.notes(profile)
        parts["path"].notes, sites = figures.path_details(profile, FIRST_ROWS)
        parts["path"].tables = [sites]
    except ProfileError as unusable:
        return {"whatif": Part(absent=str(unusable))}
    return parts


def page(profile: Profile) -> str:
    plot, tables = profile.plot, Sections(profile, PAGE_ROWS)
    contents = {
        "ranks": (plot.ranks, tables.waits),
        "matrix": (plot.matrix,),
        "sizes": (plot.sizes,),
        "timeline": (plot.timeline,),
        "regions": (plot.regions, tables.regions, tables.progress),
        "sites": (plot.sites, tables.sites, tables.functions),
        "counters": (plot.counters, tables.counters),
        "placement": (plot.placement,),
    }
    parts = {name: _part(*contents[name]) for name in progress(contents, "drawing")}
    parts["sites"].notes = _site_notes(profile)
    parts.update(_traced_parts(profile))
    return _render(
        "page.html",
        profile,
        parts=parts,
        figures={name: part.figure for name, part in parts.items() if part.figure},
        positions=tables.positions(),
        facts=overview.facts(profile),
        plotly=Markup(get_plotlyjs()),
    )


def notebook_summary(profile: Profile) -> str:
    tables = Sections(profile, NOTEBOOK_ROWS)
    listed = [tables.positions(), tables.functions(), tables.regions()]
    return _render("notebook.html", profile, tables=[table for table in listed if table.rows])
