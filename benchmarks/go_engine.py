"""The Go engine beside gomutants and gremlins, with the same operators and workers; or beside the oracle."""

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

GOMUTANTS_OPERATORS = "CONDITIONALS_BOUNDARY,CONDITIONALS_NEGATION,ARITHMETIC_BASE,INVERT_NEGATIVES,INCREMENT_DECREMENT"
PEERS = ("gomutants", "gremlins")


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


def gomutants(module: Path, workers: int) -> Cost:
    with fresh_copy(module) as root:
        argv = ["gomutants", "--workers", workers, "--only", GOMUTANTS_OPERATORS, "-o", root / "report.json", "./..."]
        return measure(argv, root / "module")


def median_engine(module: Path, workers: int, **gate: object) -> Cost:
    engine(module, workers, **gate)  # builds the engine and the standard library, which all sides then find cached
    ours = sorted((engine(module, workers, **gate) for _ in range(3)), key=lambda cost: cost.cpu)[1]
    print(f"{module}: {ours.gate['counts']['total']} mutants, {workers} workers")
    print(f"  engine     {ours}  (the median of 3)\n  phases     {ours.gate['phases']}")
    for note in ours.gate["notes"]:
        print(f"  note       {note}")
    return ours


def show_peer(name: str, theirs: Cost, ours: Cost) -> None:
    print(f"  {name:<10} {theirs}: {theirs.cpu / ours.cpu:.1f} × CPU, {theirs.wall / ours.wall:.1f} × wall", flush=True)


def compare_with_peers(module: Path, workers: int, peers: list[str], earlier_release: str | None) -> None:
    gate = {"operators": GREMLINS_DEFAULTS, "ignore_noise": False}
    ours = median_engine(module, workers, **gate)
    print(f"  floor      {floor(module, ours.gate['counts']['total']):7.2f} s CPU")
    if "gomutants" in peers:
        show_peer("gomutants", gomutants(module, workers), ours)
    if "gremlins" in peers:
        theirs, judged = gremlins(module, workers)
        show_peer("gremlins", theirs, ours)
        show_differences("gremlins", judged, ours.gate)
    if earlier_release:
        with fresh_copy(module, **gate) as root:
            (root / "gates/go.yaml").write_text(json.dumps({"tool": "go", "path": "module", **gate}))
            theirs = measure([earlier_release, "run", "--jobs", workers, "--format", "json"], root)
        show_peer("earlier", theirs, ours)
        show_differences("earlier", theirs.gate, ours.gate)


def compare_with_oracle(module: Path, workers: int) -> None:
    ours = median_engine(module, workers, edition=2)
    theirs = engine(module, workers, edition=2, isolate=True)
    show_peer("oracle", theirs, ours)
    show_differences("oracle", theirs.gate, ours.gate)


def scaling(workers: int) -> None:
    """One file of many small functions. Only one is tested, so the cost is that of finding and building mutants."""
    costs = []
    for count in (200, 200, 2000):  # the first run only fills the caches
        with tempfile.TemporaryDirectory() as folder:
            module = Path(folder)
            functions = [
                f"func F{n}(a int) int {{\n\tif a > {n} {{\n\t\treturn a - 1\n\t}}\n\treturn a\n}}\n"
                for n in range(count)
            ]
            (module / "a.go").write_text("package m\n" + "".join(functions))
            test = "func TestF0(t *testing.T) { if F0(0) != 0 || F0(1) != 0 { t.Fail() } }"
            (module / "a_test.go").write_text(f'package m\nimport "testing"\n{test}\n')
            costs.append(engine(module, workers, edition=2))
    print(f"  200 functions {costs[1]}\n2,000 functions {costs[2]}: {costs[2].cpu / costs[1].cpu:.1f} × CPU")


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
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="default: those that are installed")
    parser.add_argument("--earlier", metavar="MUTAGATE", help="also compare with this install of another release")
    parser.add_argument("--oracle", action="store_true", help="instead, compare with `isolate: true` in edition 2")
    parser.add_argument("--steadiness", action="store_true", help="instead, see whether five runs agree")
    parser.add_argument("--scaling", action="store_true", help="instead, time one file of 200 and of 2,000 functions")
    args = parser.parse_args()
    if args.scaling:
        scaling(args.workers)
        return
    if not args.modules and not all(map(Path.is_dir, DEBIAN_MODULES)):
        parser.error(
            "name a module, or install golang-github-masterminds-semver-dev and golang-github-dustin-go-humanize-dev"
        )
    if args.peers is None:
        args.peers = list(filter(shutil.which, PEERS))
    for module in args.modules or DEBIAN_MODULES:
        if args.steadiness:
            steadiness(module.resolve(), args.workers)
        elif args.oracle:
            compare_with_oracle(module.resolve(), args.workers)
        else:
            compare_with_peers(module.resolve(), args.workers, args.peers, args.earlier)


if __name__ == "__main__":
    main()
