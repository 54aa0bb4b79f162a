import pytest

from tests.support import REASON


@pytest.mark.needs("cargo", "cargo-mutants")
def test_cargo_mutants(repo):
    repo.add_tree("rust")
    repo.gate("app", tool="cargo-mutants", path="port")
    gate = repo.judged("run")
    assert [(m["scope"], m["mutator"], m["original"], m["replacement"], m["status"]) for m in gate["mutants"]] == [
        ("Bucket.clamp", "FnValue", "{", "0", "killed"),
        ("Bucket.clamp", "FnValue", "{", "1", "killed"),
        ("Bucket.clamp", "BinaryOperator", ">", "<", "killed"),
        ("Bucket.clamp", "BinaryOperator", ">", "==", "killed"),
        ("Bucket.clamp", "BinaryOperator", ">", ">=", "survived"),
    ]
    repo.approve_all()
    assert repo("run").code == 0
    repo.commit()
    repo.edit("port/src/lib.rs", "clamp(9), 5", "clamp(9), 6")
    assert repo("run", "--since", "HEAD").code == 2


@pytest.mark.needs("mvn")
def test_pit(repo):
    repo.add_tree("java")
    repo.gate("app", tool="pit", path="port")
    gate = repo.judged("run")
    assert [(m["scope"], m["mutator"], m["replacement"], m["rank"]) for m in gate.survivors] == [
        ("Bucket.clamp", "ConditionalsBoundaryMutator", "changed conditional boundary", 1),
        ("Bucket.fits", "ConditionalsBoundaryMutator", "changed conditional boundary", 2),
    ]
    repo("approve", "app", gate.survivors[0]["id"], "--reason", REASON)
    repo.edit("port/src/main/java/demo/Bucket.java", "public class", "// moved\npublic class")
    again = repo.judged("run")
    assert (again.states, again.survivors[0]["id"], again["tool_version"]) == (
        ["used"],
        gate.survivors[1]["id"],
        "1.25.9",
    )
    assert repo("challenge", "app").error == "cannot-challenge"


@pytest.mark.parametrize(
    ("outcomes", "code"),
    [
        ('"outcomes": [], "total_mutants": 0, "end_time": null', "incomplete-run"),
        ('"outcomes": [], "total_mutants": 3', "incomplete-run"),
        ('"outcomes": [{"scenario": "Baseline", "summary": "Failure"}], "total_mutants": 0', "red-baseline"),
    ],
)
def test_an_unfinished_cargo_mutants_report(repo, outcomes, code):
    repo.add_tree("rust")
    repo.gate("app", tool="cargo-mutants", path="port")
    assert repo.judged("check", "app", "--report", repo.write("outcomes.json", f"{{{outcomes}}}")).error == code
