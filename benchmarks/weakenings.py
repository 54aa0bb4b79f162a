"""Whether reused verdicts ever hide a weakened test: each random weakening is gated with the store and without it."""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.history import cloned
from benchmarks.measure import MUTAGATE, measure
from benchmarks.weakening_edits import Weakening, random_weakenings

RunGate = Callable[..., Any]
"""Takes the options of `mutagate run`, and returns the gate's record."""


class Comparison(NamedTuple):
    weakening: Weakening
    with_store: set[str] | None  # the ids of the unexcused mutants; None if there was no verdict
    fresh: set[str] | None
    reused: int


def compare(root: Path, gate: str, patterns: list[str], run_gate: RunGate, seed: int) -> Iterator[Comparison]:
    """The store has to be filled. Each weakening starts from it, and from the tests as they are."""
    store = root / f"build/mutagate/cache/{gate}.json"
    filled_store = store.read_bytes()
    paths = [path for pattern in patterns for path in root.glob(pattern)]
    texts = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}
    for weakening in random_weakenings(texts, random.Random(seed)):
        path, original = root / weakening.file, texts[weakening.file]
        path.write_text(weakening.applied_to(original), "utf-8")
        with_store, fresh = run_gate(), run_gate("--no-cache")
        path.write_text(original, "utf-8")
        store.write_bytes(filled_store)
        yield Comparison(weakening, _unexcused(with_store), _unexcused(fresh), with_store["counts"].get("reused", 0))


def _unexcused(gate: Any) -> set[str] | None:
    if gate["status"] not in ("passed", "failed"):
        return None
    return {mutant["id"] for mutant in gate["mutants"] if mutant["verdict"] == "unexcused"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("gate", help="the text of the gate file; the audit is turned off")
    parser.add_argument("--tests", nargs="+", required=True, help="globs for the tests and their data")
    parser.add_argument("--prepare", help="a shell command to run first")
    parser.add_argument("--count", type=int, default=35, help="of weakenings after which the tests still pass")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", default="2")
    options = parser.parse_args()
    with cloned(options.repository, f"{options.gate}\naudit: 0\n") as clone:

        def run_gate(*flags: str) -> Any:
            command = [*MUTAGATE, "run", "--format", "json", "--jobs", options.jobs, *flags]
            return measure(command, clone.root, exits=(0, 1, 2)).gate

        clone.prepare(options.prepare)
        first = run_gate()
        if _unexcused(first) is None:
            sys.exit(first["reason"])
        measure([*MUTAGATE, "baseline", "app"], clone.root)
        totals: Counter[str] = Counter()
        for weakening, with_store, fresh, reused in compare(clone.root, "app", options.tests, run_gate, options.seed):
            if with_store is None and fresh is None:
                continue
            totals.update(weakenings=1, losing_kills=bool(fresh), reusing=bool(reused), differing=with_store != fresh)
            difference = "" if with_store == fresh else f"DIFFERS: {with_store} with the store, {fresh} without"
            place = f"{weakening.file}@{weakening.start}"
            print(f"{weakening.kind:18} {place}: {len(fresh or ())} lost, {reused} reused", difference, flush=True)
            if totals["weakenings"] == options.count:
                break
    print(f"{first['counts']['total']} mutants;", ", ".join(f"{count} {name}" for name, count in totals.items()))
    sys.exit(totals["differing"] > 0)


if __name__ == "__main__":
    main()
