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


@pytest.mark.needs("cargo", "cargo-mutants")
def test_the_other_members_of_a_cargo_workspace(repo):
    repo.add_tree("rust")
    repo.write(
        "port/Cargo.toml",
        repo.read("port/Cargo.toml").replace("[workspace]", "") + '\n[workspace]\nmembers = ["more"]\n',
    )
    repo.write("port/more/Cargo.toml", '[package]\nname = "more"\nversion = "0.1.0"\nedition = "2021"\n')
    repo.write("port/more/src/lib.rs", "pub fn not(a: bool) -> bool { !a }\n")
    repo.gate("app", tool="cargo-mutants", path="port", verify=False, mutate=["more"])
    [left_out] = repo.judged("run", "--only", "port/more/src/lib.rs")["left_out"]
    assert "another member of the cargo workspace" in left_out["reason"]
    repo.edit("gates/app.yaml", "tool:", "edition: 2\ntool:")
    assert {mutant["scope"] for mutant in repo.judged("run").survivors} == {"not"}


@pytest.mark.needs("mvn")
def test_pit(repo):
    repo.add_tree("java")
    repo.gate("app", tool="pit", path="port")
    settings = "<mutationThreshold>100</mutationThreshold><outputFormats><value>HTML</value></outputFormats>"
    repo.edit("port/pom.xml", "1.25.9</version>", f"1.25.9</version><configuration>{settings}</configuration>")
    repo.write("port/untested/src/main/java/Alone.java", "class Alone { int next(int a) { return a + 1; } }\n")
    gate = repo.judged("run")
    assert "its Maven module has no tests, so PIT skips it" in [item["reason"] for item in gate["left_out"]]
    assert [(m["scope"], m["mutator"], m["replacement"], m["rank"]) for m in gate.survivors] == [
        ("Bucket.clamp", "ConditionalsBoundaryMutator", "changed conditional boundary", 1),
        ("Bucket.fits", "ConditionalsBoundaryMutator", "changed conditional boundary", 2),
    ]
    repo("approve", "app", gate.survivors[0]["id"], "--reason", REASON)
    repo.edit("gates/app.yaml", "tool:", "verify: false\ntool:")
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
