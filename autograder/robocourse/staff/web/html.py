"""Renders self-contained pages. Every value is escaped, and no page may run a script."""

from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from robocourse.errors import printable


def _as_text(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("robocourse.staff.web"),
        autoescape=True,
        auto_reload=False,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["number"] = lambda value: "–" if value is None else f"{value:g}"
    templates.filters["words"] = lambda name: name.replace("_", " ")
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)
