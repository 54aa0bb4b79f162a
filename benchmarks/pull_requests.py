"""What it costs to gate a library's real commits as pull requests, with nothing stored."""

import argparse
import math
import shlex
import shutil
import statistics
import sys
from pathlib import Path

from benchmarks.history import Clone, cloned
from benchmarks.measure import MUTAGATE, measure


def replay(clone: Clone, commit: str, options: argparse.Namespace) -> tuple[float, float] | None:
    """The CPU seconds of the gate and of the plain suite. None if the commit's own tests fail.

    A run that was stopped or that ended in an error meets no target, so its cost is infinite.
    """
    clone.check_out(commit)
    shutil.rmtree(clone.root / "build/mutagate", ignore_errors=True)
    suite = measure(options.test, clone.root, exits=range(256))
    if suite.exit_code:
        print(f"{commit[:8]} is not counted: its own tests fail", flush=True)
        return None
    command = [*MUTAGATE, "run", "--since", f"{commit}^", "--format", "json", "--jobs", options.jobs]
    cost = measure([*command, "--max-time", options.max_time], clone.root, exits=(0, 1, 2))
    gate = cost.gate
    counts = gate["counts"]
    lost = sum(mutant.get("detail", "").startswith("lost kill") for mutant in gate["mutants"])
    print(
        f"{commit[:8]} {gate['error_code'] or gate['status']:8} {counts.get('total', 0):4} mutants, "
        f"{counts.get('unexcused', 0):3} block ({lost} lost kills), {counts.get('inherited', 0):3} inherited; "
        f"{cost.cpu:5.1f} s CPU, the suite {suite.cpu:4.1f} s; {cost.megabytes:.0f} MB",
        *gate["notes"],
        gate["reason"] if gate["error_code"] else "",
        flush=True,
    )
    if gate["error_code"] or cost.wall >= options.max_time:
        return math.inf, suite.cpu
    return cost.cpu, suite.cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("gate", help="the text of a gate file of edition 3")
    parser.add_argument("--code", nargs="+", required=True, help="only commits that touch these paths are replayed")
    parser.add_argument("--test", type=shlex.split, required=True, help="the plain test command")
    parser.add_argument("--prepare", help="a shell command to run first")
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--max-time", type=int, default=3600, help="stop a commit's run after so many seconds")
    options = parser.parse_args()
    costs = []
    with cloned(options.repository, options.gate) as clone:
        clone.prepare(options.prepare)
        candidates = clone.git("rev-list", "--no-merges", f"-{3 * options.commits}", "HEAD", "--", *options.code)
        for commit in candidates.split():
            if len(costs) < options.commits and (cost := replay(clone, commit, options)):
                costs.append(cost)
    if not costs:
        sys.exit("The test command fails at every commit.")
    cheap = sum(gate <= 3 * suite + 10 for gate, suite in costs)
    bearable = sum(gate <= 10 * suite + 30 for gate, suite in costs)
    gate, suite = (statistics.median(column) for column in zip(*costs, strict=True))
    print(f"The median of {len(costs)} commits costs {gate:.1f} s of CPU, and the suite {suite:.1f} s.")
    print(f"{cheap} cost at most 3 runs of the suite plus 10 s, and {bearable} at most 10 runs plus 30 s.")


if __name__ == "__main__":
    main()
