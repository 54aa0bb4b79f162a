"""The rules of reuse, asked directly and with no tool."""

import pytest

from mutagate.actions.load import load_port
from mutagate.mutation.reuse.audit import audit_sample
from mutagate.mutation.reuse.evidence import Evidence, Relevance
from mutagate.mutation.reuse.moving import moved, token_place
from mutagate.mutation.reuse.snapshot import FileState, unit_id
from mutagate.mutation.reuse.store_file import StoredVerdict
from mutagate.project.workspace import Workspace
from mutagate.source.file import Source
from mutagate.source.units import split_into_units
from tests.core.helpers import mutant

TEXT = "def f(a):\n    return a + 1\n"


def kill(number, killer, status="killed", **more):
    return mutant("x" * 99, "x", nth=number, status=status, killed_by=(killer,), **more)


def test_the_audit_takes_one_kill_of_each_test_before_a_second_of_any():
    kills = [kill(number, "busy") for number in range(20)] + [kill(20, "rare"), kill(21, "other")]
    sample = audit_sample(kills, 4, "seed")
    assert sorted(item.killed_by[0] for item in sample) == ["busy", "busy", "other", "rare"]
    assert sample == audit_sample(reversed(kills), 4, "seed") != audit_sample(kills, 4, "another seed")


def test_the_audit_passes_over_what_the_tool_would_not_report_as_a_kill():
    assert audit_sample([kill(0, "a", "timeout"), kill(1, "a", check="overturned")], 5, "") == []


@pytest.mark.parametrize(
    ("edited", "is_kept"),
    [
        (f"import os\n\n{TEXT}", True),
        ("def f(a):  # why\n\n    return (\n        a+1\n    )\n", True),
        (TEXT.replace("1", "2"), False),
        (TEXT.replace("f(", "g("), False),
    ],
)
def test_a_verdict_moves_with_its_unit_unless_that_changed(edited, is_kept):
    old, new = Source("a.py", TEXT), Source("a.py", edited)
    before, after = (FileState("", "source", split_into_units(source, is_test_file=False)) for source in (old, new))
    plus = mutant(TEXT, "+", "-", file="a.py")
    verdict = StoredVerdict(plus, unit_id("a.py", "f"), token_place(plus, before.units["f"], old))
    assert moved(verdict, before, after, new) == (mutant(edited, "+", "-", file="a.py") if is_kept else None)


WATCHED = Evidence(opened={"data/read.json", "README.md"}, was_watched=True)
WITH_GAPS = Evidence(was_watched=True, has_gaps=True)


@pytest.mark.parametrize(
    ("file", "evidence", "is_new", "matters"),
    [
        ("data/read.json", WATCHED, False, True),
        ("README.md", WATCHED, False, True),
        ("data/unread.json", WATCHED, False, False),
        ("data/unread.json", WATCHED, True, True),  # a test may list the folder
        ("elsewhere/unread.json", WATCHED, True, False),
        ("data/unread.json", WITH_GAPS, False, True),
        ("data/unread.json", Evidence(), False, True),
        ("README.md", Evidence(), False, False),
        ("other/data.json", Evidence(), False, False),
        ("notes/plan.txt", Evidence(), False, False),
    ],
)
def test_whether_a_file_that_is_not_code_matters(repo, file, evidence, is_new, matters):
    repo.write_all({"port/go.mod": "module port", "other/go.mod": "module other"})
    repo.gate("app", tool="go", path="port", ignore_changes=["notes"])
    repo.gate("other", tool="go", path="other")
    new = {file: FileState("new", "other", {})}
    old = {} if is_new else {file: FileState("old", "other", {})}
    assert Relevance(load_port(Workspace(repo.root), "app"), evidence, old, new).matters(file) is matters
