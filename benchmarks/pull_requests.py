"""Gating a library's real commits as pull requests, with nothing stored."""

import argparse
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import MUTAGATE, measure


def git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def replay(root: Path, commit: str, options: argparse.Namespace) -> tuple[float, float] | None:
    """The CPU seconds of the gate and of the plain suite. None if the commit's own tests fail."""
    git(root, "checkout", "-q", commit)
    shutil.rmtree(root / "build/mutagate", ignore_errors=True)
    if subprocess.run(options.test, cwd=root, capture_output=True).returncode:
        return None
    suite = measure(options.test, root)
    cost = measure([*MUTAGATE, "run", "--since", f"{commit}^", "--format", "json"], root, exits=(0, 1, 2))
    gate = cost.gate
    counts = gate["counts"]
    lost = sum(mutant.get("detail", "").startswith("lost kill") for mutant in gate["mutants"])
    print(
        f"{commit[:8]} {gate['error_code'] or gate['status']:8} {counts.get('total', 0):4} mutants, "
        f"{counts.get('unexcused', 0):3} block ({lost} lost kills), {counts.get('inherited', 0):3} inherited; "
        f"{cost.cpu:5.1f} s CPU, the suite {suite.cpu:4.1f} s; {cost.megabytes:.0f} MB",
        *gate["notes"],
        flush=True,
    )
    return cost.cpu, suite.cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a path or URL to clone")
    parser.add_argument("gate", type=Path, help="a gate file of edition 3")
    parser.add_argument("--code", nargs="+", required=True, help="only commits that touch these paths are replayed")
    parser.add_argument("--test", type=shlex.split, required=True, help="the plain test command")
    parser.add_argument("--commits", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "library")
        git(Path(folder), "clone", "-q", options.repository, str(root))
        (root / "gates").mkdir()
        shutil.copy(options.gate, root / "gates/library.yaml")
        commits = git(root, "rev-list", "--no-merges", f"--max-count={options.commits}", "HEAD", "--", *options.code)
        costs = list(filter(None, (replay(root, commit, options) for commit in commits.split())))
    if not costs:
        sys.exit("The test command fails at every commit.")
    cheap = sum(gate <= 3 * suite + 10 for gate, suite in costs)
    bearable = sum(gate <= 10 * suite + 30 for gate, suite in costs)
    gate, suite = (statistics.median(column) for column in zip(*costs, strict=True))
    print(f"The median of {len(costs)} commits costs {gate:.1f} s of CPU, and the suite {suite:.1f} s.")
    print(f"{cheap} cost at most 3 runs of the suite plus 10 s, and {bearable} at most 10 runs plus 30 s.")


if __name__ == "__main__":
    main()
