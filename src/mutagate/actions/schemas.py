"""`schema`: JSON Schemas, made from the types that read and write the files."""

from typing import Any

import msgspec

from mutagate.actions.load import GATE_TYPES
from mutagate.allowlist.reader import AllowlistFile
from mutagate.mutation.work_plan import WorkPlan
from mutagate.parity.config import Scenario
from mutagate.record import answers
from mutagate.record.schema import RunRecord

_FILE_SHAPES = {"allowlist": AllowlistFile, "scenario": Scenario}
_OUTPUT_SHAPES = {
    "record": RunRecord,
    "survivors": answers.Survivors,
    "show": answers.ShownMutant,
    "plan": WorkPlan,
    "compare": answers.Compared,
    "review": answers.ToReview,
    "approve": answers.Approved,
    "baseline": answers.Baselined,
    "prune": answers.Pruned,
    "lint": answers.Linted,
    "import": answers.Imported,
    "challenge": answers.Challenged,
    "suggest": answers.Suggested,
    "init": answers.Initialized,
    "doctor": answers.Examined,
}


def json_schema(kind: str) -> dict[str, Any]:
    body = _gate_schema() if kind == "gate" else msgspec.json.schema((_FILE_SHAPES | _OUTPUT_SHAPES)[kind])
    for definition in body["$defs"].values():
        if kind not in _OUTPUT_SHAPES:  # the other types' docstrings speak to their maintainers
            definition.pop("description", None)
        if "env" in definition.get("properties", ()):  # read as text, whatever YAML makes of them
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
