"""How many killable survivors `suggest --write` kills.

Every second test is removed. The mutants that only those tests killed are known to be killable.
"""

import argparse
import itertools
import json
import random
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.measure import MUTAGATE, measure, verdicts

_TEST = re.compile(r"^([ \t]*(?:async )?def |func )(test|Test(?!Main\b)|Example)", re.MULTILINE)


def remove_every_second_test(paths: list[Path]) -> None:
    """Renames them, so that all imports are still used."""
    is_removed = itertools.cycle((True, False))
    for path in paths:
        text = path.read_text("utf-8")
        edited = _TEST.sub(lambda test: f"{test[1]}removed{test[2]}" if next(is_removed) else test[0], text)
        path.write_text(edited, "utf-8")


def run_gate(root: Path, ids: list[str]) -> Any:
    return measure([*MUTAGATE, "run", "--format", "json", *(f"--mutant={one}" for one in ids)], root).gate


def killable_survivors(root: Path, tests: list[Path], size: int, seed: int) -> list[str]:
    """A sample of the last result's kills that are lost with those tests."""
    full = measure([*MUTAGATE, "report", "--format", "json"], root).gate
    kills = [mutant["id"] for mutant in full["mutants"] if mutant["status"] == "killed"]
    remove_every_second_test(tests)
    weakened = verdicts(run_gate(root, []))
    lost = [one for one in kills if weakened.get(one) == "undetected"]
    print(f"{len(lost)} of {len(kills)} kills are lost")
    return random.Random(seed).sample(lost, min(size, len(lost)))


def lint(root: Path, file: str) -> bool:
    if file.endswith(".py"):
        return measure([sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", file], root).exit_code == 0
    is_formatted = measure(["gofmt", "-l", file], root).output == ""
    return is_formatted and measure(["go", "vet", "."], (root / file).parent).exit_code == 0


def reason_for_a_miss(mutant: Any) -> str:
    reasons = {"wording": "only a message differs", "input": "its test did not hold", "test": "it still survives"}
    return reasons.get(mutant["found"]) or mutant["obstacle"].rpartition(": ")[2] or "reached, with no difference"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone that may be changed, with one gate and its full result")
    parser.add_argument("--tests", required=True, help="a glob for the files of tests")
    parser.add_argument("--sample", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    root = options.repository
    [gate] = (path.stem for path in root.glob("gates/*.yaml"))
    ids = killable_survivors(root, sorted(root.glob(options.tests)), options.sample, options.seed)
    cost = measure([*MUTAGATE, "suggest", gate, *ids, "--write", "--format", "json"], root)
    suggested = json.loads(cost.output)
    after = verdicts(run_gate(root, ids))
    missed = [mutant for mutant in suggested["mutants"] if after[mutant["id"]] != "detected"]
    tests = {(mutant["test_file"], mutant["test"]) for mutant in suggested["mutants"] if mutant["test"]}
    for mutant in missed:
        print(f"  {mutant['id']} {mutant['location']} {mutant['replacement'][:50]!r}: {reason_for_a_miss(mutant)}")
    print(
        f"{len(ids) - len(missed)} of {len(ids)} killed by {len(tests)} tests; {cost.cpu / len(ids):.2f} s of CPU each"
    )
    print("The files pass the linters:", all(lint(root, file["file"]) for file in suggested["files"]))
    print("Misses:", dict(Counter(map(reason_for_a_miss, missed)).most_common()))


if __name__ == "__main__":
    main()
