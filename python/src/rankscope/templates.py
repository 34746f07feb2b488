"""Fills in the templates in page/. Every value is escaped, so users' text stays text.

It is outside that package, which imports pandas, so that a site's page starts sooner.
"""

from __future__ import annotations

from typing import Any

from . import text


def render(template: str, **values: Any) -> str:
    import jinja2  # only now: every profile that is loaded imports this module

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "page"),
        autoescape=True,
        finalize=lambda value: value if hasattr(value, "__html__") else text.printable(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)
