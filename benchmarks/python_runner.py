"""mutagate's Python runner beside `mutmut run`, and beside each edit made in a copy and tested with plain pytest."""

import argparse
import contextlib
import json
import os
import queue
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.measure import MUTAGATE, Cost, measure, verdicts

NOT_COPIED = shutil.ignore_patterns(".git", "build", "gates", "allowlists", "mutants")
RUN = [*MUTAGATE, "run", "--no-cache", "--format", "json"]


@contextlib.contextmanager
def fresh_copy(options: argparse.Namespace, **keys: object) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(options.project, Path(folder, options.project.name), ignore=NOT_COPIED))
        (root / "gates").mkdir()
        gate = {"tool": "mutmut", "path": ".", "python": options.python, "runner": "mutagate", **keys}
        (root / "gates/python.yaml").write_text(json.dumps(gate))
        yield root


def run(options: argparse.Namespace, **keys: object) -> Cost:
    with fresh_copy(options, **keys) as root:
        cost = measure([*RUN, "--jobs", options.jobs], root)
    total = cost.gate["counts"]["total"]
    print(f"{keys['runner']:9} {total:5} mutants {cost} {1000 * cost.cpu / total:6.1f} ms CPU each", flush=True)
    return cost


def compare_with_mutmut(options: argparse.Namespace) -> None:
    theirs = run(options, runner="mutmut", verify=False)
    their_verdicts = verdicts(theirs.gate)
    with fresh_copy(options) as root:
        names = root.parent / "names.json"
        names.write_text(json.dumps([mutant.get("name") for mutant in theirs.gate["mutants"]]))
        command = [sys.executable, Path(__file__).with_name("only_named_mutants.py"), names, *RUN[len(MUTAGATE) :]]
        ours = measure([*command, "--jobs", options.jobs], root)
    our_verdicts = verdicts(ours.gate)
    shared = our_verdicts.keys() & their_verdicts.keys()
    differing = sum(our_verdicts[mutant] != their_verdicts[mutant] for mutant in shared)
    print(f"mutagate, on only those mutants: {ours}, which is {theirs.cpu / ours.cpu:.1f} times less CPU")
    print(f"{len(shared)} of mutmut's {len(their_verdicts)} ids are ours too; {differing} of their verdicts differ")


def time_peer(options: argparse.Namespace, command: list[str]) -> None:
    """Each tool has mutants of its own, so the end of its output is shown, for their number."""
    with fresh_copy(options) as root:
        cost = measure(command, root, {"PYTHONPATH": str(root / "src")})
    print(f"{shlex.join(command)}: {cost}", *cost.output.splitlines()[-15:], sep="\n", flush=True)


def plain_pytest(python: str, root: Path, args: list[str], timeout: float) -> str:
    env = os.environ | {"PYTHONPATH": str(root / "src"), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [python, "-m", "pytest", "-xq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", *args]
    try:
        passed = subprocess.run(command, cwd=root, env=env, capture_output=True, timeout=timeout).returncode == 0
    except subprocess.TimeoutExpired:
        passed = False
    return "undetected" if passed else "detected"


def offset_of(text: str, line: int, column: int) -> int:
    return sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1]) + column - 1


def verdict_by_edit(python: str, root: Path, mutant: Any, args: list[str], timeout: float) -> str:
    path = root / mutant["file"]
    text = path.read_text()
    start = offset_of(text, mutant["line"], mutant["column"])
    end = offset_of(text, mutant["end_line"], mutant["end_column"])
    mutated = text[:start] + mutant["replacement"] + text[end:]
    try:
        compile(mutated, path, "exec", dont_inherit=True)
    except SyntaxError:
        return "invalid"
    path.write_text(mutated)
    try:
        return plain_pytest(python, root, args, timeout)
    finally:
        path.write_text(text)


def compare_with_edits(options: argparse.Namespace, gate: Any) -> None:
    mutants = [mutant for mutant in gate["mutants"] if mutant["status"] != "unmutated"]
    mutants = random.Random(0).sample(mutants, min(options.edits, len(mutants)))
    ours = verdicts(gate)
    idle: queue.Queue[Path] = queue.Queue()

    def differs(mutant: Any) -> bool:
        root = idle.get()
        verdict = verdict_by_edit(options.python, root, mutant, options.pytest_args, options.timeout)
        idle.put(root)
        if verdict != ours[mutant["id"]]:
            print(f"  {mutant['file']}:{mutant['line']} {mutant['id']}: {mutant['status']}, not {verdict}", flush=True)
        return verdict != ours[mutant["id"]]

    with contextlib.ExitStack() as copies, ThreadPoolExecutor(options.jobs) as pool:
        for _ in range(options.jobs):
            root = copies.enter_context(fresh_copy(options))
            # Bytecode that is checked by its source's hash cannot hide an edit.
            compile_all = [options.python, "-m", "compileall", "-q", "--invalidation-mode", "checked-hash", str(root)]
            subprocess.run(compile_all, check=False, capture_output=True)
            idle.put(root)
        if plain_pytest(options.python, root, options.pytest_args, options.timeout) != "undetected":
            sys.exit("The tests fail on unmutated code.")
        print(f"{sum(pool.map(differs, mutants))} of {len(mutants)} verdicts differ from an edit in a copy")


def time_one_function(options: argparse.Namespace) -> None:
    file, old, new = options.edit
    with fresh_copy(options) as root:
        for command in (
            ["init", "-q"],
            ["add", "-A"],
            ["-c", "user.name=b", "-c", "user.email=b@invalid", "commit", "-qm."],
        ):
            subprocess.run(["git", *command], cwd=root, check=True)
        (root / file).write_text((root / file).read_text().replace(old, new, 1))
        cost = measure([*RUN, "--since", "HEAD"], root)
        suite = measure([options.python, "-m", "pytest", "-q"], root, {"PYTHONPATH": "src"})
    print(f"one function, {cost.gate['counts']['total']} mutants: {cost.wall:.1f} s; the suite: {suite.wall:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=lambda text: Path(text).resolve())
    parser.add_argument("--python", default=sys.executable, help="an interpreter with the project's requirements")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--mutmut", action="store_true", help="time `mutmut run`, and us on the same mutants")
    parser.add_argument("--peer", type=shlex.split, action="append", default=[], help="time this command")
    parser.add_argument("--edits", type=int, default=0, metavar="N", help="compare N verdicts with an edit in a copy")
    parser.add_argument("--pytest-args", type=str.split, default=[], help="for the edited copies")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for pytest in an edited copy")
    parser.add_argument("--edit", nargs=3, metavar=("FILE", "OLD", "NEW"), help="only time a run of one function")
    options = parser.parse_args()
    if options.edit:
        time_one_function(options)
        return
    if options.mutmut:
        compare_with_mutmut(options)
    for command in options.peer:
        time_peer(options, command)
    if options.edits or not (options.mutmut or options.peer):
        ours = run(options, runner="mutagate")
    if options.edits:
        compare_with_edits(options, ours.gate)


if __name__ == "__main__":
    main()
