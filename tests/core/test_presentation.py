"""How mutants are grouped for review, and the lines that are shown for one."""

import pytest

from mutagate.core.excerpt import excerpt_of
from mutagate.core.grouping import Grouper, _Slots
from mutagate.source.file import Source
from mutagate.source.text import short_hash
from tests.core.helpers import World, function, mutant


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
        ('log("a", "p");\nlog(g("),", [b, c]), "q");', '"p"', '"q"'),
        ("log($\"a\");\nlog('b');", '$"a"', "'b'"),
        ("x = [0x1F, `b`];", "0x1F", "`b`"),
        ("log(True);\n\nx = log(True);", "True", "True"),
        ("log(size='1',);\nlog(size='2',);", "size='1',", "size='2',"),
        ("x = [1, 2];", ("1", "7"), ("2", "8")),
        (function("a > b;") + function("a  >  b;", name="copy"), ">", ">"),
        ("), log(true);\nlog(true);", "true", "true"),
        (f"log(true);\nlog(a +{' ' * 200}true);", "true", "true"),
    ],
)
def test_one_group(text, first, second):
    assert is_one_group(text, first, second)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("wait(false);\nsend(false);", "false", "false"),
        ("log(true, true);", "true", "true"),
        ("log(a, true);\nlog(a, b, true);", "true", "true"),
        ("range(1);\nrange(2);", "1", "2"),
        ("log(size=1,);\nlog(size=2,);", "size=1,", "size=2,"),
        (function("if (a) continue;", "b();") + function("if (a) continue;", "c();", name="g"), "continue", "continue"),
        (function("continue;", "b();", "continue;"), "continue", "continue"),
        ("log[true];\nlog[true];", "true", "true"),
        ("x = (1);\ny = (2);", "1", "2"),
        ("x = [[1], 2];", "1", "2"),
        ("x = [{a: 1}, 2];", "1", "2"),
        ("x = 1;\ny = 2;", "1", "2"),
        (f"f(true);\nf{' ' * 80}(true);", "true", "true"),
        ("log(a + true);\nlog(b + true);", "true", "true"),
        ("log(ab);\nx = log(ab);", "ab", "ab"),
        ("x = [1, 2];", ("1", "7"), ("2", "null")),
        ("a > b;\nc > d;", ">", ">"),
    ],
)
def test_two_groups(text, first, second):
    assert not is_one_group(text, first, second)


def test_a_slot_is_a_bracket_and_a_number_of_commas():
    slots = _Slots("f(a, b, c")
    assert [slots.at(offset) for offset in (0, 2, 8)] == [(None, 0), ((1, 0), 2), ((1, 2), 7)]


def test_a_groups_key_is_the_same_in_every_run():
    [literal] = World("log('a');", [mutant("log('a');", "'a'", "2")]).found
    assert Grouper().key(literal) == short_hash("('survived', ('M', '#', '#'), ('log', 0))")


@pytest.mark.parametrize(
    ("text", "original"), [("x = [1, 1];", "1"), (function("a > b;") + function("a > b;", name="g"), ">")]
)
def test_a_mutant_that_no_test_reaches_is_not_grouped_with_one_that_survives(text, original):
    world = World(text, [mutant(text, original), mutant(text, original, nth=1, status="no_coverage")])
    assert len(set(map(Grouper().key, world.found))) == 2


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
