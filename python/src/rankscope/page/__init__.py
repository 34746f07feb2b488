"""A profile as one web page that needs no network, and as a summary in a notebook."""

from __future__ import annotations

from functools import partial
from typing import Any

from .. import overview
from ..progress_bar import progress
from ..sections import SECTIONS, sections_of, tables_of
from ..sections.section import Scope
from ..tables import Tables
from ..templates import render
from .evidence import Evidence
from .parts import Filled, filled

PAGE_ROWS = 100
NOTEBOOK_ROWS = 5


def _render(template: str, scope: Scope, **values: Any) -> str:
    values.update(profile=scope.profile, scope=scope, overview=overview, tables=tables_of(SECTIONS))
    return render(template, **values)


def _parts(scope: Scope) -> dict[str, Filled]:
    parts = {}
    for section in progress(sections_of(scope.profile), "drawing"):
        told = ""
        for part in section.parts:
            result = filled(scope, part)
            is_news = not part.is_optional and result.absent != told  # each reason once
            if result.figure or is_news:
                parts[part.anchor or part.plot.__name__] = result
            told = result.absent
    return parts


def page(profile: Tables) -> str:
    from plotly.offline import get_plotlyjs

    scope = Scope(profile, PAGE_ROWS)
    parts = _parts(scope)
    evidence = Evidence(profile, sections_of(profile), partial(filled, scope), parts)
    findings = [
        (each, evidence.links(n, each)) for n, each in enumerate(overview.findings(profile), 1)
    ]
    figures = {name: part.figure for name, part in (evidence.own | parts).items() if part.figure}
    values = {"parts": parts, "evidence": evidence.own, "findings": findings, "figures": figures}
    return _render("page.html", scope, **values, plotly=get_plotlyjs())


def notebook_summary(profile: Tables) -> str:
    return _render("notebook.html", Scope(profile, NOTEBOOK_ROWS, is_brief=True))
