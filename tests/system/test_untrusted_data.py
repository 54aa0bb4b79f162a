"""Reports, records and allowlists are data."""

import json
import os

import pytest

from mutagate.system import files
from tests.support import REASON, app


@pytest.fixture
def repo(repo):
    """With a pipe outside it: opening that would hang the test."""
    os.mkfifo(repo.outside / "outside.ts")
    app(repo, "a > 1;\n")
    return repo


@pytest.mark.parametrize(
    "key", ["../../outside.ts", "{outside}/outside.ts", "..\\..\\outside.ts", "link.ts", "a\0.ts", "x" * 5000, "\ud800"]
)
def test_a_path_in_a_report_stays_inside(repo, key):
    path = repo.marked_report()
    (repo.outside / "secret.ts").write_text("a > 1;\n")
    (repo.root / "port/link.ts").symlink_to(repo.outside / "secret.ts")
    report = json.loads(path.read_text())
    report["files"][key.format(outside=repo.outside)] = report["files"]["app.ts"]
    path.write_text(json.dumps(report))
    assert repo.judged("check", "app", "--report", path).error == "unknown-source"


@pytest.mark.parametrize("file", ["../../outside.ts", "/etc/hostname", "link/outside.ts"])
def test_a_path_in_an_allowlist_stays_inside(repo, file):
    report = repo.marked_report()
    (repo.root / "port/link").symlink_to(repo.outside)
    repo.write("allowlists/app.yaml", f"entries:\n- {{file: {file}, line: x, mutator: M, replacement: y, reason: why}}")
    for command in (["check", "app", "--report", report], ["lint"], ["prune"]):
        result = repo(*command)
        assert (result.error, "app.yaml:2: " in result.text) == ("outside-repository", True)


def test_a_path_in_a_record_and_a_linked_allowlist_stay_inside(repo):
    mutant = repo.check().survivors[0]["id"]
    record = repo.write(
        "record.json", repo("report", "--format", "json").out.replace("port/app.ts", "../outside.ts").encode()
    )
    assert repo("approve", "app", mutant, "--reason", REASON, "--from", record).code == 2
    (repo.root / "allowlists").symlink_to(repo.outside)
    assert repo("approve", "app", mutant, "--reason", REASON).error == "outside-repository"
    assert not (repo.outside / "app.yaml").exists()


def test_size_and_nesting_are_limited(repo):
    path = repo.write("deep.json", '{"files": ' + "[" * 1_000_000)
    assert repo.judged("check", "app", "--report", path).error == "invalid-report"
    os.truncate(path, files.MAX_REPORT_BYTES + 1)
    assert repo.judged("check", "app", "--report", path).error == "file-too-large"
    os.truncate(repo.write("allowlists/app.yaml", ""), files.MAX_YAML_BYTES + 1)
    assert repo("lint").error == "file-too-large"


def test_xml_entities_are_refused(repo):
    repo.gate("app", tool="pit", path="port")
    path = repo.write("mutations.xml", '<!DOCTYPE m [<!ENTITY e "text">]><mutations>&e;</mutations>')
    gate = repo.judged("check", "app", "--report", path)
    assert (gate.error, "DTD" in gate["reason"]) == ("invalid-report", True)


def test_half_a_surrogate_pair_is_no_crash(repo):
    path = repo.marked_report()
    path.write_text(path.read_text().replace("the sharp test", "\\ud83d").replace(">=", "\\udc00"))
    assert repo.judged("check", "app", "--report", path).survivors[0]["replacement"] == "\ufffd"
    repo.approve_all()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"passed"', '"\\ud800"'),
        ('"Boundary"', '"\\ud800"'),
        ('"line":1,', '"line":99,'),
        ('"column":3', '"column":-1'),
    ],
)
def test_a_damaged_record_is_refused(repo, old, new):
    repo.check()
    repo.approve_all()
    record = repo.write("record.json", repo("run", "--format", "json").out.replace(old, new).encode())
    assert (repo("merge", record).code, repo("report", record, "--format", "elements").code) == (2, 2)
