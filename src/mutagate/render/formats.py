"""The formats that `--format` offers besides `text`."""

from collections.abc import Callable

import msgspec

from mutagate.record import store
from mutagate.record.answers import GateSurvivors, Survivors
from mutagate.record.schema import RunRecord
from mutagate.render import elements, github, gitlab, html, junit, markdown, sarif
from mutagate.render.escape import escape_json
from mutagate.render.labels import Sources


def _survivors(record: RunRecord) -> str:
    gates = [GateSurvivors(gate.name, gate.status, gate.reason, gate.survivors) for gate in record.gates]
    return escape_json(msgspec.json.encode(Survivors(record.status, gates, record.weakenings))).decode() + "\n"


FORMATS: dict[str, Callable[[RunRecord, Sources], str]] = {
    "json": lambda record, _: escape_json(store.encode(record)).decode(),
    "survivors": lambda record, _: _survivors(record),
    "markdown": markdown.render,
    "github": github.render,
    "sarif": sarif.render,
    "gitlab": gitlab.render,
    "junit": junit.render,
    "elements": elements.render,
    "html": html.render,
}
