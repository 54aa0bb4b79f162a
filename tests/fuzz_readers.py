"""Feeds damaged reports, gate files and allowlists to the commands, and prints any input that ends in a bug.

python -m tests.fuzz_readers [SECONDS [SEED]]
"""

import contextlib
import io
import json
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from mutagate.cli import main
from tests.stand_ins import marker_tool

SOURCE = 'function f(a) {\n  x > 1;\n  x > 1;\n  return a + "é😀";\n}\n'
NOISE = [
    *(bytes([byte]) for byte in b"\n\r\t \0\xff\"'#:-[]{},&*!|>?%@\\0"),
    *(
        text.encode()
        for text in (
            "\ufeff",
            "\x85",
            "\u2028",
            "---\n",
            "...\n",
            ": ",
            "- ",
            "\\ud800",
            "\\0",
            "<<<<<<< a\n",
            "=======\n",
            ">>>>>>> b\n",
        )
    ),
]
VALUES = [
    b"null",
    b"-1",
    b"0",
    b"1e999",
    b"9" * 30,
    b"true",
    b'""',
    b"[]",
    b"{}",
    b"[[]]",
    b'"../.."',
    b'"\\ud800"',
    b'"\\u0000"',
    b"|\n      a",
    b"NaN",
    b'"**/{"',
    b'"/"',
]
SPAN = {"start": {"line": 4, "column": 12}, "end": {"line": 4, "column": 13}}
OTHER_REPORTS = {
    "gremlins": json.dumps(
        {
            "files": [
                {
                    "file_name": "a.ts",
                    "mutations": [{"type": "ARITHMETIC_BASE", "status": "KILLED", "line": 4, "column": 12}],
                }
            ]
        }
    ),
    "cargo-mutants": json.dumps(
        {
            "total_mutants": 1,
            "outcomes": [
                {
                    "summary": "CaughtMutant",
                    "scenario": {
                        "Mutant": {
                            "file": "a.ts",
                            "span": SPAN,
                            "replacement": "-",
                            "genre": "FnValue",
                            "function": {"function_name": "f"},
                        }
                    },
                }
            ],
        }
    ),
    "pit": "<?xml version='1.0' encoding='UTF-8'?><mutations><mutation "
    "status='KILLED'><sourceFile>A.java</sourceFile><mutatedClass>A</mutatedClass><lineNumber>1</lineNumber><indexes><index>3</index></indexes></mutation></mutations>",
}


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, lines, tokens = (
            rng.randrange(len(data) + 1),
            data.splitlines(keepends=True),
            list(re.finditer(rb'"[^"\n]*"|\w+', data)),
        )
        match rng.randrange(5):
            case 0:
                data = data[:at] + rng.choice(NOISE) + data[at:]
            case 1:
                data = data[:at] + data[at + rng.choice([1, 2, 20]) :]
            case 2 if lines:
                lines.insert(rng.randrange(len(lines)), rng.choice(lines))
                data = b"".join(lines)
            case _ if tokens:
                token = rng.choice(tokens)
                data = data[: token.start()] + rng.choice([*VALUES, rng.choice(tokens)[0]]) + data[token.end() :]
    return data


def output_of(command):
    stream = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with contextlib.redirect_stdout(stream), contextlib.redirect_stderr(stream):
        main(command.split())
    stream.seek(0)
    return stream.read()


def set_up():
    """Each file to damage, with the commands that read it."""
    for name, text in {
        "port/a.ts": SOURCE,
        "port/A.java": "class A {}",
        "gates/app.yaml": 'tool: report\npath: "port"\nmutate: ["*.ts"]\nenv: {A: b}\nlimits:\n  lost: 5\n',
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("report").write_text(json.dumps(marker_tool.report(Path("port")), indent=1))
    check, approve = "check app --report report", "approve app --file ** --reason Fuzzing."
    for command in (check, "approve app --mutator Boundary --reason Fuzzing."):
        output_of(command)
    Path("record").write_text(output_of(f"{check} --format json"))
    readers = {
        "report": [check, f"{check} --format elements"],
        "allowlists/app.yaml": [check, "lint", f"{approve} --from record", "prune --follow --from record"],
        "gates/app.yaml": [check],
        "record": [
            "merge record",
            f"{approve} --from record --dry-run",
            "report record",
            "report record --format elements",
            "compare record record",
        ],
    }
    for tool, text in OTHER_REPORTS.items():
        Path(tool).write_text(text)
        Path(f"gates/{tool}.yaml").write_text(f"tool: {tool}\npath: port\n")
        readers[tool] = [f"check {tool} --report {tool}"]
    return readers


def fuzz(seconds, seed):
    rng, readers, deadline, inputs, findings = random.Random(seed), set_up(), time.monotonic() + seconds, 0, set()
    clean = {name: Path(name).read_bytes() for name in readers}
    while time.monotonic() < deadline:
        name, inputs = rng.choice([*readers, "report", *["allowlists/app.yaml"] * 2]), inputs + 1
        data = damaged(clean[name], rng)
        Path(name).write_bytes(data)
        for command in readers[name]:
            if bug := re.search(r"a bug in mutagate.* with (\S+\.log)", output_of(command)):
                trace = Path(bug[1]).read_text().splitlines()
                if (place := [line for line in trace if "File" in line][-1]) not in findings:
                    findings.add(place)
                    print(f"{command}: {name} = {data!r}\n{place}\n{trace[-1]}\n", flush=True)
        Path(name).write_bytes(clean[name])
    print(f"{inputs} inputs, {len(findings)} findings")
    return len(findings)


if __name__ == "__main__":
    seconds, seed = map(int, [*sys.argv[1:], *["300", "0"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sys.exit(fuzz(seconds, seed))
