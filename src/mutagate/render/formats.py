"""The formats that `--format` offers besides `text`."""

from collections.abc import Callable

from mutagate.record import store
from mutagate.record.schema import RunRecord
from mutagate.render import elements, github, gitlab, html, junit, markdown, sarif
from mutagate.render.escape import escape_json
from mutagate.render.labels import Sources

FORMATS: dict[str, Callable[[RunRecord, Sources], str]] = {
    "json": lambda record, _: escape_json(store.encode(record).decode()),
    "markdown": markdown.render,
    "github": github.render,
    "sarif": sarif.render,
    "gitlab": gitlab.render,
    "junit": junit.render,
    "elements": elements.render,
    "html": html.render,
}
