"""What users stored with a release opens in every later one. Never edit tests/formats; add a folder."""

import json
import shutil

import pytest

from mutagate.actions.load import load_gate
from mutagate.parity.config import load_scenarios
from mutagate.project.workspace import Workspace
from tests.support import PROJECT


@pytest.mark.parametrize("folder", sorted((PROJECT / "tests/formats").iterdir()), ids=lambda folder: folder.name)
def test_stored_files_open_whole(repo, folder):
    shutil.copytree(folder, repo.root, dirs_exist_ok=True)
    [stored] = json.loads(repo.read("record.json"))["gates"]
    for now in (repo.judged("report", "record.json"), repo.judged("merge", "record.json"), repo.check()):
        assert (now.code, now.states) == (0, ["used"] * 4)
        for key in ("mutants", "entries"):
            assert all(old.items() <= new.items() for old, new in zip(stored[key], now[key], strict=True))
    [scenario] = load_scenarios(repo.root, load_gate(Workspace(repo.root), "parity"))
    assert len(scenario.scenario.steps) == 4
