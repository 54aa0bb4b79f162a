"""What to add to a gate file, for a package that does not build or a test that cannot pass here."""

import os
import re
from pathlib import Path

from mutagate.project.port import Port

_BROKEN_PACKAGE = re.compile(r"^FAIL\s+(\S+) \[(?:build|setup) failed\]", re.MULTILINE)
_FAILED_TEST = re.compile(r"^--- FAIL: (\w+)", re.MULTILINE)


def exclude_hint(port: Port, folder: Path) -> str:
    relative = os.path.relpath(folder, port.folder.resolve())
    pattern = "'*.go'" if relative == "." else relative
    return f"add `exclude: [{pattern}]` to the gate file"


def skip_hint(tests: list[str]) -> str:
    return f"add `args: [-skip, '^({'|'.join(tests)})$']` to the gate file"


def hint_for_output(port: Port, folders: dict[str, Path], output: str) -> str:
    """For the output of a `go test` that failed. `folders` holds the folder of each import path."""
    for import_path in _BROKEN_PACKAGE.findall(output):
        if import_path in folders:
            return f"If that package cannot build here, {exclude_hint(port, folders[import_path])}."
    if tests := _FAILED_TEST.findall(output):
        return f"If a test needs a service that is not there, {skip_hint(list(dict.fromkeys(tests)))}."
    return ""
