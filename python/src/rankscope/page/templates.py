"""Fills in the templates of this folder. Every value is escaped, so users' text stays text."""

from __future__ import annotations

from typing import Any

from .. import text


def render(template: str, **values: Any) -> str:
    import jinja2  # only now: every profile that is loaded imports this module

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        finalize=lambda value: value if hasattr(value, "__html__") else text.printable(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)
