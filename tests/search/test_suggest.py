"""`suggest`, and the search before an approval, with real pytest and Go."""

import subprocess
import sys

import pytest

from tests.cli.test_review import Screen
from tests.support import REASON, tree_state

pytestmark = pytest.mark.slow

PYTHON = """\
import os
import subprocess


def token():
    return os.environ.get("SHOP_TOKEN", "none")


class Cart:
    def __init__(self):
        self.prices = []

    def add(self, price):
        self.prices.append(price)

    def is_large(self):
        return sum(self.prices) > 100


def clamp(number):
    return 9 if number > 9 else number


def is_odd_name(name: str) -> bool:
    return name == 'a"\\\\)\\n'


def announce(path, level):
    subprocess.run(["touch", path])
    return level > 3
"""
PYTHON_TESTS = """\
from shop import Cart, announce, clamp


def test_cart():
    cart = Cart()
    cart.add(5)
    assert not cart.is_large()


def test_clamp():
    assert (clamp(3), clamp(10), clamp(9)) == (3, 9, 9)


def test_announce(tmp_path):
    assert announce(str(tmp_path / "a"), 9)
"""
GO = """\
package shop

import "os"

type Cart struct{ total int }

func NewCart() *Cart { return &Cart{} }

func (c *Cart) Add(price int) { c.total += price }

func (c *Cart) IsLarge() bool { return c.total > 100 }

func IsShort(name string) bool { return len(name) < 3 }

func Clamp(n int) int {
	if n > 9 {
		return 9
	}
	return n
}

func Announce(path string, level int) bool {
	os.Remove(path)
	return level > 3
}

func IsBusy(jobs chan int) bool { return len(jobs) > 3 }
"""
GO_TESTS = """\
package shop

import "testing"

func TestShop(t *testing.T) {
	cart := NewCart()
	cart.Add(5)
	if cart.IsLarge() || !IsShort("a") || Clamp(3) != 3 || Clamp(20) != 9 || !Announce("none", 9) {
		t.Fail()
	}
}
"""


@pytest.fixture
def python_shop(repo):
    repo.write_all({"port/shop.py": PYTHON, "port/tests/test_shop.py": PYTHON_TESTS, "port/conftest.py": ""})
    repo.gate("app", edition=3, tool="mutmut", path="port", python=sys.executable, mutate=["shop.py"], verify=False)
    return repo


def ids_in(gate, scope, replacement=None):
    mutants = [mutant for mutant in gate.survivors if mutant["scope"] == scope]
    return [mutant["id"] for mutant in mutants if replacement is None or replacement in mutant["after"][0]]


def by_id(result):
    return {mutant["id"]: mutant for mutant in result.json["mutants"]}


def test_the_written_python_tests_kill_the_survivors_and_overwrite_nothing(python_shop):
    repo = python_shop
    repo.write("port/tests/test_suggested.py", "# The user's own.\n")
    repo.monkeypatch.setenv("SHOP_TOKEN", "a secret")
    gate = repo.judged("run")
    before = tree_state(repo.root)
    offered = repo("suggest", "app", "--calls", "400", "--format", "json")
    assert (tree_state(repo.root), "a secret" in offered.out) == (before, False)
    found = by_id(offered)
    assert all("process" in found[unsafe]["obstacle"] for unsafe in ids_in(gate, "announce"))
    assert found[ids_in(gate, "clamp", ">= 9")[0]]["found"] == "nothing"

    assert repo("suggest", "app", "--calls", "400", "--write").code == 0
    assert repo.read("port/tests/test_suggested.py") == "# The user's own.\n"
    assert repo.read("port/tests/test_suggested_2.py") == offered.json["files"][0]["text"]
    subprocess.run([sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "port/tests"], check=True)
    remaining = repo.judged("run").survivors
    assert {mutant["scope"] for mutant in remaining} <= {"announce", "clamp", "is_odd_name", "token"}
    assert not any(found[mutant["id"]]["test"] for mutant in remaining)


def test_a_file_that_the_test_command_would_not_run_is_named(python_shop):
    repo = python_shop
    repo.write("port/pytest.ini", "[pytest]\ntestpaths = tests/test_shop.py\n")
    [killable] = ids_in(repo.judged("run", "--scope", "Cart.is_large"), "Cart.is_large", ">= 100")
    [note] = repo("suggest", "app", killable, "--format", "json").json["notes"]
    assert ("would not run port/tests/test_suggested.py" in note, "`testpaths`" in note) == (True, True)


def test_an_approval_is_refused_with_the_input_and_review_writes_its_test(python_shop):
    repo = python_shop
    gate = repo.judged("run")
    [killable], [equivalent] = ids_in(gate, "Cart.is_large", ">= 100"), ids_in(gate, "clamp", ">= 9")
    refused = repo("approve", "app", killable, equivalent, "--reason", REASON)
    assert (refused.error, "cart.add(100)" in refused.err) == ("not-approvable", True)
    assert not (repo.root / "allowlists/app.yaml").exists()

    assert "calls showed no difference" in repo("approve", "app", equivalent, "--reason", REASON).out
    assert repo("challenge", "app").code == 0
    assert repo("challenge", "app", killable).code == 1

    others = [mutant["id"] for mutant in gate.survivors if mutant["id"] not in (killable, equivalent)]
    repo("approve", "app", *others, "--kind", "debt", "--reason", "For later.")
    screen = Screen(repo).shows("cart.add(100)", "[w] write its test")
    assert screen.press("w").exit_code() == 0
    assert repo.judged("run").statuses[killable] == "killed"


@pytest.mark.needs("go")
def test_the_written_go_tests_kill_the_survivors(repo):
    repo.write_all({"port/go.mod": "module shop\n\ngo 1.21\n", "port/shop.go": GO, "port/shop_test.go": GO_TESTS})
    repo.gate(
        "app", edition=3, tool="go", path="port", operators=["ConditionalBoundary"], unmutated="warn", verify=False
    )
    gate = repo.judged("run")
    found = by_id(repo("suggest", "app", "--write", "--format", "json"))
    assert "`jobs`" in found[ids_in(gate, "IsBusy")[0]]["obstacle"]
    assert found[ids_in(gate, "Announce")[0]]["calls"] == 0
    assert subprocess.run(["gofmt", "-l", "port"], check=True, capture_output=True).stdout == b""
    subprocess.run(["go", "-C", "port", "vet", "."], check=True)
    assert {mutant["scope"] for mutant in repo.judged("run").survivors} == {"Clamp", "Announce", "IsBusy"}
