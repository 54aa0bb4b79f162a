"""GitHub Actions annotations."""

from mutagate.record.schema import RunRecord
from mutagate.render import labels
from mutagate.render.labels import Problem, Sources

# GitHub shows 10 errors and 10 warnings of a step, and drops the rest without a word.
_MOST_PER_LEVEL = 10


def render(record: RunRecord, sources: Sources) -> str:
    problems = labels.all_problems(record)
    problems.sort(key=lambda problem: not problem.rule.startswith("gate-"))
    shown = [p for level in ("error", "warning") for p in [p for p in problems if p.level == level][:_MOST_PER_LEVEL]]
    lines = list(map(_annotation, shown))
    if len(shown) < len(problems):
        lines.append(f"::notice title=mutagate::{len(problems) - len(shown)} more findings are in the job summary.")
    return "".join(f"{line}\n" for line in lines)


def _annotation(problem: Problem) -> str:
    properties: dict[str, object] = {"file": problem.file, "line": problem.line}
    if mutant := problem.mutant:
        properties["endLine"] = mutant.end_line
        if mutant.line == mutant.end_line:  # or GitHub refuses the columns
            properties |= {"col": mutant.column, "endColumn": mutant.end_column}
    properties["title"] = problem.title
    listed = ",".join(
        f"{key}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{problem.level} {listed}::{_escape(problem.message)}"


def _escape(text: str) -> str:
    return labels.escape_lines(text).replace("%", "%25").replace("\n", "%0A")
