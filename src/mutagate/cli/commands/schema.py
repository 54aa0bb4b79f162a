"""`schema`: JSON Schemas for editors, made from the types that read the files."""

import json
from argparse import Namespace
from typing import Any

import msgspec

from mutagate.actions.load import GATE_TYPES
from mutagate.allowlist.reader import AllowlistFile
from mutagate.cli.terminal import Terminal
from mutagate.parity.config import Scenario


def schema(args: Namespace, terminal: Terminal) -> int:
    body = (
        _gate_schema()
        if args.kind == "gate"
        else msgspec.json.schema(AllowlistFile if args.kind == "allowlist" else Scenario)
    )
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"mutagate {args.kind} file"}
    for definition in body["$defs"].values():
        definition.pop("description", None)  # the types' docstrings speak to their maintainers
        if "env" in definition["properties"]:  # read as text, whatever YAML makes of them
            definition["properties"]["env"]["additionalProperties"] = {"type": ["string", "number", "boolean"]}
    terminal.write(json.dumps(head | body, indent=2) + "\n")
    return 0


def _gate_schema() -> dict[str, Any]:
    references, definitions = msgspec.json.schema_components(list(GATE_TYPES.values()))
    return {
        "type": "object",
        "required": ["tool"],
        "properties": {"tool": {"enum": list(GATE_TYPES)}},
        "allOf": [
            {"if": {"properties": {"tool": {"const": tool}}}, "then": ref}
            for tool, ref in zip(GATE_TYPES, references, strict=True)
        ],
        "$defs": definitions,
    }
