"""The example ports, with the real tools. Each gate is narrowed to the bucket, for time."""

import re
import shutil

import pytest
import yaml

from tests.support import LIVE_PORTS, PROJECT, REASON

BUCKET = {"python": "src/turnstile/bucket.py", "go": "bucket.go", "typescript": "src/bucket.ts"}
TESTS = {"python": "tests/test_bucket.py", "go": "bucket_test.go", "typescript": "test/bucket.test.ts"}
SMALLEST_TEST = {
    "python": r"def test_accepts_the_smallest.*?\n\n\n",
    "go": r"func TestAcceptsTheSmallest.*?\n}\n",
    "typescript": r'test\("accepts the smallest.*?\n}\);\n',
}
ENTRY_LINE = {
    "python": ("now < self._earned_until", "self._earned_until > now"),
    "go": ("now < b.earnedUntil", "b.earnedUntil > now"),
    "typescript": ("now < this.earnedUntil", "this.earnedUntil > now"),
}


# For tests that run the gate many times, of which each start of StrykerJS takes about ten seconds.
without_strykerjs = pytest.mark.parametrize("name", LIVE_PORTS[:2], indirect=True)


def remove_test(repo, name):
    file = f"ports/{name}/{TESTS[name]}"
    text, removed = re.subn(SMALLEST_TEST[name], "", repo.read(file), flags=re.DOTALL)
    assert removed == 1
    repo.write(file, text.encode())


@pytest.fixture(params=LIVE_PORTS)
def name(request, example):
    example(request.param, mutate=[BUCKET[request.param]]).commit()
    return request.param


def test_unrelated_edits_change_nothing_and_the_run_leaves_no_trace(repo, name):
    file, comment = f"ports/{name}/{BUCKET[name]}", "#" if name == "python" else "//"
    text = repo.read(file).replace("\t", "   ").replace("    ", "\t") + "\n"
    added = {
        "python": "\n\nLIMIT = None\n\n\nclass ",
        "go": "\nvar limit int\n\ntype ",
        "typescript": "export type Limit = number;\nexport class ",
    }[name]
    text = re.sub(r"(?m)^(class|type|export class) ", added, text, count=1)
    repo.write(file, f"{comment} é😀\n\n{text}".replace("\n", "\r\n").encode())
    repo.commit()
    gate = repo.judged("run")
    assert (gate.code, gate["counts"]["recheck"]) == (0, 0)
    assert gate["counts"]["excused"] == {"go": 2}.get(name, 1)
    assert all(mutant["killed_by"] for mutant in gate["mutants"] if mutant["status"] == "killed")
    assert repo.git("status", "--porcelain") == ""
    assert repo.judged("run")["reused"]
    remove_test(repo, name)
    weakened = repo("run", "--since", "HEAD")
    assert weakened.code == 1
    assert re.search(rf"{BUCKET[name]}:\d+:\d+.*\n +- if ", weakened.out)


def test_a_broken_test_is_an_error(repo, name):
    repo.edit(f"ports/{name}/{TESTS[name]}", "100, 70", "100, 71")
    gate = repo.judged("run")
    assert (gate.code, gate["status"]) == (2, "error")
    assert re.search("(?i)starts.?full", gate["reason"])
    assert repo.git("status", "--porcelain").count("\n") == 1


@without_strykerjs
def test_editing_an_entrys_line_fails_and_since_and_shards_agree_with_the_full_run(repo, name):
    repo.edit(f"ports/{name}/{BUCKET[name]}", *ENTRY_LINE[name])
    full = repo.judged("run")
    assert (full.code, len(full.survivors), full.states.count("stale")) == (1, 1, 1)
    function = {mutant["id"]: mutant["status"] for mutant in full["mutants"] if "refill" in mutant["scope"]}
    since = repo.judged("run", "--since", "HEAD").statuses  # also the stored kills whose killer runs the function
    assert function.items() <= since.items() <= full.statuses.items()
    shutil.rmtree(repo.root / "build/mutagate/cache")
    assert repo.judged("run", "--since", "HEAD").statuses == function
    records = [repo.outside / f"{shard}.json" for shard in (1, 2)]
    for shard, record in enumerate(records, 1):
        record.write_text(repo("run", "--shard", f"{shard}/2", "--format", "json").out)
    merged = repo.judged("merge", *records)
    assert (merged.statuses, merged.states, merged.code) == (full.statuses, full.states, 1)


@without_strykerjs
@pytest.mark.needs("go")
def test_challenge_refutes_a_wrong_entry_and_no_true_one(repo, name, example):
    other = "go" if name == "python" else "python"
    example(other, mutate=[BUCKET[other]])
    shutil.copytree(
        PROJECT / "parity/scenarios",
        repo.root / "scenarios",
        ignore=lambda _, names: [n for n in names if "corpus" not in n],
    )
    driver = yaml.safe_load((PROJECT / "gates/parity.yaml").read_text())["ports"][name] | {"setup": []}
    repo.gate("parity", tool="parity", reference=name, scenarios="scenarios", ports={name: driver})
    true = repo("challenge", name)
    assert (true.code, "refuted:" in true.out) == (0, False)
    assert "not refuted by 1000 cases" in true.out
    remove_test(repo, name)
    gates = repo("run", name, other, "--format", "json").json["gates"]
    survivor = next(
        m
        for m in gates[0]["mutants"]
        if m["verdict"] == "unexcused"
        and "interval" in m["before"][0]
        and "<= 1" in m["after"][0].partition("interval")[2]
    )
    assert re.fullmatch(f"(?i)killed in {other} by test_?accepts.*", survivor["siblings"][0]["summary"])
    assert repo("approve", name, survivor["id"], "--reason", REASON).code == 0
    assert "killed in another port" in repo("run", name).out
    wrong = repo("challenge", name, survivor["id"])
    assert (wrong.code, wrong.out.count("refuted: the entry is wrong")) == (1, 1)
    assert re.search(r'input: .*"interval": 1,.*\n +unmutated: \[.*\n +mutated: +\{"refused"', wrong.out)
    refuted = repo.judged("run", name)
    assert (refuted.code, refuted.states.count("refuted")) == (1, 1)
    repo.git("checkout", "--", f"allowlists/{name}.yaml")
    assert "a test can kill this survivor" in repo("challenge", name, "--survivors", "--explore-time", "0.1").out
