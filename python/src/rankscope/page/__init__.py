"""A profile as one web page that needs no network, and as a summary in a notebook."""

from __future__ import annotations

import json
from typing import Any

from .. import overview
from ..errors import AbsentError
from ..progress_bar import progress
from ..sections import SECTIONS, sections_of, tables_of
from ..sections.section import Part, Scope
from ..tables import Tables
from .templates import render

PAGE_ROWS = 100
NOTEBOOK_ROWS = 5


def _render(template: str, scope: Scope, **values: Any) -> str:
    values.update(profile=scope.profile, scope=scope, overview=overview, tables=tables_of(SECTIONS))
    return render(template, **values)


def _filled(part: Part, scope: Scope) -> dict[str, Any]:
    calls = overview.kinds_of_calls(scope.profile)
    title, guide = (" ".join(each.replace("{calls}", calls).split()) for each in part[:2])
    filled: dict[str, Any] = {"title": title, "guide": guide, "tables": [], "notes": []}
    filled["opens"] = part.opens
    try:
        filled["tables"] = [table(scope) for table in part.tables]
        filled["figure"] = json.loads(part.plot(scope.profile).to_json())
        filled["notes"] = part.notes(scope)
    except AbsentError as absence:
        filled["absent"] = str(absence)
    return filled


def page(profile: Tables) -> str:
    from plotly.offline import get_plotlyjs

    scope, parts = Scope(profile, PAGE_ROWS), {}
    for section in progress(sections_of(profile), "drawing"):
        told = None
        for part in section.parts:
            filled = _filled(part, scope)
            is_news = not part.is_optional and filled.get("absent") != told  # each reason once
            if "figure" in filled or is_news:
                parts[part.anchor or part.plot.__name__] = filled
            told = filled.get("absent")
    figures = {name: part["figure"] for name, part in parts.items() if "figure" in part}
    return _render("page.html", scope, parts=parts, figures=figures, plotly=get_plotlyjs())


def notebook_summary(profile: Tables) -> str:
    return _render("notebook.html", Scope(profile, NOTEBOOK_ROWS))
