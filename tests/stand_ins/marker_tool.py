"""A mutation tool whose verdicts are fixed by the operator, for tests of all that comes after a tool.

` + ` is killed, ` > ` and a "string" survive, and ` < ` is not covered. Whatever its operator, a mutant is killed if its
line holds one of the lines of the file `kills`.
"""

import json
import re
import sys
from pathlib import Path

EDITS = {"+": ("Arithmetic", "-", "Killed"), ">": ("Boundary", ">=", "Survived"), "<": ("Boundary", "<=", "NoCoverage")}


def report(port):
    kills = (port / "kills").read_text().splitlines() if (port / "kills").exists() else []
    files = {}
    for path in sorted(port.rglob("*.ts")):
        source, mutants = path.read_bytes().decode(), []
        for number, line in enumerate(source.split("\n"), 1):
            for found in re.finditer(r'(?<= )[+<>](?= )|"[^"]+"', line.partition("//")[0]):
                mutator, replacement, status = EDITS.get(found[0], ("String", '""', "Survived"))
                start, end = (
                    {"line": number, "column": len(line[:at].encode("utf-16-le")) // 2 + 1} for at in found.span()
                )
                mutants.append(
                    {
                        "id": str(len(mutants)),
                        "mutatorName": mutator,
                        "replacement": replacement,
                        "location": {"start": start, "end": end},
                        "status": "Killed" if any(text in line for text in kills) else status,
                        "coveredBy": ["1"],
                        "killedBy": ["1"] if status == "Killed" or any(text in line for text in kills) else [],
                    }
                )
        files[path.relative_to(port).as_posix()] = {"language": "typescript", "source": source, "mutants": mutants}
    tests = {"": {"tests": [{"id": "1", "name": "the sharp test"}]}}
    return {"schemaVersion": "2", "thresholds": {"high": 80, "low": 60}, "files": files, "testFiles": tests}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(report(Path.cwd())))
