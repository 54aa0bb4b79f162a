"""GitHub Actions annotations."""

from collections import Counter

from mutagate.record.schema import RunRecord
from mutagate.render.escape import escape_lines
from mutagate.render.labels import Sources
from mutagate.render.problems import WEAKENING, Problem, all_problems

# GitHub shows 10 errors and 10 warnings of a step, and drops the rest without a word.
_MOST_PER_LEVEL = 10


def render(record: RunRecord, sources: Sources) -> str:
    problems = _in_turns(all_problems(record))
    lines = []
    seen: Counter[str] = Counter()
    for problem in problems:
        seen[problem.level] += 1
        if seen[problem.level] <= _MOST_PER_LEVEL:
            lines.append(_annotation(problem))
    if len(lines) < len(problems):
        lines.append(f"::notice title=mutagate::{len(problems) - len(lines)} more findings are in the job summary.\n")
    return "".join(lines)


def _in_turns(problems: list[Problem]) -> list[Problem]:
    """The weakenings first. Within each kind the gates take turns, so that none uses up all the annotations."""
    turns: Counter[object] = Counter()
    ranks = []
    for index, problem in enumerate(problems):
        kind = (problem.rule != WEAKENING, problem.level, not problem.rule.startswith("gate-"))
        turns[kind, problem.gate] += 1
        ranks.append((kind, turns[kind, problem.gate], index))
    return [problems[index] for _, _, index in sorted(ranks)]


def _annotation(problem: Problem) -> str:
    properties = [f"file={_escape_property(problem.file)}", f"line={problem.line}"]
    if mutant := problem.mutant:
        properties.append(f"endLine={mutant.end_line}")
        if mutant.line == mutant.end_line:  # or GitHub refuses the columns
            properties += [f"col={mutant.column}", f"endColumn={mutant.end_column}"]
    properties.append(f"title={_escape_property(problem.title)}")
    return f"::{problem.level} {','.join(properties)}::{_escape(problem.message)}\n"


def _escape_property(text: str) -> str:
    return _escape(text).replace(":", "%3A").replace(",", "%2C")


def _escape(text: str) -> str:
    return escape_lines(text).replace("%", "%25").replace("\n", "%0A")
