"""The formats that `--format` offers besides `text`."""

from collections.abc import Callable

from mutagate import store
from mutagate.record import RunRecord
from mutagate.render import elements, github, gitlab, html, junit, markdown, sarif
from mutagate.render.common import Sources

FORMATS: dict[str, Callable[[RunRecord, Sources], str]] = {
    # Within a JSON string the escape means the same, and an old-style CI command no longer does.
    "json": lambda record, _: store.encode(record).decode().replace("##[", "#\\u0023["),
    "markdown": markdown.render,
    "github": github.render,
    "sarif": sarif.render,
    "gitlab": gitlab.render,
    "junit": junit.render,
    "elements": elements.render,
    "html": html.render,
}
