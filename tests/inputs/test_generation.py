"""The inputs that parity and the search share."""

import itertools

import pytest

from mutagate.core.mutant import Mutant
from mutagate.inputs.examples import Examples
from mutagate.inputs.generation import generated_inputs
from mutagate.inputs.literals import literals_in, literals_near
from mutagate.inputs.shrinking import shrunk
from mutagate.source.file import Source

ORDERS = Examples([{"parts": 1, "items": [{"price": price} for price in prices]} for prices in ([3, 40], [2500, 1])])
EXPRESSIONS = Examples(["a and b", "not (a or b)"])


def first(examples, count, seed=0, code=""):
    return list(itertools.islice(generated_inputs(examples, [literals_in(code)], seed), count))


def test_the_same_seed_gives_the_same_inputs():
    assert first(ORDERS, 500, seed=1) == first(ORDERS, 500, seed=1) != first(ORDERS, 500, seed=2)


def test_numbers_keep_their_type_and_reach_the_literals_and_the_limits_of_languages():
    prices = [item["price"] for order in first(ORDERS, 3000, code="0x10 1_000 2.5") for item in order["items"]]
    assert set(map(type, prices)) == {int}
    assert {15, 16, 1000, 1001, -1, 2**31, 2**53, 2**63} <= set(prices)


@pytest.mark.parametrize("character", ["\t", "\r", "\0", "\x85", "\xa0", "\ufeff", "\u2028", "\u0301", "ß"])
def test_texts_get_the_characters_on_which_languages_disagree(character):
    assert any(character in text for text in first(EXPRESSIONS, 3000))


def test_all_short_sequences_of_the_tokens_are_tried():
    assert {"", "()", "a(b)", "notnot", "aandand"} <= {text.replace(" ", "") for text in first(EXPRESSIONS, 20_000)}


def test_an_input_is_shrunk_to_what_shows_the_difference():
    assert shrunk("not (a\tor b) and b", lambda text: "\t" in text, EXPRESSIONS) == "\t"
    order = {"parts": 7, "items": [{"price": 3}, {"price": 5000}, {"price": 9}]}
    smallest = shrunk(order, lambda order: any(item["price"] > 1000 for item in order["items"]), ORDERS)
    assert smallest == {"parts": 1, "items": [{"price": 5000}]}


def test_the_literals_near_a_mutant_include_the_constants_that_its_lines_name():
    text = "const (\n\tcomment = '#'\n\tother = 7\n)\n\nfunc f() {\n\tif c == comment && n > 2 {\n\t}\n}\n"
    mutant = Mutant("a.go", text.index(">"), text.index(">") + 1, "Boundary", ">=", "survived")
    assert literals_near(Source("a.go", text), mutant) == ([2], ["#"])
