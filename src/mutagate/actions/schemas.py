"""`schema`: JSON Schemas, made from the types that read and write the files."""

from typing import Any

import msgspec

from mutagate.actions.load import GATE_TYPES
from mutagate.allowlist.reader import AllowlistFile
from mutagate.parity.config import Scenario
from mutagate.record.schema import RunRecord

_SHAPES = {"allowlist": AllowlistFile, "scenario": Scenario, "record": RunRecord}


def json_schema(kind: str) -> dict[str, Any]:
    body = _gate_schema() if kind == "gate" else msgspec.json.schema(_SHAPES[kind])
    for definition in body["$defs"].values():
        if kind != "record":  # the other types' docstrings speak to their maintainers
            definition.pop("description", None)
        if "env" in definition["properties"]:  # read as text, whatever YAML makes of them
            definition["properties"]["env"]["additionalProperties"] = {"type": ["string", "number", "boolean"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"mutagate {kind} file", **body}


def _gate_schema() -> dict[str, Any]:
    references, definitions = msgspec.json.schema_components(list(GATE_TYPES.values()))
    by_tool = []
    for tool, reference in zip(GATE_TYPES, references, strict=True):
        by_tool.append({"if": {"properties": {"tool": {"const": tool}}}, "then": reference})
    return {
        "type": "object",
        "required": ["tool"],
        "properties": {"tool": {"enum": list(GATE_TYPES)}},
        "allOf": by_tool,
        "$defs": definitions,
    }
