"""How mutants are grouped for review, and the lines that are shown for one."""

import pytest

from mutagate.core.excerpt import excerpt_of
from mutagate.core.grouping import Grouper, _Slots
from mutagate.source.file import Source
from mutagate.source.text import short_hash
from tests.core.helpers import World, mutant


def is_one_group(text, first, second):
    """Each is a mutant's original, or that and its replacement."""
    edits = [(edit, "0") if isinstance(edit, str) else edit for edit in (first, second)]
    world = World(text, [mutant(text, *edits[0]), mutant(text, *edits[1], nth=edits[0][0] == edits[1][0])])
    grouper = Grouper()
    one, other = map(grouper.key, world.found)
    return one == other


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("a.wait(false);\nb.wait (false);", "false", "false"),
        ('const words = ["a", "b"];', '"a"', '"b"'),
        ('const names = {one: "a", "two words": "b"};', '"a"', '"b"'),
        ('log("a", 1);\nlog(g("),", [b, c]), 2);', "1", "2"),
        ("log($\"a\");\nlog('b');", '$"a"', "'b'"),
        ("log(0x1F);\nlog(`b`);", "0x1F", "`b`"),
        ("log(True);\n\nx = log(True);", "True", "True"),
        ("log(size=1,);\nlog(size=2,);", "size=1,", "size=2,"),
        ("log(1);\nlog(2);", ("1", "7"), ("2", "8")),
        ("a > b;\na  >  b;", ">", ">"),
        ("), log(1);\nlog(2);", "1", "2"),
        (f"log(1);\nlog(a +{' ' * 200}2);", "1", "2"),
    ],
)
def test_one_group(text, first, second):
    assert is_one_group(text, first, second)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("wait(false);\nsend(false);", "false", "false"),
        ("log(1, 2);", "1", "2"),
        ("log(a, 1);\nlog(a, b, 2);", "1", "2"),
        ("log[1];\nlog[2];", "1", "2"),
        ("x = (1);\ny = (2);", "1", "2"),
        ("x = [[1], 2];", "1", "2"),
        ("x = [{a: 1}, 2];", "1", "2"),
        ("x = 1;\ny = 2;", "1", "2"),
        (f"f(1);\nf{' ' * 80}(2);", "1", "2"),
        ("log(a + 1);\nlog(b + 2);", "1", "2"),
        ("log(ab);\nx = log(ab);", "ab", "ab"),
        ("log(1);\nlog(2);", ("1", "7"), ("2", "null")),
        ("a > b;\nc > d;", ">", ">"),
    ],
)
def test_two_groups(text, first, second):
    assert not is_one_group(text, first, second)


def test_a_slot_is_a_bracket_and_a_number_of_commas():
    slots = _Slots("f(a, b, c")
    assert [slots.at(offset) for offset in (0, 2, 8)] == [(None, 0), ((1, 0), 2), ((1, 2), 7)]


def test_a_groups_key_is_the_same_in_every_run():
    [literal] = World("log(1);", [mutant("log(1);", "1", "2")]).found
    assert Grouper().key(literal) == short_hash("(('M', '#', '#'), ('log', 0))")


def excerpt(text, *edit, **fields):
    return excerpt_of(Source("a.ts", text), mutant(text, *edit, **fields))


def test_an_excerpt_holds_whole_lines():
    assert excerpt("one\na > b\n  + c;\nlast", "> b\n  +", "-") == (("a > b", "  + c;"), ("a - c;",))


def test_a_description_is_not_shown_as_code():
    assert excerpt("a > b", ">", "changed", rank=1).after == ("a ⟨changed⟩ b",)


def test_a_function_with_no_mutant_shows_its_first_line():
    assert excerpt("one\nf() {\n  a;\n}", "f() {\n  a;\n}", status="unmutated") == (("f() {",), ())


def test_long_lines_are_cut():
    shown = excerpt(f"{'a' * 300}>{'b' * 300}", ">", "c" * 500)
    assert shown == ((f"{'a' * 200}>{'b' * 200}",), (f"{'a' * 200}{'c' * 400}",))


@pytest.mark.parametrize(
    ("lines", "shown"), [("abcdefgh", [*"abcdefgh"]), ("abcdefghi", [*"abcdef", "… 2 more lines", "i"])]
)
def test_many_lines_are_cut(lines, shown):
    assert excerpt(">", ">", "\n".join(lines)).after == tuple(shown)
