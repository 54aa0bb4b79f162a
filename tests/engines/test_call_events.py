"""Both ways of listening to Python have to tell the same story."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import PROJECT

LIBRARY = """\
def watched(n):
    for _ in range(n):
        other()
def other():
    return 1
def resumed():
    value = (yield) or 2
"""
PROGRAM = """\
import json, lib
from call_events import WatchedFile, call_events
calls, story = set(), []
file = WatchedFile(lambda code: calls.add(code.co_name), lambda line: None, [[1, 3], [6, 7]])
events = call_events(lambda name: file if name == lib.__file__ else None)
generator = lib.resumed()
events.start()
for step in (lambda: lib.watched(5000), lambda: lib.watched(1), lambda: next(generator), lambda: next(generator, 0)):
    step()
    story.append([sorted(calls), sorted(file.line_counts)])
    calls.clear(), file.line_counts.clear(), events.pass_on_anew()
print(json.dumps([type(events).__name__, story]))
"""


@pytest.mark.parametrize(("version", "kind"), [("3.11", "TraceEvents"), ("3.13", "MonitoringEvents")])
def test_each_test_is_told_of_its_own_calls_and_of_the_watched_lines(tmp_path, version, kind):
    python = sys.executable if sys.version.startswith(version) else shutil.which(f"python{version}")
    env = os.environ | {"PYENV_VERSION": version, "PYTHONPATH": str(PROJECT / "src/mutagate/engines/python/plugins")}
    if not python or subprocess.run([python, "--version"], env=env, capture_output=True, check=False).returncode:
        pytest.skip(f"Python {version} is not installed")
    (tmp_path / "lib.py").write_text(LIBRARY)
    output = subprocess.run([python, "-Bc", PROGRAM], cwd=tmp_path, env=env, capture_output=True, check=True).stdout
    in_loop, in_generator = [["other", "watched"], [2, 3]], [["resumed"], [7]]
    assert json.loads(output) == [kind, [in_loop, in_loop, in_generator, in_generator]]
