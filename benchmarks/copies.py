"""What the private copies of a large repository add to a run, once they exist."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import MUTAGATE, measure, median

RUN = [*MUTAGATE, "run", "--no-cache", "--jobs", "2"]
FUNCTIONS = 8  # enough mutants for two workers


def write_repository(root: Path, files: int) -> None:
    texts = {
        "gates/app.yaml": json.dumps({"edition": 2, "tool": "mutmut", "path": "port", "python": sys.executable}),
        "port/lib.py": "".join(f"def add_{n}(a, b):\n    return a + b\n" for n in range(FUNCTIONS)),
        "port/test_lib.py": "import lib\n"
        + "".join(f"def test_{n}():\n    assert lib.add_{n}(1, 2) == 3\n" for n in range(FUNCTIONS)),
    }
    for number in range(files):
        texts[f"other/{number // 20}/{number}.txt"] = f"{number}\n" * 400
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for command in (
        ["init", "-q"],
        ["add", "-A"],
        ["-c", "user.name=b", "-c", "user.email=b@invalid", "commit", "-qm."],
    ):
        subprocess.run(["git", "-c", "gc.auto=0", *command], cwd=root, check=True)


def main() -> None:
    seconds = []
    for files in (0, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            write_repository(Path(folder), files)
            first = measure(RUN, Path(folder))
            seconds.append(median(5, RUN, Path(folder)).wall)
        print(f"{files:6} other files: the first run takes {first.wall:.2f} s, and a later one {seconds[-1]:.2f} s")
    print(f"They add {seconds[1] - seconds[0]:.2f} s, or {seconds[1] / seconds[0] - 1:.0%}.")


if __name__ == "__main__":
    main()
