"""How many entries hold when a real library is reformatted.

    python -m benchmarks.formatting REPOSITORY GATE --formatter 'black -l 60 src' [--formatter ...] [--prepare COMMAND]

Every mutant of a real run gets an entry, killed or not. After each formatter the tool runs again. A formatter keeps
the order of the code, so an entry is misplaced if its mutant is out of order with those of the entries like it.
"""

import argparse
import itertools
import os
import subprocess
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from benchmarks.history import cloned
from benchmarks.measure import MUTAGATE, measure
from mutagate.actions.load import load_port
from mutagate.actions.stored_result import StoredResult
from mutagate.core.entry import Entry, entry_for
from mutagate.core.matching import Match
from mutagate.project.workspace import Workspace


def run_gate(root: Path) -> StoredResult:
    measure([*MUTAGATE, "run"], root)
    return StoredResult(load_port(Workspace(root), "app"))


def entries_for_all(result: StoredResult) -> list[Entry]:
    return [
        entry_for(mutant, result.port.entry_path(mutant.mutant.file), "equivalent", "why")
        for mutant in result.index.mutants
    ]


def as_first_released(entry: Entry) -> Entry:
    return replace(entry, anchor=replace(entry.anchor, tokens=None))


def misplaced(matches: list[Match]) -> int:
    starts = defaultdict(list)
    for match in matches:
        if match.mutant:
            starts[match.entry.file, match.entry.mutator].append(match.mutant.mutant.start)
    out_of_order = sum(one > other for same in starts.values() for one, other in itertools.pairwise(same))
    ids = [match.mutant.id for match in matches if match.mutant]
    return out_of_order + len(ids) - len(set(ids))


def report(label: str, entries: list[Entry], result: StoredResult, *, verbose: bool) -> None:
    matches = [result.index.matcher.match(entry) for entry in entries]
    held = [match for match in matches if match.mutant]
    recheck = [match for match in held if match.needs_recheck]
    print(
        f"  {label:<24}{len(held)} of {len(matches)} hold ({len(held) / len(matches):.2%}), "
        f"{misplaced(matches)} misplaced, {len(recheck)} to recheck"
    )
    if verbose:
        for match in [*(match for match in matches if match.miss), *recheck]:
            entry = match.entry
            print(f"    {match.miss} {entry.scope}: {entry.line!r}: {entry.original!r} -> {entry.replacement!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("gate", help="the text of the gate file")
    parser.add_argument("--commit", default="HEAD")
    parser.add_argument("--prepare", default="true", help="a shell command to run first; what it changes is committed")
    parser.add_argument("--formatter", action="append", required=True, help="a shell command")
    parser.add_argument("--verbose", action="store_true", help="list the entries that do not simply hold")
    args = parser.parse_args()

    with cloned(args.repository, args.gate) as clone:
        os.chdir(clone.root)
        clone.check_out(args.commit)
        subprocess.run(args.prepare, shell=True, check=True, capture_output=True)
        clone.git("commit", "--all", "--allow-empty", "--message", "prepared")
        entries = entries_for_all(run_gate(clone.root))
        for formatter in args.formatter:
            subprocess.run(formatter, shell=True, check=True, capture_output=True)
            print(f"{formatter}: {clone.git('diff', '--shortstat').strip()}")
            result = run_gate(clone.root)
            report("with token anchors", entries, result, verbose=args.verbose)
            report("without, through git", list(map(as_first_released, entries)), result, verbose=args.verbose)
            clone.git("checkout", "--", ".")


if __name__ == "__main__":
    main()
