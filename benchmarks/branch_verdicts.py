"""Whether `--since` blocks the right survivors: it is compared with full runs of the branch and of its base.

The branches are real commits and, since those seldom lose a kill, random weakenings of the tests.
"""

import argparse
import itertools
import random
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.history import Clone, cloned
from benchmarks.measure import MUTAGATE, measure, verdicts
from benchmarks.weakening_edits import random_weakenings

_STORE = "build/mutagate/cache/app.json"


class FullRun(NamedTuple):
    gate: Any
    store: bytes


def run_gate(clone: Clone, store: bytes, *flags: str) -> Any:
    shutil.rmtree(clone.root / "build/mutagate", ignore_errors=True)
    if store:
        (clone.root / _STORE).parent.mkdir(parents=True)
        (clone.root / _STORE).write_bytes(store)
    return measure([*MUTAGATE, "run", "--format", "json", *flags], clone.root, exits=(0, 1, 2)).gate


def full_run(clone: Clone) -> FullRun | None:
    gate = run_gate(clone, b"")
    return FullRun(gate, (clone.root / _STORE).read_bytes()) if gate["status"] in ("passed", "failed") else None


def is_on_an_added_line(clone: Clone, base: str, mutant: Any) -> bool:
    diff = clone.git("diff", "--unified=0", "--ignore-all-space", base, "--", mutant["file"])
    hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))?", diff, re.MULTILINE)
    return any(int(first) <= mutant["line"] < int(first) + int(count or 1) for first, count in hunks)


def compare(clone: Clone, base: str, before: FullRun, after: FullRun) -> Counter[str]:
    """A mutant is the same at both commits if its id is, and a line is new if git says so."""
    then = verdicts(before.gate)
    survivors = {mutant["id"]: mutant for mutant in after.gate["mutants"] if mutant["verdict"] == "unexcused"}
    lost = {key for key in survivors if then.get(key) == "detected"}
    new = {key for key in survivors.keys() - then.keys() if is_on_an_added_line(clone, base, survivors[key])}
    counts = Counter(branches=1, lost_kills=len(lost), new_survivors=len(new))
    for name, store in (("without_store", b""), ("with_store", before.store)):
        gate = run_gate(clone, store, "--since", base)
        blocking = {mutant["id"] for mutant in gate["mutants"] if mutant["verdict"] == "unexcused"}
        counts[f"found_{name}"] = len(lost & blocking)
        faults = {
            "blocked_but_old": {key for key in blocking if then.get(key) == "undetected"},
            "new_but_missed": new - blocking,
            "lost_but_missed_with_store": lost - blocking if store else set(),
        }
        for fault, keys in faults.items():
            counts[fault] += len(keys)
            for mutant in filter(None, map(survivors.get, sorted(keys))):
                print(f"    {fault}: {mutant['file']}:{mutant['line']} {mutant['before']} {mutant['after']}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("gate", help="the text of a gate file of edition 3")
    parser.add_argument("--code", nargs="+", required=True, help="only commits that touch these paths are replayed")
    parser.add_argument("--tests", nargs="+", required=True, help="the files to weaken")
    parser.add_argument("--prepare", help="a shell command to run first")
    parser.add_argument("--commits", type=int, default=5)
    parser.add_argument("--weakenings", type=int, default=4)
    options = parser.parse_args()
    totals: Counter[str] = Counter()

    def report(name: str, counts: Counter[str]) -> None:
        print(name, dict(+counts), flush=True)
        totals.update(counts)

    with cloned(options.repository, options.gate) as clone:
        clone.prepare(options.prepare)
        base, before = "", None
        for commit in clone.commits("HEAD", options.commits + 1, options.code):
            clone.check_out(commit)
            if after := full_run(clone):
                if before:
                    report(commit[:8], compare(clone, base, before, after))
                base, before = commit, after
        assert before, "the gate reaches a verdict at no commit"
        clone.check_out(base)
        texts = {file: (clone.root / file).read_text("utf-8") for file in options.tests}
        for weakening in itertools.islice(random_weakenings(texts, random.Random(0)), options.weakenings):
            clone.check_out(base)
            (clone.root / weakening.file).write_text(weakening.applied_to(texts[weakening.file]), "utf-8")
            if after := full_run(clone):
                report(weakening.kind, compare(clone, base, before, after))
    print(dict(totals))


if __name__ == "__main__":
    main()
