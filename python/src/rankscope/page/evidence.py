"""The links from each finding to its evidence, which the sections name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..overview import Finding
from ..sections.section import Lead, Part, Section
from ..tables import Tables
from .parts import Filled, Filler

MOST_OWN_PARTS = 3  # each is a figure, and a pass over a large table


class Link(NamedTuple):
    label: str
    anchor: str


@dataclass
class Evidence:
    """Marks the rows that findings point to in `parts`, and adds the parts that are their own."""

    profile: Tables
    sections: Sequence[Section]
    fill: Filler
    parts: dict[str, Filled]
    own: dict[str, Filled] = field(default_factory=dict)
    _drawn: dict[tuple[tuple[int, ...], str], str] = field(default_factory=dict)

    def links(self, number: int, finding: Finding) -> list[Link]:
        """The most telling first. A lead to something that the page lacks gives none."""
        leads = [lead for each in self.sections for lead in each.leads(self.profile, finding)]
        leads.sort(key=lambda lead: not lead.is_main)
        found = (
            (lead.label, self._anchor(lead, finding, f"finding-{number}-{place}"))
            for place, lead in enumerate(leads, 1)
        )
        return [Link(label, anchor) for label, anchor in found if anchor]

    def _own(self, part: Part, finding: Finding, fresh: str) -> str:
        """Findings on the same ranks share a part, unless they name different functions."""
        key = tuple(finding.ranks), finding.function
        if key in self._drawn or len(self.own) == MOST_OWN_PARTS:
            return self._drawn.get(key, "")
        if not (filled := self.fill(part)).figure:
            return ""
        self.own[fresh] = filled
        self._drawn = {key: fresh, (key[0], ""): fresh} | self._drawn
        for table in filled.tables:
            table.mark({"function": [finding.function]}, fresh)
        return fresh

    def _anchor(self, lead: Lead, finding: Finding, fresh: str) -> str:
        if not isinstance(lead.part, str):
            return self._own(lead.part, finding, fresh)
        if lead.part not in self.parts:
            return ""
        part = self.parts[lead.part]
        if lead.table is None:
            anchor = lead.part if part.figure else ""
        else:
            table = next((each for each in part.tables if each.maker is lead.table), None)
            anchor = fresh if table and table.mark(lead.rows, fresh) else ""
            if table and anchor:
                table.anchors.append(anchor)
        part.is_minor &= not anchor
        return anchor
