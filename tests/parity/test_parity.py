import sys
from xml.etree import ElementTree

import pytest

from mutagate.project.workspace import Workspace
from mutagate.record.behaviour import add_behaviours, as_bits
from mutagate.record.mutant_shape import shape_of, shape_similarity
from mutagate.record.schema import MutantRecord
from mutagate.source.file import Source
from tests.support import PROJECT, REASON, app, processes_under

LIVE = """\
kind: live
volatile: [id]
steps:
  - name: first
    request: 0
    must: {next: 1}
    should: {next: {$gt: 5}, id: {$type: number}}
  - request: ${first.next}
    must: {next: {$gt: "${first.next}"}}
"""


@pytest.fixture
def parity(repo):
    def configure(fault="none", reference_fault="none", live=LIVE, **b):
        repo.write("scenarios/live.yaml", live)
        repo.write("scenarios/corpus.yaml", "kind: corpus\ncases: cases.jsonl\n")
        repo.write(
            "scenarios/cases.jsonl",
            '\ufeff{"input": 1, "decision": 2}\r\n\r\n{"input": 2, "decision": 3, "note": "kept"}\r\n',
        )
        driver = [sys.executable, str(PROJECT / "tests/stand_ins/driver.py")]
        ports = {
            "a": {"path": ".", "driver": [*driver, reference_fault]},
            "b": {"path": ".", "driver": [*driver, fault], **b},
        }
        repo.gate("parity", tool="parity", reference="a", scenarios="scenarios", reply_timeout=3, ports=ports)
        return repo

    yield configure
    assert processes_under(repo.root) == []


def flaws(gate):
    return {
        " ".join(filter(None, (c["scenario"], c["port"], c["server"]))): c["status"]
        for c in gate["cells"]
        if c["status"] != "passed"
    }


def test_ports_that_agree_pass_and_should_only_scores(parity):
    result = parity()("run")
    assert (result.code, "6 cells: 6 passed, 4 of 8 optional checks met" in result.out) == (0, True)


@pytest.mark.parametrize(
    ("fault", "difference"), [("extra field", ["extra", "absent", "null"]), ("one for true", ["ok", "true", "1"])]
)
def test_a_field_that_no_expectation_names_fails_the_cells_of_its_server(parity, fault, difference):
    gate = parity(fault).judged("run")
    assert (gate.code, flaws(gate)) == (1, {"live a b": "failed", "live b b": "failed"})
    assert [gate["cells"][-1]["differences"][0][key] for key in ("path", "expected", "actual")] == difference


def test_an_off_by_one_decision_shows_in_every_report_and_in_compare(parity):
    good = parity()("run", "--format", "json").json["run_id"]
    repo = parity("off by one")
    assert flaws(repo.judged("run")) == {"corpus b": "failed"}
    for name in ("text", "markdown", "junit", "html"):
        assert "expected 3, got 4, by the case at scenarios/cases.jsonl:3" in repo("report", "--format", name).out
    assert len(ElementTree.fromstring(repo("report", "--format", "junit").out.encode()).findall("*/testcase")) == 6
    assert "corpus, b: was passed, is failed" in repo("compare", good, "latest").out


def test_a_server_that_never_comes_up_is_an_error(parity):
    gate = parity("never comes up").judged("run")
    assert (gate.code, flaws(gate)) == (2, {"live a b": "error", "live b b": "error"})


@pytest.mark.parametrize(("fault", "message"), [("crash", "last words"), ("chatter", "not JSON")])
def test_a_broken_driver_is_an_error_and_never_an_observation(parity, fault, message):
    gate = parity(fault).judged("run")
    assert (gate.code, set(flaws(gate).values()), message in gate["cells"][1]["reason"]) == (2, {"error"}, True)


def test_a_hole_is_named_and_fails_only_a_strict_run_of_a_port_that_is_not_optional(parity):
    repo = parity("no server")
    gate = repo.judged("run")
    assert (gate.code, flaws(gate), repo("run", "--strict").code) == (
        0,
        {"live a b": "unsupported", "live b b": "unsupported"},
        1,
    )
    gate = parity(build=[["no-such-compiler"]], optional=True).judged("run", "--strict")
    assert (gate.code, list(flaws(gate).values())) == (0, ["not_run"] * 4)
    assert parity(build=[["false"]], optional=True)("run").code == 2
    assert parity("crash").judged("run", "--ports", "a")["counts"]["cells"] == 2


def test_with_no_reference_or_an_unsteady_one_there_is_no_verdict(parity):
    assert parity(reference_fault="no server")("run", "--ports", "b").code == 2
    assert parity(reference_fault="no server", live=f"reference: b\n{LIVE}")("run", "--ports", "b").code == 0
    gate = parity(live=LIVE.replace("volatile: [id]\n", "")).judged("run")
    assert (gate.error, "`id`" in gate["reason"]) == ("no-reference", True)


def test_an_informational_scenario_never_gates(parity):
    assert parity("extra field", live=f"informational: true\n{LIVE}")("run").code == 0


def test_record_rewrites_the_decisions_from_the_reference(parity):
    repo = parity("off by one", "off by one")
    assert (repo("run").code, repo("run", "--record").code) == (1, 0)
    assert repo.read("scenarios/cases.jsonl") == '{"input":1,"decision":2}\n\n{"input":2,"decision":4,"note":"kept"}\n'


def test_a_suite_shares_its_command_and_may_ask_for_k_of_n(parity):
    repo = parity()
    every_other = "[sh, -c, 'echo >> runs; test $(($(wc -l < runs) % 2)) = 1']"
    for name, passes in (("lenient", 2), ("strict", 3)):
        repo.write(
            f"scenarios/{name}.yaml",
            f"kind: suite\nruns: 3\npasses: {passes}\ncommands:\n  a: {{command: {every_other}, evidence: group}}\n",
        )
    gate = repo.judged("run")
    assert flaws(gate) == {"lenient b": "unsupported", "strict a": "failed", "strict b": "unsupported"}
    assert (repo.read("runs"), "passed 2/3 (a group of tests)" in repo("report").out) == ("\n" * 3, True)


@pytest.mark.parametrize(
    ("old", "new", "code", "named"),
    [
        ("${first.next}\n", "${later.next}\n", "invalid-scenario", "`later`"),
        ("$gt: 5", "$over: 5", "invalid-scenario", "`$over`"),
        ("must", "musts", "unknown-key", "live.yaml:6: "),
    ],
)
def test_a_wrong_scenario_is_named_before_anything_runs(parity, old, new, code, named):
    gate = parity(live=LIVE.replace(old, new)).judged("run")
    assert (gate.error, named in gate["reason"], gate["cells"]) == (code, True, [])


def test_a_challenge_command_works_on_a_copy_and_must_use_it(repo):
    source = "def f(a):\n    return a > 1\n\ndef g(a):\n    return a if a > 0 else 0\n"
    app(repo, source, challenge=[sys.executable, "-c", "exec(open('app.ts').read()); print(f(1), g(0), g(1))"]).check()
    repo.approve_all()
    repo.git("clean", "-fdxq", "build")
    result = repo("challenge", "app")
    assert (result.code, repo.read("port/app.ts")) == (1, source)
    assert f"reason:    {REASON}" in result.out
    assert "unmutated: False 0 1\n  mutated:   True 0 1" in result.out
    assert "1 refuted, 1 not refuted" in result.out
    repo.edit("gates/app.yaml", "app.ts", str(repo.root / "port/app.ts"))
    assert repo("challenge", "app").error == "cannot-challenge"


def test_siblings_pair_across_conventions_and_not_when_in_doubt(repo):
    app(
        repo,
        "class Pool "
        "{\n  takeOne() {\n    if (this.freeSlots > 1 || this.waitMs > 1) go();\n    a > 1;\n    a > 1;\n    size > 3;\n  }\n}\n",
    )
    repo.write(
        "other/lib.ts",
        "class Pool "
        "{\n  take_one() {\n    if (self.free_slots > 1 || self._wait_ms > 1) go();\n    a > 1;\n    width > 3;\n  }\n}\n",
    )
    repo.write("other/kills", "go()")
    repo.write("gates/other.yaml", repo.read("gates/app.yaml").replace("path: port", "path: other"))
    mine, theirs = repo("run", "--format", "json").json["gates"]
    pairs = [[sibling["id"] for sibling in mutant.get("siblings", ())] for mutant in mine["mutants"][:5]]
    assert pairs == [[theirs["mutants"][0]["id"]], [theirs["mutants"][1]["id"]], [], [], []]
    assert mine["mutants"][0]["siblings"][0]["summary"] == "killed in other by the sharp test"


def test_siblings_pair_by_behaviour_whatever_their_names_and_never_against_it(repo):
    app(repo, "function parse() {\n  size > 1;\n  depth > 2;\n}\n")
    repo.write("other/lib.ts", "function parse() {\n  size > 1;\n}\nfunction read() {\n  level > 7;\n}\n")
    repo.write("other/other.ts", repo.read("port/other.ts"))
    repo.write("gates/other.yaml", repo.read("gates/app.yaml").replace("path: port", "path: other"))
    mine, theirs = (
        [mutant["id"] for mutant in gate["mutants"]] for gate in repo("run", "--format", "json").json["gates"]
    )

    def siblings():
        shown = [repo("show", one, "--format", "json").json["mutant"] for one in mine[:2]]
        return [[sibling["id"] for sibling in mutant.get("siblings", ())] for mutant in shown]

    assert siblings() == [[theirs[0]], []]
    for gate, ids, changed in (("app", mine, ([0], range(1, 20))), ("other", theirs, ([], range(1, 21)))):
        behaviours = {one: {"pool": as_bits(positions)} for one, positions in zip(ids, changed, strict=False)}
        add_behaviours(Workspace(repo.root), gate, behaviours)
    assert siblings() == [[], [theirs[1]]]


def test_merge_gives_a_parity_record_the_checks_of_a_run(parity):
    repo = parity("no server")
    record = repo.outside / "parity.json"
    record.write_text(repo("run", "--format", "json").out)
    assert (repo("merge", record).code, repo("merge", record, "--strict").code) == (0, 1)
    repo.edit("scenarios/live.yaml", "next: 1", "next: 2")
    assert repo("merge", record).code == 2


def test_a_request_may_have_a_key_that_starts_with_a_dollar(parity):
    live = "kind: live\nsteps:\n  - request: {$set: 1}\n"
    assert parity(live=live)("lint").code == 0


@pytest.mark.parametrize(
    ("python", "typescript"),
    [
        (("if i < len(self.alphabet):", "<", "<="), ("if (i < this.alphabet.length) {", "<", "<=")),
        (("n = len(ids) - 1", "-", "+"), ("const n = ids.length - 1", "ids.length - 1", "ids.length + 1")),
        (("if word is None:", "is", "is not"), ("if (word === null) {", "word === null", "word !== null")),
        (("if is_op(top):", "is_op(top)", "(is_op(top)) or True"), ("if (isOp(top)) {", "isOp(top)", "true")),
        (("stack.pop()", "stack.pop()", "pass"), ("stack.Pop()", "stack.Pop()", "")),
        (("w = word.lower()", "lower", "upper"), ("w = word.toLowerCase()", "toLowerCase", "toUpperCase")),
    ],
)
def test_siblings_pair_across_the_idioms_of_languages(python, typescript):
    def shape(line, original, replacement):
        column = line.index(original) + 1
        place = ("a", 1, column, 1, column + len(original), "f")
        return shape_of(MutantRecord("id", *place, "M", original, replacement, "survived", "debt"), Source("a", line))

    assert shape_similarity(shape(*python), shape(*typescript)) > 0
