"""Generated inputs: for parity, and for the witnesses of `challenge`."""

import itertools
import json
import sys

import pytest
from mutagate.parity.generation import Corpus, InputGenerator

from mutagate.parity.literals import literals_in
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
ORDERS = [{"parts": 1, "items": [{"price": price} for price in prices]} for prices in ([3, 40, 7], [2500, 1], [12])]


@pytest.fixture
def ports(repo):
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


def test_the_same_seed_gives_the_same_inputs_and_they_keep_their_types():
    def inputs(seed):
        return list(itertools.islice(InputGenerator(Corpus(ORDERS), [literals_in("0x10 1_000 2.5 'a'")], seed), 300))

    assert inputs(1) == inputs(1) != inputs(2)
    assert {type(item["price"]) for order in inputs(1) for item in order["items"]} == {int}
    assert {15, 16, 1000, 1001} <= {item["price"] for order in inputs(1) for item in order["items"]}


def test_a_refuted_entry_excuses_nothing_while_its_witness_stands(ports):
    [survivor] = app(ports, FEE).check().survivors
    ports.approve_all()
    ports.commit()
    assert ports("challenge", "app", survivor["id"][:6], "--explore-time", "300").code == 1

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
