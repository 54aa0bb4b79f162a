import hashlib

from mutagate.core.identity import Anchor, Scopes, identify
from mutagate.core.token_anchor import TokenAnchor
from mutagate.source.file import Source
from tests.core.helpers import World, every, function, mutant

BUCKET = """package p

func (b *Bucket) refill(earned int) {
	b.tokens += earned
	// Never more than the burst.
	if b.tokens > b.burst {
		b.tokens = b.burst
	}
}
"""


def sha(text, digits=8):
    return hashlib.sha256(text.encode()).hexdigest()[:digits]


def anchor(text, original, nth=0, file="a.ts"):
    return World(text, [mutant(text, original, nth=nth, file=file)], file).entry().anchor


def test_the_golden_entry_and_id():
    world = World(BUCKET, [mutant(BUCKET, ">", " >= ", mutator="ConditionalBoundary", file="b.go")], "b.go")
    entry = world.entry()
    assert (entry.scope, entry.line, entry.original, entry.replacement) == (
        "Bucket.refill",
        "if b.tokens > b.burst {",
        ">",
        ">=",
    )
    assert entry.anchor == Anchor(
        at=10,
        above=sha("b.tokens+=earned"),
        below=sha("b.tokens=b.burst"),
        body=sha("{b.tokens+=earnedifb.tokens>b.burst{b.tokens=b.burst}}"),
        signature=sha("earned int"),
        tokens=TokenAnchor(
            statement=sha("if (b . tokens > b . burst) {"),
            at=4,
            span=sha(">"),
            above=sha("b . tokens += earned"),
            below=sha("b . tokens = b . burst"),
            body=sha(
                "{ \n0 b . tokens += earned \n0 if (b . tokens > b . burst) { \n0 b . tokens = b . burst \n0 } \n0 }"
            ),
            fields=sha("ifb.tokens>b.burst{\n>"),
        ),
    )
    assert world.found[0].id == sha(
        "b.go\nBucket.refill\nifb.tokens>b.burst{\n1\nConditionalBoundary\n>\n>=\n10\nNone", 12
    )


def test_twins_are_ranked_and_alike_ones_marked():
    text = function("a();", "x > 1;", "b();", "a();", "x>1;", "b();", "x > 1;")
    anchors = [anchor(text, ">", nth) for nth in range(3)]
    assert [(found.twin, found.alike) for found in anchors] == [("1 of 3", True), ("2 of 3", True), ("3 of 3", False)]
    assert anchor(function("x > 1;", "x > 1;"), ">", 1).twin == "2 of 2"


def test_the_same_line_in_another_scope_is_no_twin_but_the_same_body_is_a_clone():
    found = anchor(function("x > 1;") + function("x > 1;", name="g"), ">")
    assert (found.twin, found.clone) == (None, True)


def test_a_neighbour_in_another_scope_is_none():
    text = "a > 1;\n" + function("b();") + "c > 1;\nd();"
    assert (anchor(text, ">").above, anchor(text, ">").below) == (None, None)
    assert (anchor(text, ">", 1).above, anchor(text, ">", 1).below) == (None, sha("d();"))
    assert (anchor("a();\nb > 1;", ">").above, anchor("a();\nb > 1;", ">").below) == (sha("a();"), None)


def test_a_span_that_starts_on_a_bare_brace_is_keyed_on_the_line_above():
    text = "class A {\n  void F()\n  // why\n  {\n    G( 1 ); // how\n  }\n}"
    world = World(text, [mutant(text, "{\n    G( 1 ); // how\n  }", "{}", file="a.cs")], "a.cs")
    entry = world.entry()
    assert (entry.line, entry.original, entry.anchor.at, entry.anchor.span) == ("void F()", "{", 7, sha("{G(1);}"))


def test_at_counts_the_punctuation_between_the_line_and_the_span():
    assert anchor("f(\n (\n (\n  ( []))))", "[]").at == 5
    assert anchor("f(\n[])", "[]").at == 2
    assert anchor("a();\nb > 1;", "b").at == 0


def test_a_span_above_every_line_of_code_counts_back_from_the_first():
    text = "[\n[],\na,\nb]"
    entry = World(text, [mutant(text, "[]")]).entry()
    assert (entry.line, entry.anchor.at) == ("a,", -3)


def test_the_original_is_the_first_line_of_several():
    text = "f(a,\nb,\nc)"
    assert World(text, [mutant(text, "a,\nb,\nc")]).entry().original == "a,"


def test_a_rank_takes_the_place_of_at():
    assert [
        found.edit.at for found in World("a > b", [mutant("a > b", "b", rank=2), mutant("a > b", "b", rank=1)]).found
    ] == [1, 2]


def test_an_id_depends_on_no_other_mutant_and_no_layout():
    text = function("x > 1;", "x > 1;")
    both = World(text, every(text, ">")).found
    moved = "// moved\n\n" + text.replace("  ", "\t").replace(" > ", ">")
    assert both[0].id != both[1].id
    assert World(moved, [mutant(moved, ">", nth=1)]).found[0].id == both[1].id


def test_one_edit_counts_once_with_its_worst_status():
    for statuses, worst in [
        (["killed", "survived", "no_coverage"], "survived"),
        (["ignored", "timeout", "killed"], "timeout"),
    ]:
        [found] = World("a > b", [mutant("a > b", ">", status=status) for status in statuses]).found
        assert found.mutant.status == worst


def test_mutants_come_in_source_order():
    text = "z > 1;\na > 1;"
    checkout = {file: Source(file, text) for file in ("a.ts", "b.ts")}
    wanted = [("a.ts", 0, "1"), ("a.ts", 0, "2"), ("a.ts", 0, "3"), ("a.ts", 1, "0"), ("b.ts", 0, "0")]
    mutants = [mutant(text, ">", replacement, nth, file=file) for file, nth, replacement in wanted]
    assert [found.mutant for found in identify(mutants[::-1], checkout, Scopes())] == mutants


def test_spans_that_differ_only_after_their_first_line_are_two_mutants():
    text = "a\n  && b"
    assert len(World(text, [mutant(text, "a"), mutant(text, text)]).found) == 2
