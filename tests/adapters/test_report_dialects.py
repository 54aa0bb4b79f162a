"""The ways in which real tools depart from the mutation-testing-report-schema, each in a report of one mutant."""

import json

import pytest

SOURCE = "class A {\n  ok(a) { return a > 1; }\n}\n"


def located(start, end):
    return {"location": {"start": {"line": 2, "column": start}, "end": {"line": 2, "column": end}}}


def check(repo, key="src/A.cs", source=SOURCE, mutant=None, **top):
    """A report with one killed mutant, and one survivor with the given fields."""
    repo.write("port/src/A.cs", source.encode())
    repo.gate("app", tool="report", path="port")
    killed = {"id": "1", "mutatorName": "Equality", "replacement": "a < 1", "status": "Killed"} | located(18, 23)
    survivor = killed | {"id": "2", "replacement": "a >= 1", "status": "Survived"} | (mutant or {})
    survivor = {name: value for name, value in survivor.items() if value is not None}
    files = {key: {"language": "cs", "source": source, "mutants": [killed, survivor]}} | top.pop("files", {})
    report = repo.write("report.json", json.dumps({"schemaVersion": "2", "files": files} | top).encode())
    return repo.judged("check", "app", "--report", report)


STUB = {"language": "none", "source": "File ignored by mutate filter", "mutants": []}
DIALECTS = {
    "an old StrykerJS: a number for the version and the ids": (
        {"schemaVersion": 1, "key": "/ci/port/src/A.cs", "mutant": {"id": 2, "coveredBy": [0]}},
        ("a > 1", "a >= 1"),
    ),
    "Stryker.NET on Windows: CRLF, also in the replacement": (
        {
            "key": "C:\\ci\\port\\src\\A.cs",
            "projectRoot": "C:\\ci\\port\\src",
            "source": SOURCE.replace("\n", "\r\n"),
            "mutant": {"replacement": "a\r\n>= 1"},
        },
        ("a > 1", "a\n>= 1"),
    ),
    "Stryker.NET: a stub for a filtered file": ({"files": {"/ci/port/src/B.cs": STUB}}, ("a > 1", "a >= 1")),
    "Stryker4s: a relative root that the keys repeat": ({"projectRoot": "src"}, ("a > 1", "a >= 1")),
    "Infection: whole lines, and a column past the end": (
        {"schemaVersion": "1.0", "mutant": {"replacement": "ok(a) { return a >= 1; }"} | located(3, 99)},
        ("ok(a) { return a > 1; }", "ok(a) { return a >= 1; }"),
    ),
    "the PIT plugin: a package path, and a description for the replacement": (
        {"key": "A.cs", "mutant": {"replacement": None, "description": "changed boundary"} | located(1, 26)},
        ("  ok(a) { return a > 1; }", "changed boundary"),
    ),
    "converted cargo-mutants: the bare operator": ({"mutant": {"replacement": ">="} | located(20, 21)}, (">", ">=")),
    "Mull: another version, and a test log for the reason": (
        {"schemaVersion": "1.7", "mutant": {"statusReason": "\x1b[32mok\x1b[0m\n" * 999}},
        ("a > 1", "a >= 1"),
    ),
}


@pytest.mark.parametrize(("fields", "edit"), DIALECTS.values(), ids=DIALECTS)
def test_a_dialect_is_judged_and_can_be_approved(repo, fields, edit):
    gate = check(repo, **fields)
    assert (gate.code, gate["counts"]["killed"]) == (1, 1)
    assert [(m["file"], m["original"], m["replacement"]) for m in gate.survivors] == [("port/src/A.cs", *edit)]
    repo.approve_all()
    assert check(repo, **fields).code == 0


@pytest.mark.parametrize(
    ("mutant", "code"),
    [
        ({"status": "BuildError"}, "unknown-status"),
        ({"status": "Ignored", "statusReason": "Mutant not changed compared to target commit"}, "incomplete-run"),
    ],
)
def test_a_report_that_cannot_be_judged(repo, mutant, code):
    assert check(repo, mutant=mutant).error == code
