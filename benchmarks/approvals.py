"""How many entries survive the real history of a project.

    python -m benchmarks.approvals REPOSITORY --code 'src/*.py' [--commits 200]

Before each commit, every line in the body of a function or variable, in the files that the commit changes, gets an
entry for a made-up mutant of its first word. git's diff says which of those lines the commit left untouched, white
space aside, and where they are now.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.history import Clone, cloned
from mutagate.actions.load import load_port
from mutagate.core.assessment import Assessment
from mutagate.core.entry import Entry, entry_for
from mutagate.core.identity import Scopes, identify
from mutagate.core.judge import EntryResult
from mutagate.core.mutant import Mutant
from mutagate.mutation.port_sources import index_mutants
from mutagate.project.workspace import Workspace
from mutagate.source.file import Source
from mutagate.source.text import normalize

GATE = "{tool: report, path: ., command: [unused], report: unused.json, mutate: [%s]}"
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_WORD = re.compile(r"\w+")
LOST = ("only proposed", "no proposal")


def mutants_of(source: Source) -> list[Mutant]:
    by_line: dict[int, Mutant] = {}
    for region in source.outline.regions:
        if region.kind == "type":
            continue
        for token in source.token_index.in_body(region.name):
            if _WORD.fullmatch(token.text) and source.scope_at(token.start) == region.name:
                mutant = Mutant(source.file, token.start, token.end, "Word", "other", "survived")
                by_line.setdefault(source.line_of(token.start), mutant)
    return list(by_line.values())


def untouched_lines(diff: str, line_count: int) -> dict[int, int]:
    """The new number of each line, from 0."""
    new_numbers = {}
    old = new = 0
    for hunk in _HUNK.finditer(diff):
        removed, added = int(hunk[2] or 1), int(hunk[4] or 1)
        first_touched = int(hunk[1]) - bool(removed)
        new_numbers.update({line: new + line - old for line in range(old, first_touched)})
        new += first_touched - old + added
        old = first_touched + removed
    new_numbers.update({line: new + line - old for line in range(old, line_count)})
    return new_numbers


def changed_files(clone: Clone, commit: str, code: list[str]) -> Iterator[tuple[str, str]]:
    """The old and the new name of each."""
    for row in clone.git(
        "diff", "--name-status", "-M", "--diff-filter=MR", f"{commit}^", commit, "--", *code
    ).splitlines():
        names = row.split("\t")[1:]
        yield names[0], names[-1]


def outcome(assessment: Assessment, result: EntryResult, expected: tuple[str, int]) -> str:
    move = assessment.moves.get(result.match.entry)
    found = result.match.mutant or (move.mutant if move and move.exact else None)
    if found is None:
        return "only proposed" if move or result.state == "ambiguous" else "no proposal"
    if (found.mutant.file, found.source.line_of(found.mutant.start)) != expected:
        return "elsewhere than git says"
    return "held" if result.match.mutant else "followed by prune"


def replay(clone: Clone, commit: str, code: list[str], *, verbose: bool) -> Counter[str]:
    clone.check_out(commit)
    port = load_port(Workspace(clone.root), "app")
    expected: dict[Entry, tuple[str, int]] = {}
    mutants = []
    for old_name, new_name in changed_files(clone, commit, code):
        old = Source(old_name, normalize(clone.git("show", f"{commit}^:{old_name}")))
        diff = clone.git("diff", "--patience", "-w", "-U0", f"{commit}^:{old_name}", f"{commit}:{new_name}")
        new_numbers = untouched_lines(diff, len(old.lines))
        new_mutants = mutants_of(port.checkout[new_name])
        mutants += new_mutants
        still_code = {port.checkout[new_name].line_of(mutant.start) for mutant in new_mutants}
        for mutant in identify(mutants_of(old), {old_name: old}, Scopes()):
            line = new_numbers.get(old.line_of(mutant.mutant.start))
            if line in still_code:
                expected[entry_for(mutant, old_name, "equivalent", "why")] = (new_name, line)

    assessment = Assessment(index_mutants(port, mutants), list(expected), port.gate.judge_rules())
    outcomes: Counter[str] = Counter()
    for result in assessment.entry_results:
        entry = result.match.entry
        what = outcome(assessment, result, expected[entry])
        outcomes[what] += 1
        if verbose and what not in ("held", "followed by prune"):
            file, line = expected[entry]
            scope = port.checkout[file].scope_at(port.checkout[file].line_starts[line + 1] - 2)
            print(f"{commit[:8]} {what}, {result.match.miss}: {file}:{line + 1} {entry.scope} -> {scope}: {entry.line}")
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--code", nargs="+", required=True, help="git pathspecs of the product's code")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--last", default="HEAD")
    parser.add_argument("--verbose", action="store_true", help="list the entries that were lost or misplaced")
    args = parser.parse_args()

    outcomes: Counter[str] = Counter()
    with cloned(args.repository, GATE % f"'**/*{Path(args.code[0]).suffix}'") as clone:
        commits = clone.commits(args.last, args.commits + 1, args.code)[1:]
        for commit in commits:
            outcomes += replay(clone, commit, args.code, verbose=args.verbose)
    lost = sum(outcomes[what] for what in LOST)
    print(f"{len(commits)} commits up to {commits[-1][:8]}, {outcomes.total()} entries: {dict(outcomes)}")
    print(f"lost: {lost / outcomes.total():.3%}")


if __name__ == "__main__":
    main()
