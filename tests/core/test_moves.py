"""Where an entry's mutant has gone, and which entries may be removed."""

import pytest
from msgspec.structs import replace

from mutagate.core.assessment import Assessment, MutantIndex
from mutagate.core.moves import _ratio, _similarity
from mutagate.core.rules import JudgeRules
from mutagate.core.scoring import best_scoring
from tests.core.helpers import Files, World, every, function, mutant, without_tokens

TEXT = function("first();", "if (count > limit) stop();", "last();")
ENTRY = World(TEXT, [mutant(TEXT, ">")]).entry()


def assess(texts, entries=(ENTRY,), renames=(), mutants=None, **fields):
    """Unless `mutants` are given, each `>` is one."""
    if isinstance(texts, str):
        texts = {"a.ts": texts}
    if mutants is None:
        mutants = [found for name, text in texts.items() for found in every(text, ">", file=name, **fields)]
    files = Files(texts, dict(renames))
    return Assessment(MutantIndex(mutants, files, files), list(entries), JudgeRules("2026-06-15"))


def move_of(assessment, entry=ENTRY):
    """The cause, the file, the scope, the line from 1, whether it is exact, and whether it has a mutant."""
    move = assessment.moves.get(entry)
    if move is None:
        return None
    assert move.mutant is None or move.mutant.place == move.place
    scope = move.place.scope
    return move.cause, scope.source.file, scope.name, move.place.line + 1, move.exact, move.mutant is not None


EDITED = TEXT.replace("stop()", "stop(now)")
GROWN = TEXT.replace("last();", "last();\n  more();")
OTHER = function("other();", name="g")
RENAMED = {"a.ts": "b.ts"}


def in_class(name, method="f"):
    return f"class {name} {{\n{TEXT.replace('function f', method)}}}\n"


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        (TEXT, {}, None),
        (TEXT, {"mutants": []}, None),
        ({"b.ts": TEXT}, {"renames": RENAMED}, ("file renamed", "b.ts", "f", 3, True, True)),
        ({"b.ts": GROWN}, {"renames": RENAMED}, ("file renamed", "b.ts", "f", 3, False, True)),
        ({"b.ts": TEXT}, {"renames": RENAMED, "mutants": []}, ("file renamed", "b.ts", "f", 3, True, False)),
        ({"b.ts": TEXT}, {"renames": RENAMED, "status": "killed"}, None),
        ({"b.ts": EDITED}, {"renames": RENAMED}, ("line edited", "b.ts", "f", 3, False, True)),
        ({"b.ts": TEXT}, {}, ("function moved", "b.ts", "f", 3, True, True)),
        ({"a.ts": OTHER, "b.ts": TEXT.replace(" f(", " h(")}, {}, ("function moved", "b.ts", "h", 3, True, True)),
        ({"b.ts": in_class("A") + in_class("B", "h")}, {}, ("function moved", "b.ts", "A.f", 4, True, True)),
        ({"b.ts": in_class("A") + in_class("B")}, {}, None),
        ({"a.ts": OTHER, "b.ts": GROWN}, {}, ("line moved", "b.ts", "f", 3, False, True)),
        ({"a.ts": function("other();"), "b.ts": TEXT}, {}, ("line moved", "b.ts", "f", 3, False, True)),
        (EDITED, {}, ("line edited", "a.ts", "f", 3, False, True)),
        (function("if (count > limit) stop(now);"), {}, ("line edited", "a.ts", "f", 2, False, True)),
        (function("first();", "a > b;", "last();"), {}, ("line edited", "a.ts", "f", 3, False, True)),
        (function("a > b;"), {}, None),
        (function("other();") + EDITED.replace(" f(", " h("), {}, None),
        (function("if (count > limit) stop(1);", "if (count > limit) stop(2);"), {}, None),
        (
            function("if (count > limit) stop(1);", "if (count > limit) stop(1, 2, 3);"),
            {},
            ("line edited", "a.ts", "f", 2, False, True),
        ),
        (
            function("if (count > limit) stop(1);", "first();", "if (count > max) go();", "last();"),
            {},
            ("line edited", "a.ts", "f", 4, False, True),
        ),
        (function("if (count > limit) stop();", "if (count > limit) stop();"), {}, None),
        (TEXT, {"mutator": "New"}, ("mutator renamed", "a.ts", "f", 3, True, True)),
        (GROWN, {"mutator": "New"}, ("mutator renamed", "a.ts", "f", 3, False, True)),
        (TEXT, {"mutator": "New", "status": "killed"}, None),
        (TEXT, {"mutator": "New", "replacement": "y"}, None),
        (TEXT, {"mutants": [mutant(TEXT, ">", mutator="A"), mutant(TEXT, ">", mutator="B")]}, None),
    ],
)
def test_the_proposed_move(texts, options, expected):
    assert move_of(assess(texts, **options)) == expected


def test_an_entry_without_an_anchor_or_a_scope_never_moves_exactly():
    entry = replace(ENTRY, anchor=None, scope=None, original=None)
    assert move_of(assess({"b.ts": TEXT}, [entry]), entry) == ("line moved", "b.ts", "f", 3, False, True)
    assert move_of(assess(EDITED, [entry]), entry) == ("line edited", "a.ts", "f", 3, False, True)
    assert move_of(assess(TEXT, [entry], mutator="New"), entry) == ("mutator renamed", "a.ts", "f", 3, False, True)


def test_a_clone_moves_only_to_a_function_of_its_name():
    text = f"class Outer {{\n{in_class('A')}}}\n".replace("class Outer", "namespace Outer")
    entry = replace(ENTRY, scope="One.Two.f", anchor=replace(ENTRY.anchor, clone=True))
    assert move_of(assess({"b.ts": text}, [entry]), entry)[0] == "function moved"
    assert move_of(assess({"b.ts": in_class("A", "h")}, [entry]), entry)[0] == "line moved"


def test_a_renamed_mutator_is_found_at_its_own_place_on_the_line():
    text = function("a > b && c > d;")
    entry = World(text, every(text, ">")).entry(1)
    assessment = assess(text, [entry], mutator="New")
    assert assessment.moves[entry].mutant is assessment.survivors[1]


@pytest.mark.parametrize(("original", "replacement"), [("limit", "x"), (">", "y")])
def test_among_the_mutants_of_an_edited_line_the_same_edit_wins(original, replacement):
    assessment = assess(EDITED, mutants=[mutant(EDITED, ">"), mutant(EDITED, original, replacement)])
    assert assessment.moves[ENTRY].mutant.mutant == mutant(EDITED, ">")


def test_a_mutant_that_two_entries_claim_goes_only_to_an_exact_claim():
    inexact = replace(ENTRY, anchor=None)
    assert list(assess({"b.ts": TEXT}, [inexact, ENTRY]).moves) == [ENTRY]
    assert assess({"b.ts": TEXT}, [ENTRY, replace(ENTRY, reason="again")]).moves == {}
    assert assess({"b.ts": TEXT}, [inexact, replace(inexact, reason="again")]).moves == {}


TIED = function("if (count > limit) stop(1);", "if (count > limit) stop(2);")


@pytest.mark.parametrize(
    ("texts", "options", "is_removable"),
    [  # for a result that is current and full, current and partial, and out of date
        (TEXT, {}, [False, False, False]),
        (TEXT, {"status": "killed"}, [True, True, False]),
        (EDITED, {}, [False, False, False]),
        (TIED, {}, [False, False, False]),
        ({"b.ts": GROWN, "c.ts": GROWN}, {}, [False, False, False]),
        ({"b.ts": GROWN}, {"mutants": []}, [True, False, False]),
        (function("other();"), {}, [True, False, False]),
        (OTHER, {}, [True, True, True]),
        ({"b.ts": OTHER}, {}, [True, True, True]),
    ],
)
def test_an_entry_is_removable_only_if_no_review_is_lost(texts, options, is_removable):
    assessment = assess(texts, **options)
    kinds = [(True, True), (True, False), (False, True)]
    removable = [assessment.removable(is_current=current, is_full=full) for current, full in kinds]
    assert removable == [[ENTRY] * expected for expected in is_removable]


def test_an_entry_that_stays_does_not_hide_the_next():
    gone = replace(ENTRY, line="gone();", mutator="Other")
    assert assess(TEXT, [ENTRY, gone]).removable(is_current=True, is_full=True) == [gone]


def test_mutants_and_entries_can_be_looked_up_by_each_other():
    gone = replace(ENTRY, line="gone();")
    assessment = assess(TEXT + function("a > b;", name="g"), [gone, ENTRY])
    excused, survivor = assessment.index.mutants
    assert (assessment.entries_for(excused), assessment.entries_for(survivor)) == ([ENTRY], [])
    assert (assessment.survivors, assessment.index.by_id[survivor.id]) == ([survivor], survivor)


def test_the_candidates_for_an_ambiguous_entry_are_in_its_file_and_scope():
    twice = function(*["if (count > limit) stop();"] * 2)
    assessment = assess({"a.ts": twice + twice.replace(" f(", " g("), "b.ts": twice})
    assert assessment.candidates_for(ENTRY) == assessment.survivors[:2]
    assert assessment.candidates_for(replace(ENTRY, scope=None)) == assessment.survivors[:4]


def test_the_search_among_many_survivors_is_bounded():
    many = [f"n{number} > 0;" for number in range(200)]
    assert len(assess(function(*["if (count > limit) stop();"] * 201)).candidates_for(ENTRY)) == 200
    assert move_of(assess(function(*many[1:], "if (count > limit) stop(now);"))) is not None
    assert move_of(assess(function(*many, "if (count > limit) stop(now);"))) is None


def test_an_expired_entry_excuses_nothing():
    assert len(assess(TEXT, [replace(ENTRY, expires="2026-01-01")]).survivors) == 1


def test_a_changed_span_is_an_edited_line():
    old, new = function("a(1,", "2);"), function("a(1,", "3);")
    entry = World(old, [mutant(old, "a(1,\n  2)")]).entry()
    assert move_of(assess(new, [entry], mutants=[mutant(new, "a(1,\n  3)")]), entry)[0] == "line edited"


def test_an_ambiguous_entry_does_not_move():
    twice = function(*["if (count > limit) stop();"] * 2)
    assert move_of(assess(twice, mutants=[mutant(twice, ">")])) is None


def test_top_level_code_that_is_a_clone_moves_to_top_level_code():
    entry = World("a > b;", [mutant("a > b;", ">")]).entry()
    entry = replace(entry, anchor=replace(entry.anchor, clone=True))
    assert move_of(assess({"b.ts": "a > b;"}, [entry]), entry)[0] == "function moved"


def test_an_entry_without_a_scope_is_looked_for_in_all():
    entry = replace(ENTRY, anchor=None, scope=None)
    assert move_of(assess(EDITED + OTHER + "const last = 1;", [entry]), entry)[:3] == ("line edited", "a.ts", "f")


def test_similarity_is_that_of_the_line_the_replacement_and_the_original():
    [candidate] = World("aXXd", [mutant("aXXd", "XX")]).found
    entry = replace(ENTRY, line="abcd", original=None, anchor=None)
    assert _similarity(entry, candidate) == 0.5 + 1 + 0


def test_long_texts_are_compared_by_their_first_300_characters():
    assert _ratio(f"{'a' * 300}b", f"{'a' * 300}c") == 1
    assert _ratio(f"b{'a' * 299}", f"c{'a' * 299}") == 299 / 300


def test_a_tie_is_kept_and_a_score_of_0_is_ruled_out():
    scores = {"a": 0, "b": 0.5, "c": 0.2, "d": 0.5}
    assert (best_scoring(scores, scores.get), best_scoring("a", scores.get)) == (["b", "d"], [])


def test_of_two_like_mutants_on_a_line_the_one_in_the_same_column_is_proposed():
    text = function("f(a > b, a > b);")
    entries = [World(text, every(text, ">")).entry(index) for index in range(2)]
    assessment = assess({"b.ts": function("other();", "f(a > b, a > b);", name="g")}, entries)
    assert [assessment.moves[entry].mutant for entry in entries] == assessment.index.mutants


def test_of_two_twins_in_another_function_the_one_of_the_same_rank_is_proposed():
    text = function("a > b;", "a > b;")
    entry = World(text, every(text, ">")).entry(1)
    moved = function("c();", "a > b;", "d();", "a > b;", "e();", name="g")
    assert move_of(assess(moved, [entry]), entry)[:4] == ("line edited", "a.ts", "g", 5)


def test_an_entry_is_kept_while_any_like_survivor_is_in_its_function():
    rewritten = function("while (queue.size > 0) drain(queue, everything);")
    assert assess(rewritten).removable(is_current=True, is_full=True) == []
    assert assess(rewritten, mutator="Other").removable(is_current=True, is_full=True) == [ENTRY]


def test_without_a_run_an_entry_is_kept_while_its_statement_is_anywhere():
    moved = {"b.ts": function("if (count > limit)", "stop();", name="g")}
    assert assess(moved, mutants=[]).removable(is_current=False, is_full=False) == []
    released = without_tokens(ENTRY)
    assert assess(moved, [released], mutants=[]).removable(is_current=False, is_full=False) == [released]


def test_a_move_that_no_run_has_seen_brings_its_token_anchor():
    assert assess({"b.ts": TEXT}, renames=RENAMED, mutants=[]).moves[ENTRY].tokens == ENTRY.anchor.tokens


@pytest.mark.parametrize(("name", "marks"), [("f", 5), ("g", 4)])
def test_each_mark_that_fits_adds_a_little_to_the_similarity(name, marks):
    text = TEXT.replace(" f(", f" {name}(")
    [survivor] = World(text, [mutant(text, ">")]).found
    assert _similarity(ENTRY, survivor) == 3 + marks / 4
    top_level = World("a > b;", [mutant("a > b;", ">")])
    assert _similarity(top_level.entry(), top_level.found[0]) == 4.25


def test_without_a_run_a_typed_entry_is_kept_while_its_line_is_anywhere():
    typed = replace(ENTRY, anchor=None)
    moved = assess({"b.ts": TEXT}, [typed], mutants=[])
    assert moved.removable(is_current=False, is_full=False) == []


def test_a_proposal_for_an_edited_line_has_no_token_anchor():
    assert assess(EDITED.replace("limit", "bound")).moves[ENTRY].tokens is None
