"""What --since, the cache and shards save on a real repository, and what mutagate adds to the bare tool.

The repository must be clean, and have the gate file committed. It is edited for a moment, and put back.
"""

import argparse
import contextlib
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import MUTAGATE, measure, median, verdicts

# Runs mutagate, and then prints the CPU time of its own process, without the tool's.
SELF_TIMED = """
import sys, time
from mutagate.cli import main
main(sys.argv[2:])
open(sys.argv[1], "w").write(str(time.process_time()))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("gate")
    parser.add_argument(
        "--edit", nargs=3, metavar=("FILE", "OLD", "NEW"), required=True, help="a change inside one function"
    )
    parser.add_argument("--weaken", nargs=3, metavar=("FILE", "OLD", "NEW"), help="a change that weakens a test")
    parser.add_argument("--bare", help="the tool's own command, as one string")
    parser.add_argument("--report", help="what that command writes, for `check`; it is removed afterwards")
    args = parser.parse_args()
    root = args.repository.resolve()
    run = ["run", args.gate, "--format", "json"]
    with tempfile.TemporaryDirectory() as scratch, edited(root, *args.edit):
        full = measure([sys.executable, "-c", SELF_TIMED, f"{scratch}/own", *run], root)
        if full.gate["reused"]:
            sys.exit("This edit is in the cache already. Remove build/mutagate/cache.")
        own = float(Path(scratch, "own").read_text())
        print(
            f"full run         {full}  {len(full.gate['mutants'])} mutants; mutagate's own process: {own:.2f} s, "
            f"{own / (full.cpu - own):.1%} on top"
        )
        again = median(5, [*MUTAGATE, *run], root)
        report = Path(scratch, "report.json")
        report.write_text(measure([*MUTAGATE, "report", "--format", "elements"], root).output)
        if args.bare:
            bare = measure(shlex.split(args.bare), root)
            report = Path(shutil.move(root / args.report, Path(scratch, "bare")))
            print(f"bare tool        {bare}  the full run takes {full.cpu / bare.cpu - 1:+.1%} CPU")
        check = median(5, [*MUTAGATE, "check", args.gate, "--report", report, "--format", "json"], root)
        print(f"check            {check}  same verdicts: {verdicts(check.gate) == verdicts(full.gate)}")
        print(f"unchanged re-run {again}  {again.wall / check.wall:.2f} × check; reused: {again.gate['reused']}")
        since = measure([*MUTAGATE, *run, "--since", "HEAD", "--no-cache"], root)
        scopes = {(mutant["file"], mutant["scope"]) for mutant in since.gate["mutants"]}
        expected = verdicts({"mutants": [m for m in full.gate["mutants"] if (m["file"], m["scope"]) in scopes]})
        print(
            f"--since          {since}  {full.wall / since.wall:.1f} × quicker; {len(expected)} mutants, "
            f"same ids and verdicts: {verdicts(since.gate) == expected}"
        )
        sizes = []
        for shard in (1, 2, 3):
            result = measure([*MUTAGATE, *run, "--shard", f"{shard}/3", "--no-cache"], root)
            Path(scratch, f"{shard}.json").write_text(result.output)
            sizes.append(len(result.gate["mutants"]))
        merged = measure([*MUTAGATE, "merge", *Path(scratch).glob("?.json"), "--format", "json"], root)
        print(
            f"3 shards         of {sizes} mutants; merged, same ids and verdicts: "
            f"{verdicts(merged.gate) == verdicts(full.gate)}",
            flush=True,
        )
        if args.weaken:
            with edited(root, *args.weaken):
                weak = measure([*MUTAGATE, *run, "--since", "HEAD"], root).gate
            before, after = verdicts(full.gate), verdicts(weak)
            more = sum(before[key] == "detected" != after[key] for key in before)
            print(f"a weakened test, with --since and a warm cache: {weak['status']}, with {more} new survivors")


@contextlib.contextmanager
def edited(root: Path, file: str, old: str, new: str) -> Iterator[None]:
    original = (root / file).read_bytes()
    if old.encode() not in original:
        sys.exit(f"{file} does not hold {old!r}")
    (root / file).write_bytes(original.replace(old.encode(), new.encode()))
    try:
        yield
    finally:
        (root / file).write_bytes(original)


if __name__ == "__main__":
    main()
