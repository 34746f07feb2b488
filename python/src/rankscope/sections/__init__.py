"""The sections of all reports, in the page's order. section.py says what one is."""

from importlib import import_module

from ..tables import Tables
from .section import Section, Table

MODULES = [
    "activities",
    "roles",
    "ranks",
    "code",
    "openmp",
    "messages",
    "timeline",
    "regions",
    "calls",
    "files",
    "readings",
    "counters",
    "progress",
    "threads",
    "placement",
    "trace",
]
SECTIONS: list[Section] = [import_module(f".{name}", __name__).SECTION for name in MODULES]
LEADING = (
    "activities",
    "ranks",
    "positions",
    "code",
    "functions",
    "sites",
    "regions",
    "waits",
)  # in a text report


def sections_of(profile: Tables) -> list[Section]:
    """A file from before a source has none of its tables, and its reports leave it out."""
    return [section for section in SECTIONS if set(section.needs) <= set(profile.tables)]


def tables_of(sections: list[Section]) -> dict[str, Table]:
    """By the names that `rankscope report --show` takes, in the order that it prints them."""
    listed = [table for s in sections for table in (*s.tables, *s.details)]
    tables = {table.__name__.removeprefix("list_"): table for table in listed}
    return {**{name: tables[name] for name in LEADING if name in tables}, **tables}
