"""What each commit of a real history costs with the store, and how often `--since` widens without one."""

import argparse
import re
import shlex
import statistics
import subprocess
from pathlib import Path

from benchmarks.history import Clone, cloned
from benchmarks.measure import MUTAGATE, Cost, measure, median
from mutagate.actions.load import load_port
from mutagate.allowlist.reader import read_allowlist
from mutagate.mutation.planning import plan_run
from mutagate.project.run_context import RunOptions
from mutagate.project.workspace import Workspace

RUN = [*MUTAGATE, "run", "--format", "json"]
BASELINE = [*MUTAGATE, "baseline", "app", "--grow"]
DEPENDENCY_FILE = re.compile(r"(^|/)(go\.(mod|sum)|package\.json|pyproject\.toml|.*requirements.*|.*[.-]lock.*)$")


def unexcused(cost: Cost) -> set[str]:
    mutants = [mutant for mutant in cost.gate["mutants"] if mutant["verdict"] == "unexcused"]
    return {f"{mutant['id']} in {mutant['scope']}" for mutant in mutants}


def fresh_run(clone: Clone) -> Cost:
    """With no store, and leaving the store as it was."""
    store = clone.root / "build/mutagate/cache/app.json"
    kept = store.rename(store.with_suffix(".kept"))
    cost = measure(RUN, clone.root)
    kept.replace(store)
    return cost


def cost_of_all_stored_killers(clone: Clone) -> float | None:
    """An audit of every kill runs just those. None for an outside tool, whose audit is limited."""
    with (clone.root / "gates/app.yaml").open("a") as gate_file:
        gate_file.write("\naudit: 1000000\n")
    (clone.root / "CHANGES.benchmark").touch()
    cost = measure(RUN, clone.root)
    counts = cost.gate["counts"]
    return cost.cpu if counts["audited"] > counts["killed"] / 2 else None


def replay(clone: Clone, options: argparse.Namespace) -> None:
    """After each commit its survivors become debt, as they would have to before it could be merged."""
    first, *commits = clone.commits(options.last, options.commits + 1, options.code)
    clone.check_out(first)
    if options.prepare:
        subprocess.run(options.prepare, shell=True, cwd=clone.root, check=True, capture_output=True)
    full_costs = [measure(RUN, clone.root).cpu]
    measure(BASELINE, clone.root)
    costs, retested_shares = [], []
    for commit in commits:
        clone.check_out(commit)
        if options.hold:
            clone.git("restore", "--source", first, "--", *options.hold)
        cost = measure(RUN, clone.root, exits=(0, 1, 2))
        if cost.gate["status"] == "error":  # such as a commit whose own tests fail
            print(f"{commit[:8]} is not counted: {cost.gate['reason'].splitlines()[0]}", flush=True)
            continue
        costs.append(cost.cpu)
        counts, reason = cost.gate["counts"], next(iter(cost.gate["why_tested"]), "")
        retested_shares.append(counts["tested"] / counts["total"])
        print(f"{commit[:8]} {cost} {counts['tested']:5} of {counts['total']} tested  {reason}", flush=True)
        if options.verbose:
            print(f"    {cost.gate['phases']}\n    {cost.gate['why_tested']}")
        if len(costs) % 5 == 0:
            full = fresh_run(clone)
            full_costs.append(full.cpu)
            differing = sorted(unexcused(cost) ^ unexcused(full))
            print(f"    full {full}; {len(differing)} unexcused mutants differ", *differing, flush=True)
        measure(BASELINE, clone.root)
    shares = [cost / statistics.fmean(full_costs) for cost in costs]
    mean, middle = statistics.fmean(shares), statistics.median(shares)
    print(f"{len(shares)} commits, of a full run's CPU: mean {mean:.2f}, median {middle:.2f}")
    if all_killers := cost_of_all_stored_killers(clone):
        floor = statistics.median(retested_shares) * all_killers / statistics.fmean(full_costs)
        print(f"The stored killers alone, for the median commit's share of the mutants: {floor:.2f}")


def count_widenings(clone: Clone, options: argparse.Namespace) -> None:
    commits = clone.commits(options.last, options.commits, [])
    widened = for_dependencies = 0
    for commit in commits:
        clone.check_out(f"{commit}^")
        clone.git("add", "gates")
        clone.git("commit", "--quiet", "--message", "Add the gate")
        clone.git("restore", "--source", commit, "--staged", "--worktree", "--", ".", ":!gates")
        port = load_port(Workspace(clone.root), "app")
        plan = plan_run(port, RunOptions(since="HEAD"), read_allowlist(port))
        if plan.is_widened and DEPENDENCY_FILE.search(plan.why.removesuffix(" changed")):
            for_dependencies += 1
        elif plan.is_widened:
            widened += 1
            print(f"  {commit[:8]} {plan.why}", flush=True)
    print(f"--since widened on {widened} of {len(commits)} commits, and on {for_dependencies} for a dependency file")


def time_one_mutant(clone: Clone, options: argparse.Namespace) -> None:
    clone.check_out(options.last)
    gate = measure([*RUN, *(f"--only={path}" for path in options.code)], clone.root).gate
    kills = [mutant for mutant in gate["mutants"] if mutant["status"] == "killed" and mutant["scope"]]
    for mutant in kills[len(kills) // 4 :: len(kills) // 4][:3]:
        test = [word.replace("{test}", mutant["killed_by"][0]) for word in shlex.split(options.test)]
        own, ours = median(3, test, clone.root), median(3, [*MUTAGATE, "run", "--mutant", mutant["id"]], clone.root)
        print(f"{mutant['scope']}: run --mutant {ours.wall:.2f} s; the test's own command {own.wall:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("gate", help="the text of the gate file")
    parser.add_argument("--last", default="HEAD", help="the last commit")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--code", nargs="+", default=[], help="replay only the commits that touch these paths")
    parser.add_argument("--prepare", help="a shell command to run once, at the first commit")
    parser.add_argument("--hold", nargs="+", help="keep these files as they were when --prepare installed from them")
    parser.add_argument("--widenings", action="store_true", help="instead, count how often --since widens")
    parser.add_argument("--test", help="instead, time `run --mutant` against this command, with {test} for its killer")
    parser.add_argument("--verbose", action="store_true", help="print each commit's phases and reasons")
    options = parser.parse_args()
    with cloned(options.repository, options.gate) as clone:
        if options.widenings:
            count_widenings(clone, options)
        elif options.test:
            time_one_mutant(clone, options)
        else:
            replay(clone, options)


if __name__ == "__main__":
    main()
