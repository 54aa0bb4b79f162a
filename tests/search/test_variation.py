import pytest

from mutagate.inputs.literals import Literals
from mutagate.search.variation import values_in_place_of

NEAR = Literals(numbers=[7], texts=["-v"])


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        (True, [False]),
        (3, [7, 8, 6, 0, 1, -1, 3, 4, 2]),
        ("a", ["", "-v", "-v-v", "a-v", "-va", "a -v"]),
        ([1, 2], [[], [1], [1, 2, 1, 2]]),
        (["run", 2], [[], ["run"], ["run", 2, "run", 2], ["-v", 2]]),
        (None, []),
    ],
)
def test_a_value_is_replaced_with_the_literals_near_the_mutant(old, expected):
    assert list(values_in_place_of(old, NEAR)) == expected


def test_a_float_stays_a_float():
    assert {type(value) for value in values_in_place_of(0.5, NEAR)} == {float}


def test_only_the_first_items_of_a_long_list_are_replaced():
    changed = [value.index("-v") for value in values_in_place_of(["word"] * 100, NEAR) if "-v" in value]
    assert changed == [0, 1, 2, 3]
