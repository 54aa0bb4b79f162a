"""`check` on a very large report, a function of identical lines, and start-up time."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import MUTAGATE, Cost, measure, median

TIMED_LOAD = """
import json, time
started = time.perf_counter()
report = json.load(open("report.json"))
print(time.perf_counter() - started)
"""
TIMED_GROUPING = """
import sys, time
from mutagate.cli import main
from mutagate.mutation import gate_result

def timed(*arguments, add_findings=gate_result.add_findings):
    started = time.perf_counter()
    add_findings(*arguments)
    open("grouping.txt", "w").write(str(time.perf_counter() - started))

gate_result.add_findings = timed
main(sys.argv[1:])
"""
EDITS = [
    (">", ">=", "EqualityOperator"),
    (">", "<=", "EqualityOperator"),
    ("+", "-", "ArithmeticOperator"),
    ("*", "/", "ArithmeticOperator"),
    ("&&", "||", "LogicalOperator"),
]


def mutant(number: int, line: int, text: str, edit: tuple[str, str, str], status: str) -> dict[str, object]:
    original, replacement, mutator = edit
    start, end = ({"line": line, "column": text.index(original) + 1 + shift} for shift in (0, len(original)))
    location = {"start": start, "end": end}
    return {
        "id": str(number),
        "mutatorName": mutator,
        "replacement": replacement,
        "location": location,
        "status": status,
    }


def many_files(count: int) -> dict[str, object]:
    """Each file differs from the others, and has 50 mutants, of which 5 survive."""
    files = {}
    for file in range(count):
        lines, mutants = [], []
        for function in range(10):
            text = f"  const result = value > limit{file} && value + {function} * step{file};"
            lines += [
                f"// Step {function} of {file}.",
                f"export function step{function}(value: number) {{",
                text,
                "  return result;",
                "}",
                "",
            ]
            for index, edit in enumerate(EDITS):
                survives = index == 0 and function % 2
                mutants.append(
                    mutant(file * 50 + len(mutants), len(lines) - 3, text, edit, "Survived" if survives else "Killed")
                )
        files[f"src/part{file % 40}/file{file}.ts"] = {
            "language": "typescript",
            "source": "\n".join(lines),
            "mutants": mutants,
        }
    return files


def identical_lines(count: int) -> dict[str, object]:
    text = "  total = total + 1;"
    mutants = [mutant(line, line + 2, text, EDITS[2], "Survived" if line % 2 else "Killed") for line in range(count)]
    source = "\n".join(["function f(total: number) {", *[text] * count, "}", ""])
    return {"src/same.ts": {"language": "typescript", "source": source, "mutants": mutants}}


def check(files: dict) -> tuple[Cost, Cost]:
    """The cost of a check that passes with an entry for every survivor, and that of only loading its report."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name, text in {
            "gates/big.yaml": "tool: strykerjs\npath: port\n",
            **{f"port/{k}": v["source"] for k, v in files.items()},
        }.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        (root / "report.json").write_text(
            json.dumps({"schemaVersion": "1", "thresholds": {"high": 80, "low": 60}, "files": files})
        )
        files.clear()  # a child starts with its parent's memory on its account
        command = [*MUTAGATE, "check", "big", "--report", "report.json"]
        failing = measure([sys.executable, "-c", TIMED_GROUPING, *command[len(MUTAGATE) :]], root)
        grouping = float((root / "grouping.txt").read_text())
        print(f"  with no entries, grouping adds {grouping / (failing.wall - grouping):.1%} to {failing.wall:.1f} s")
        measure(
            [
                *MUTAGATE,
                "approve",
                "big",
                "--file",
                "**",
                "--by",
                "benchmark",
                "--reason",
                "Generated for the benchmark.",
            ],
            root,
        )
        measure(command, root, exits=[0])
        return median(3, command, root), median(3, [sys.executable, "-c", TIMED_LOAD], root)


def main() -> None:
    here = Path.cwd()
    empty, usage = (median(21, argv, here) for argv in ([sys.executable, "-c", ""], [*MUTAGATE, "--help"]))
    print(f"--help                       {usage}  {usage.wall / empty.wall:.1f} × an empty Python start")
    (tenth, _), (whole, load) = check(many_files(200)), check(many_files(2000))
    print(
        f"100,000 mutants              {whole}  {whole.megabytes:.0f} MB; {whole.wall / tenth.wall:.1f} × a tenth of it"
    )
    print(f"  a process that loads it    {load}  check takes {whole.wall / load.wall:.1f} × that")
    print(
        f"  the json.load call alone   {float(load.output):21.2f} s wall  check takes "
        f"{whole.wall / float(load.output):.1f} × that"
    )
    few, many = (check(identical_lines(count))[0] for count in (500, 5000))
    print(f"5,000 identical lines        {many}  {many.wall / few.wall:.1f} × 500 of them")


if __name__ == "__main__":
    main()
