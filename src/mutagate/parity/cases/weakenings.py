"""The cases and scenarios that a branch removes or changes."""

import contextlib
import difflib
import json
from collections import defaultdict
from collections.abc import Iterator

from mutagate.parity.cases.corpus import Case, Corpus
from mutagate.parity.config import ParityGate, load_scenarios
from mutagate.project.workspace import Workspace
from mutagate.record.schema import Weakening
from mutagate.source.text import decode
from mutagate.system import files
from mutagate.system.errors import MutagateError
from mutagate.system.git import Change
from mutagate.system.text import pluralize

_MOST_LINES = 10
_LONGEST_LINE = 200


def case_weakenings(workspace: Workspace, base: str, name: str, gate: ParityGate) -> list[Weakening]:
    changes = workspace.git.changes(base)
    weakenings: list[Weakening] = []
    with contextlib.suppress(MutagateError):  # a file that cannot be read now is the gate's own error
        weakenings += _changed_scenarios(workspace, base, name, gate, changes)
        for file in load_scenarios(workspace.root, gate):
            if file.scenario.kind == "corpus":
                weakenings += _changed_cases(workspace, base, name, Corpus(workspace.root, file), changes)
    return list(dict.fromkeys(weakenings))


def _changed_scenarios(
    workspace: Workspace, base: str, name: str, gate: ParityGate, changes: list[Change]
) -> Iterator[Weakening]:
    folder = files.within(workspace.root, workspace.root / gate.path / gate.scenarios)
    for change in changes:
        old_file = change.renamed_from or change.path
        if not old_file.startswith(f"{folder}/") or not old_file.lower().endswith((".yaml", ".yml")):
            continue
        old, path = workspace.git.show(base, old_file), workspace.root / change.path
        if old is None:
            continue
        if not path.is_file() or not change.path.startswith(f"{folder}/"):
            yield Weakening(name, "case", old_file, 1, "removes this scenario")
            continue
        diff = difflib.unified_diff(decode(old).splitlines(), decode(path.read_bytes()).splitlines(), n=0)
        if code := [f"{line[0]} {line[1:]}" for line in list(diff)[2:] if line[0] in "+-"]:
            yield Weakening(name, "case", change.path, 1, "changes this scenario", tuple(code[:_MOST_LINES]))


def _changed_cases(
    workspace: Workspace, base: str, name: str, corpus: Corpus, changes: list[Change]
) -> Iterator[Weakening]:
    """A case that was only moved, or is spelt another way, is the same."""
    old_files = [change.renamed_from or change.path for change in changes]
    old_files = [file for file in old_files if corpus.names(file)]
    if not old_files:
        return
    now: dict[object, list[Case]] = defaultdict(list)
    for case in corpus.cases:
        now[_without_key_order(case.input_json)].append(case)
    for file in old_files:
        removed = []
        for old in _cases_at(workspace, base, corpus, file):
            same_input = now.get(_without_key_order(old.input_json))
            expected = _without_key_order(old.expected_json)
            if not same_input:
                removed.append(old)
            elif all(_without_key_order(case.expected_json) != expected for case in same_input):
                new = same_input[0]
                code = (_diff_line("-", old), _diff_line("+", new))
                yield Weakening(name, "case", new.file, new.line, "changes the expected result of a case", code)
        if removed:
            lines = tuple(_diff_line("-", case) for case in removed[:_MOST_LINES])
            yield Weakening(name, "case", file, removed[0].line, f"removes {pluralize(len(removed), 'case')}", lines)


def _cases_at(workspace: Workspace, commit: str, corpus: Corpus, file: str) -> Iterator[Case]:
    with contextlib.suppress(MutagateError):  # the file may be new, or have had another shape
        yield from corpus.cases_in(decode(workspace.git.show(commit, file) or b""), file)


def _without_key_order(text: str | None) -> str | None:
    return text and json.dumps(json.loads(text), sort_keys=True)


def _diff_line(sign: str, case: Case) -> str:
    expected = "" if case.expected_json is None else f" → {case.expected_json}"
    return f"{sign} {case.input_json}{expected}"[:_LONGEST_LINE]
