"""An entry stays with its row, its case and its overload."""

import pytest
from msgspec.structs import replace

from mutagate.core.entry import listed_for_recheck
from mutagate.core.identity import Anchor
from mutagate.core.matching import Miss
from mutagate.core.twin_labels import labelled_twin
from tests.core.helpers import World, every, function


def table(*names):
    return "const plans = [\n" + "".join(f"  {{\n{name},\nseats,\npaid: x > 1,\n}},\n" for name in names) + "];\n"


def switch(*labels):
    return function("switch (k) {", *(f"case {label}:\nstart();\nx > 1;\nbreak;" for label in labels), "}")


def overloads(*types, body="x > 1;"):
    methods = "".join(f"  void F({name} x) {{\n{body}\n}}\n" for name in types)
    return f"class A {{\n{methods}}}\n"


def world(text, history=()):
    file = "a.cs" if text.startswith("class") else "a.ts"
    return World(text, every(text, ">", file=file), file, history)


@pytest.mark.parametrize(
    ("old", "approved", "new", "found"),
    [
        (table("basic"), 0, table("basic", "pro"), 0),
        (table("basic"), 0, table("pro", "basic"), 1),
        (table("basic", "pro"), 0, table("pro", "basic"), 1),
        (table("basic", "pro"), 1, table("basic", "team"), 1),
        (table("basic", "pro"), 1, table("pro"), 0),
        (table("basic", "pro"), 1, table("basic"), Miss.SEVERAL_LINES),
        (table("basic"), 0, table("free", "pro"), Miss.SEVERAL_LINES),
        (table("basic"), 0, table("free"), 0),
        (table("basic", "pro"), 0, table("basic", "basic"), Miss.SEVERAL_LINES),
        (table("basic", "basic"), 1, table("basic", "basic"), 1),
        (switch(1, 2, 3), 0, switch(3, 1, 2), 1),
        (switch(1, 2), 1, switch(1, 2, 3), 1),
        (overloads("byte", "int"), 0, overloads("int", "byte"), 1),
        (overloads("byte", "int"), 0, overloads("long", "int"), 0),
        (overloads("byte", "int", body="x > 1;\nx > 1;"), 1, overloads("int", "byte", body="x > 1;\nx > 1;"), 3),
        (overloads("byte", "int", "long"), 0, overloads("int", "byte", "byte"), Miss.SEVERAL_LINES),
    ],
)
def test_the_entry_follows_its_label(old, approved, new, found):
    assert world(new).index_for(world(old).entry(approved)) == found


def line_by_labels(in_world, entry, found):
    scope = in_world.found[0].place.scope
    [twins] = [twins for text, twins in scope.twins.items() if ">" in text]
    return labelled_twin(scope, twins, found, entry.anchor)


def test_a_label_does_not_settle_a_line_that_has_no_twin():
    alone = world(table("basic"))
    assert line_by_labels(alone, alone.entry(), found=None) is None


def test_an_entry_does_not_move_to_an_overload_with_another_number_of_its_lines():
    both = world("class A {\n  void F(byte x) {\nx > 1;\n}\n  void F(int x) {\nx > 1;\nx > 1;\n}\n}\n")
    assert line_by_labels(both, both.entry(0), found=both.found[1].place.line) is None


def test_an_anchor_of_an_earlier_release_has_no_labels():
    anchor = Anchor(at=0, body="")
    assert (anchor.row, anchor.signature) == (None, None)


def test_an_entry_without_a_row_gets_it_from_the_version_that_was_approved():
    old, new = table("basic"), table("basic", "pro")
    entry = world(old).entry()
    entry = replace(entry, anchor=replace(entry.anchor, row=None))
    assert world(new, history=[table("team"), "", old]).index_for(entry) == 0


def test_an_entry_that_follows_its_row_keeps_its_token_anchor():
    entry = world(table("basic")).entry()
    assert world(table("basic", "pro")).matcher.match(entry).tokens == entry.anchor.tokens


@pytest.mark.parametrize(
    ("new", "needs_recheck"),
    [("function f(x: Long) {", True), ("export function f(\n  x: Byte,\n) {", False), ("function g(x: Byte) {", False)],
)
def test_another_signature_calls_for_a_recheck_even_after_prune(new, needs_recheck):
    entry = world("function f(x: Byte) {\nx > 1;\n}").entry()
    changed = world(new + "\nx > 1;\n}")
    assert changed.matcher.match(entry).needs_recheck is needs_recheck
    assert changed.matcher.match(listed_for_recheck(changed.entry(), entry)).needs_recheck is needs_recheck
    without_signature = replace(entry, anchor=replace(entry.anchor, signature=None))
    assert not changed.matcher.match(without_signature).needs_recheck
