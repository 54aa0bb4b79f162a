"""Adding an `ignore` rule to a gate file, with the rest of it kept as it is."""

import json
import re
from pathlib import Path

import msgspec

from mutagate.core.policy import reason_problem
from mutagate.core.rules import IgnoreRule
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code, MutagateError


def add_rule(path: Path, rule: IgnoreRule) -> str:
    """Returns the line that was added."""
    if problem := reason_problem(rule.reason):
        raise MutagateError(Code.POLICY_VIOLATION, f"{problem}.")
    keys = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in msgspec.to_builtins(rule).items()]
    item = f"- {{{', '.join(keys)}}}"
    text = files.read_document(path)
    newline = "\r\n" if "\r\n" in text else "\n"
    document = yaml_nodes.parse(text, path)
    listing = document.fields.get("ignore")
    if not document.bare or (listing and not listing.bare):
        raise MutagateError(
            Code.UNSAFE_EDIT, f"{path} is laid out in brackets. Add this under `ignore` by hand: {item}"
        )

    lines = yaml_nodes.split_lines(text.rstrip("\r\n") + newline)
    if listing is None:
        lines += [f"ignore:{newline}", f"  {item}{newline}"]
    else:
        indent = re.sub(r"-.*", "", lines[listing.start[0]], flags=re.DOTALL) if listing.items else "  "
        lines.insert(listing.line, f"{indent}{item}{newline}")
    files.write_atomically(path, "".join(lines).encode())
    return item


def remove_rule(path: Path, item: str) -> None:
    lines = yaml_nodes.split_lines(files.read_document(path))
    files.write_atomically(path, "".join(line for line in lines if line.strip() != item).encode())
