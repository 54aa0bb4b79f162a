"""Generated inputs: for parity, and for the witnesses of `challenge`."""

import json
import sys

import pytest

from mutagate.parity import exploration
from tests.support import REASON, app, processes_under

DRIVER = """\
import json, sys
exec(open(sys.argv[1]).read())
for line in sys.stdin:
    message = json.loads(line)
    result = {"protocol": 1, "capabilities": ["corpus"]} if message["op"] == "hello" else decide(message["input"])
    print(json.dumps({"result": result}), flush=True)
"""
FEE = """\
def decide(order):
    total = sum(item['price'] for item in order['items']) // order['parts']
    return 0 if total > 1000 else 5
"""
WORDS = "def decide(text):\n    return len(text.split(' '))\n"
ORDERS = [{"parts": 1, "items": [{"price": price} for price in prices]} for prices in ([3, 40, 7], [2500, 1], [12])]


@pytest.fixture
def ports(repo, monkeypatch):
    monkeypatch.setattr(exploration, "PATIENCE", 500)
    repo.write("scenarios/corpus.yaml", "kind: corpus\ncases: cases.jsonl\n")
    repo.write("scenarios/cases.jsonl", "\r\n".join(json.dumps({"input": order}) for order in ORDERS))
    drivers = {}
    for name, file in (("port", "app.ts"), ("other", "fee.py")):
        repo.write_all({f"{name}/driver.py": DRIVER, f"{name}/{file}": FEE})
        drivers[name] = {"path": name, "driver": [sys.executable, "driver.py", file]}
    repo.gate("parity", tool="parity", reference="port", scenarios="scenarios", ports=drivers)
    assert repo("run", "parity", "--record").code == 0
    yield repo
    assert processes_under(repo.root) == []


@pytest.fixture
def texts(ports):
    """With no expected results, so that the other port is compared with the reference."""
    ports.write_all({"port/app.ts": WORDS, "other/fee.py": WORDS, "data/texts.csv": "text\na and b\n(a)\n"})
    ports.write("scenarios/corpus.yaml", "kind: corpus\ncases: ../data/*.csv\ninput: text\n")
    return ports


def test_explore_finds_a_boundary_that_the_corpus_lacks_and_keeps_it(ports):
    ports.edit("other/fee.py", "> 1000", ">= 1000")
    assert ports("run", "parity").code == 0
    gate = ports.judged("run", "parity", "--explore", "--explore-time", "300")
    assert (gate.code, gate["cells"][-1]["kind"]) == (1, "generated")
    assert ports("run", "parity").code == 0

    ports("run", "parity", "--add-to-corpus", "--explore-time", "300")
    added = json.loads(ports.read("scenarios/cases.jsonl").splitlines()[-1])
    assert sum(item["price"] for item in added["input"]["items"]) // added["input"]["parts"] == 1000
    assert (added["decision"], len(added["input"]["items"]) <= 2, ports("run", "parity").code) == (5, True, 1)


def test_ports_that_agree_pass_though_the_reference_refuses_some_inputs(ports):
    gate = ports.judged("run", "parity", "--explore-time", "1")
    assert (gate.code, gate["cells"][-1]["evidence"].endswith("seed 0")) == (0, True)


def test_a_port_that_crashes_where_the_reference_decides_disagrees(ports):
    ports.edit("other/fee.py", "    total =", "    order['items'][0]\n    total =")
    cell = ports.judged("run", "parity", "--explore-time", "300")["cells"][-1]
    assert (cell["status"], '"items": []' in cell["reason"], "IndexError" in cell["reason"]) == ("failed", True, True)


def test_it_goes_on_after_a_disagreement_and_passes_over_a_known_one(texts):
    def disagreements():
        cell = texts.judged("run", "parity", "--explore-time", "300")["cells"][-1]
        return [json.loads(difference["input"]) for difference in cell["differences"]], "IndexError" in cell["reason"]

    texts.edit("other/fee.py", "    return len(text.", "    text[0]\n    return len(text.expandtabs(1).")
    assert disagreements() == (["\t"], True)
    texts.edit("scenarios/corpus.yaml", "input:", "known: [{matches: '\\t', reason: Only in other.}]\ninput:")
    assert disagreements() == ([], True)


def test_the_fewest_cases_are_proposed_for_the_survivors_of_all_ports(ports):
    app(ports, FEE)
    ports.write("other/other.ts", ports.read("port/other.ts"))
    ports.write("other/fee.ts", FEE)
    ports.edit("gates/parity.yaml", "fee.py", "fee.ts")
    (ports.root / "other/fee.py").unlink()
    ports.write("gates/other.yaml", ports.read("gates/app.yaml").replace("path: port", "path: other"))
    ports("run", "app", "other")
    [case] = ports("challenge", "--survivors", "--add-to-corpus", "--format", "json").json["proposed_cases"]
    assert {gate: len(ids) for gate, ids in case["kills"].items()} == {"app": 1, "other": 1}
    assert json.loads(ports.read("scenarios/cases.jsonl").splitlines()[-1]) == case["fields"]
    assert ports("run", "parity").code == 0


def test_a_refuted_entry_excuses_nothing_while_its_witness_stands(ports):
    [survivor] = app(ports, FEE).check().survivors
    ports.approve_all()
    ports.commit()
    assert ports("challenge", "app", survivor["id"][:6], "--explore-time", "2").code == 1

    gate = ports.check()
    assert (gate.code, gate.states, gate.survivors[0]["witness"]["mutated"]) == (1, ["refuted"], "0")
    assert ports("run", "app", "--since", "main").code == 1
    for command in (["report"], ["report", "--format", "markdown"], ["show", survivor["id"]]):
        assert "witness: {" in ports(*command).out
    assert ports("approve", "app", survivor["id"], "--reason", REASON).error == "not-approvable"
    assert ports("challenge", "app", "--explore-time", "0.001").code == 1

    ports.edit("port/app.ts", "    return", "    total += total == 1000\n    return")
    assert ports.check().states == ["refuted"]
    assert (ports("challenge", "app", "--explore-time", "0.5").code, ports.check().code) == (0, 0)
