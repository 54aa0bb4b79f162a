"""The Go engine beside gremlins 0.6, with the same operators and workers; or beside the oracle."""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import MUTAGATE, Cost, measure, verdicts

DEBIAN = Path("/usr/share/gocode/src/github.com")
DEBIAN_MODULES = [DEBIAN / "Masterminds/semver", DEBIAN / "dustin/go-humanize"]
GREMLINS_DEFAULTS = ["ConditionalBoundary", "ConditionalNegation", "Arithmetic", "UnarySign", "IncrementDecrement"]


@contextlib.contextmanager
def fresh_copy(module: Path, **gate: object) -> Iterator[Path]:
    """Go's build cache goes by folder, so a new one starts with nothing of the module compiled."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shutil.copytree(module, root / "module", ignore=shutil.ignore_patterns(".git"))
        if not (root / "module/go.mod").exists():
            (root / "module/go.mod").write_text(f"module github.com/{module.parent.name}/{module.name}\n\ngo 1.21\n")
        (root / "gates").mkdir()
        (root / "gates/go.yaml").write_text(json.dumps({"tool": "go", "path": "module", "verify": False, **gate}))
        yield root


def engine(module: Path, workers: int, **gate: object) -> Cost:
    with fresh_copy(module, **gate) as root:
        return measure([*MUTAGATE, "run", "--no-cache", "--jobs", workers, "--format", "json"], root)


def gremlins(module: Path, workers: int) -> tuple[Cost, Any]:
    """The bare tool is timed. mutagate only reads its report afterwards."""
    with fresh_copy(module, tool="gremlins", limits={"lost_share": 1}) as root:
        argv = ["gremlins", "unleash", "--workers", workers, "--timeout-coefficient", 10, "-o", root / "report.json"]
        cost = measure(argv, root / "module", {"GOFLAGS": "-count=1"})
        return cost, measure([*MUTAGATE, "check", "go", "--report", "report.json", "--format", "json"], root).gate


def floor(module: Path, mutants: int) -> float:
    """CPU seconds for one build, and for one start of a test binary per mutant that runs no test."""
    with fresh_copy(module) as root:
        build = measure(["go", "test", "-c", "-vet=off", "-o", f"{root}/bin/", "./..."], root / "module")
        binary = min((root / "bin").iterdir())
        return build.cpu + mutants * sum(measure([binary, "-test.run=^$"], root / "module").cpu for _ in range(50)) / 50


def show_differences(name: str, theirs: Any, ours: Any) -> None:
    statuses = [{mutant["id"]: mutant["status"] for mutant in gate["mutants"]} for gate in (theirs, ours)]
    classes = verdicts(theirs), verdicts(ours)
    differing = [key for key in classes[0] | classes[1] if classes[0].get(key) != classes[1].get(key)]
    print(f"  verdicts   {len(classes[0] | classes[1]) - len(differing)} agree, {len(differing)} differ")
    for (first, second), count in Counter(
        tuple(side.get(key, "absent") for side in statuses) for key in differing
    ).most_common():
        print(f"    {count:4}  {name}: {first}, engine: {second}")


def compare(module: Path, workers: int, *, oracle: bool) -> None:
    gate: dict[str, object] = {} if oracle else {"operators": GREMLINS_DEFAULTS, "ignore_noise": False}
    engine(module, workers, **gate)  # builds the engine and the standard library, which both sides then find cached
    ours = sorted((engine(module, workers, **gate) for _ in range(3)), key=lambda cost: cost.cpu)[1]
    if oracle:
        theirs = engine(module, workers, isolate=True)
        name, judged = "oracle", theirs.gate
    else:
        name, (theirs, judged) = "gremlins", gremlins(module, workers)
    total = ours.gate["counts"]["total"]
    print(f"{module}: {total} mutants, {workers} workers")
    print(f"  engine     {ours}  (the median of 3)\n  {name:<10} {theirs}")
    print(f"  ratio      {theirs.cpu / ours.cpu:7.1f} × CPU {theirs.wall / ours.wall:7.1f} × wall")
    print(f"  floor      {floor(module, total):7.2f} s CPU")
    show_differences(name, judged, ours.gate)
    print(*(f"  note       {note}" for note in ours.gate["notes"]), sep="\n", flush=True)


def steadiness(module: Path, workers: int) -> None:
    runs = []
    for loaded in (False, True, False, True, False):
        load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(workers * loaded)]
        try:
            runs.append({mutant["id"]: mutant["status"] for mutant in engine(module, workers).gate["mutants"]})
        finally:
            for process in load:
                process.kill()
                process.wait()
    varying = sum(len({run.get(key) for run in runs}) > 1 for key in runs[0])
    print(f"{module}: 5 runs, 2 of them with every core loaded: {varying} of {len(runs[0])} statuses vary")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, help="default: Debian's semver and go-humanize")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--oracle", action="store_true", help="compare with `isolate: true`, with all operators")
    parser.add_argument("--steadiness", action="store_true", help="instead, see whether five runs agree")
    args = parser.parse_args()
    if not args.modules and not all(map(Path.is_dir, DEBIAN_MODULES)):
        parser.error(
            "name a module, or install golang-github-masterminds-semver-dev and golang-github-dustin-go-humanize-dev"
        )
    if not (args.oracle or args.steadiness or shutil.which("gremlins")):
        print("gremlins is not installed, so the engine is compared with the oracle.")
        args.oracle = True
    for module in args.modules or DEBIAN_MODULES:
        if args.steadiness:
            steadiness(module.resolve(), args.workers)
        else:
            compare(module.resolve(), args.workers, oracle=args.oracle)


if __name__ == "__main__":
    main()
