"""What the earlier version of a file settles: renamed functions, inner functions, and twins."""

import pytest

from mutagate.core.matching import Miss
from mutagate.core.renames import Renames, _clear_winner, short_name
from mutagate.core.token_anchor import Statements
from mutagate.core.twin_pairing import paired_twins
from mutagate.source.file import Source
from tests.core.helpers import World, every, function

STEPS = [f"step{number}();" for number in range(10)]


def steps(name, same=10, other="other"):
    """A function of which the first statements are the usual ones."""
    return function(*STEPS[:same], *(f"{other}{number}();" for number in range(same, 10)), name=name)


def in_class(name, *functions):
    return f"class {name} {{\n{''.join(functions).replace('function ', '')}}}\n"


def new_name(before, after, name="f"):
    return Renames(Source("a.ts", before), Source("a.ts", after)).new_name(name)


def index_after(before, after, index=0, history=None):
    entry = World(before, every(before, ">")).entry(index)
    return World(after, every(after, ">"), history=[after, before] if history is None else history).index_for(entry)


def test_a_function_that_is_renamed_and_edited_keeps_its_entries_for_recheck():
    before, after = function("a > b;", *STEPS), function("a > b;", *STEPS[1:], name="g")
    entry = World(before, every(before, ">")).entry()
    assert World(after, every(after, ">"), history=[after, before]).matcher.match(entry).needs_recheck
    assert (index_after(before, after), index_after(before, after, history=[])) == (0, Miss.SCOPE_GONE)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (steps("f"), steps("g", 4), "g"),
        (steps("f"), steps("g", 3), None),
        (steps("f"), "", None),
        (steps("f") + steps("g", 9), steps("g", 9), None),
        (steps("f"), steps("g", 9) + steps("h", 8), None),
        (steps("f"), steps("g", 7) + steps("h", 9), "h"),
        (steps("f", 7) + steps("e"), steps("g"), None),
        (steps("f") + steps("e", 7), steps("g"), "g"),
    ],
)
def test_which_function_is_clearly_the_same(before, after, expected):
    assert new_name(before, after) == expected


def test_the_methods_of_a_renamed_class_go_with_it():
    before = in_class("A", steps("f"), function("a();", name="small"), function("b();", name="gone"))
    after = in_class("B", steps("f"), function("z = 1;", name="small"))
    assert [new_name(before, after, f"A.{name}") for name in ("f", "small", "gone")] == ["B.f", "B.small", None]


def test_the_same_short_name_decides_between_two_that_are_alike():
    before = in_class("A", steps("f")) + in_class("B") + in_class("C")
    after = in_class("A") + in_class("B", steps("f", 9)) + in_class("C", steps("g"))
    assert new_name(before, after, "A.f") == "B.f"
    assert new_name(before, after.replace(steps("f", 9)[9:], steps("f", 5)[9:]), "A.f") == "C.g"
    assert short_name("A.B.f") == "f"


INNER = function("function inner() {", "a > b;", "}", "c();")
FLAT = function("a > b;", "c();")
EMPTY_INNER = function("function inner() {", "d();", "}", "a > b;")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (FLAT, INNER, 0),
        (INNER, FLAT, 0),
        (EMPTY_INNER, INNER, Miss.LINE_GONE),
        (INNER, EMPTY_INNER, Miss.LINE_GONE),
        (INNER.replace("c();", "a > b;"), FLAT, Miss.SCOPE_GONE),
        (FLAT, INNER.replace("c();", "function second() {\na > b;\n}"), Miss.LINE_GONE),
        (FLAT, function("c();") + function("a > b;", name="far"), Miss.LINE_GONE),
        (function("a > b;", "a > b;"), INNER, Miss.LINE_GONE),
        ("a > b;", FLAT, Miss.LINE_GONE),
    ],
)
def test_code_that_is_wrapped_in_an_inner_function_or_unwrapped(before, after, expected):
    assert index_after(before, after) == expected


def test_without_the_history_an_inner_function_is_another_function():
    assert index_after(FLAT, INNER, history=[]) is Miss.LINE_GONE


def statements(letters):
    """`x` is the twin, and each other letter another statement."""
    return function(*("x > 1;" if letter == "x" else f"{letter}();" for letter in letters))


@pytest.mark.parametrize(
    ("before", "after", "index", "expected"),
    [
        ("abxcd", "abxcdebxcf", 0, 0),
        ("abxcd", "ebxcfabxcd", 0, 1),
        ("abxc", "abxebxc", 0, Miss.SEVERAL_LINES),
        ("caxbd", "eaxbeaxbe", 0, Miss.SEVERAL_LINES),
        ("abxcdbxe", "abxcfxg", 1, 1),
        ("abxcdxe", "abxc", 1, Miss.SEVERAL_LINES),
        ("abxcdxe", "dxe", 1, 0),
        ("axbcxd", "cxdaxb", 0, 1),
    ],
)
def test_twins_are_paired_by_all_that_surrounds_them(before, after, index, expected):
    assert index_after(statements(before), statements(after), index) == expected


def test_the_version_that_counts_is_the_one_that_fits_the_anchor():
    before, after = statements("abxcdbxe"), statements("abxcfxg")
    history = [after, "", statements("a"), statements("axbxc"), before]
    assert index_after(before, after, 1, history) == 1


def test_twins_whose_surroundings_differ_only_far_away_are_in_doubt():
    for count, expected in ((29, 1), (30, Miss.SEVERAL_LINES)):
        same = [f"s{number}();" for number in range(count)]
        twin = [*same, "x > 1;", *same]
        before = function("a();", *twin, "b();")
        after = function("c();", *twin, "d();", "a();", *twin, "b();")
        assert index_after(before, after) == expected


def test_a_twin_that_is_in_doubt_is_settled_by_those_that_are_not():
    old, new = (Statements(Source("a.ts", statements(letters)), "f") for letters in ("abxcdxe", "abxcfxg"))
    assert paired_twins(old, new, old.digests[3]) == {3: 3, 6: 6}


def test_the_bounds_for_a_rename_are_inclusive():
    assert new_name("const f = () => !a + b;", "const g = () => !a + c;") == "g"
    assert _clear_winner(["a", "b"], {"a": 0.1, "b": 0}.get) == "a"
