"""Finding an entry's mutant by its statement, when its line has changed or the file's history has to help."""

import msgspec
import pytest
from msgspec.structs import replace

from mutagate.core.entry import Entry, derived_token_anchor, listed_for_recheck
from mutagate.core.identity import Anchor, anchored_span
from mutagate.core.matching import Miss
from mutagate.core.token_anchor import TokenAnchor, TokenPosition, fields_hash
from mutagate.source.text import short_hash as sha
from tests.core.helpers import World, every, function, mutant, without_tokens

CALL = function("first();", "send(a > 1, 'x', b > 1);", "last();")
WRAPPED = function("first()", "send(", "  a > 1, // why", '  "x",', "  (b > 1),", ")", "last()")
ENTRY = World(CALL, every(CALL, ">")).entry(1)


def world(text, original=">", history=()):
    return World(text, every(text, original), history=history)


def found(text, entry=ENTRY, history=()):
    """The index of the mutant, or why there is none, and whether the entry is to be rechecked."""
    now = world(text, history=history)
    return now.index_for(entry), now.matcher.match(entry).needs_recheck


def test_an_entry_holds_through_formatting_and_is_not_rechecked():
    assert found(WRAPPED) == (1, False)
    assert found(WRAPPED.replace(" f(", " renamed(")) == (1, False)
    assert found(WRAPPED.replace("last()", "other()")) == (1, True)


def test_an_entry_does_not_hold_in_an_edited_statement():
    assert found(WRAPPED.replace('"x"', '"y"')) == (Miss.LINE_GONE, True)


def test_an_entry_with_no_scope_is_for_the_top_level():
    assert found("b > 1;", replace(world("a > 1;").entry(), scope=None))[0] is Miss.LINE_GONE


def test_a_line_holds_in_an_edited_statement():
    entry = world(WRAPPED).entry(1)
    assert found(WRAPPED.replace('"x"', '"y"'), entry) == (1, True)


def test_indentation_is_part_of_a_python_function():
    text = "def f():\n    if a > b:\n        c()\n    d()\n"
    entry = World(text, [mutant(text, ">", file="a.py")], "a.py").entry()
    indented = text.replace("    d", "        d")
    assert World(indented, [mutant(indented, ">", file="a.py")], "a.py").matcher.match(entry).needs_recheck


def test_a_replacement_may_be_respelt_but_its_own_spelling_comes_first():
    entry = World(CALL, [mutant(CALL, "'x'", "'XxX'")]).entry()
    respelt = mutant(WRAPPED, '"x"', '"XxX"')
    assert World(WRAPPED, [mutant(WRAPPED, '"x"', '"XXX"'), respelt]).index_for(entry) == 1
    assert World(WRAPPED, [mutant(WRAPPED, '"x"', "'XxX'"), respelt]).index_for(entry) == 1
    assert World(WRAPPED, [replace(respelt, mutator="Other")]).index_for(entry) is Miss.NOT_REPORTED
    assert World(WRAPPED, [replace(respelt, rank=0)]).index_for(entry) is Miss.NOT_REPORTED


def test_a_mutant_that_this_run_lacks_still_has_its_place():
    now = World(WRAPPED, [])
    match = now.matcher.match(ENTRY)
    assert (match.miss, match.place.line, match.needs_recheck) == (Miss.NOT_REPORTED, 5, False)
    assert match.current_tokens == ENTRY.anchor.tokens
    edited = WRAPPED.replace("first", "other")
    renewed = replace(world(edited).entry(1).anchor.tokens, fields=ENTRY.anchor.tokens.fields)
    assert World(edited, []).matcher.match(ENTRY).current_tokens == renewed


def test_the_current_tokens_of_an_entry_that_was_found_by_its_line():
    assert world(CALL).matcher.match(without_tokens(ENTRY)).current_tokens == ENTRY.anchor.tokens
    edited = WRAPPED.replace('"x"', '"y"')
    assert world(edited).matcher.match(world(WRAPPED).entry(1)).current_tokens == world(edited).entry(1).anchor.tokens
    assert world(function("other();")).matcher.match(ENTRY).current_tokens is None


@pytest.mark.parametrize("edit", [{"line": "send(c > 1);"}, {"original": "<"}])
def test_an_entry_that_was_edited_by_hand_does_not_excuse_what_it_no_longer_shows(edit):
    assert world(CALL, history=[CALL]).matcher.match(replace(ENTRY, **edit)).mutant is None


def test_a_block_whose_inside_has_changed():
    text = function("if (a) { b(); }")
    entry = World(text, [mutant(text, "{ b(); }")]).entry()
    same, other = function("if (a) {", "b()", "}"), function("if (a) {", "c()", "}")
    assert World(same, [mutant(same, "{\n  b()\n  }")]).index_for(entry) == 0
    match = World(other, [mutant(other, "{\n  c()\n  }")]).matcher.match(entry)
    assert (match.entry, match.miss, match.place.line, match.position) == (entry, Miss.SPAN_CHANGED, 1, (1, 2))
    assert match.tokens == entry.anchor.tokens


def test_one_of_several_adjacent_strings():
    text = "x = 'a' 'b' 'c'\n"
    wrapped = 'x = (\n  "a"\n  "b"\n  "c"\n)\n'
    before = World(text, [mutant(text, f"'{letter}'", file="a.py") for letter in "abc"], "a.py")
    after = World(wrapped, [mutant(wrapped, f'"{letter}"', file="a.py") for letter in "abc"], "a.py")
    assert [after.index_for(before.entry(index)) for index in range(3)] == [0, 1, 2]


def test_a_span_hash_is_of_the_tokens_unless_it_cuts_one():
    text = "x = 1.0 + 0xF"
    statements = World(text, [mutant(text, "x")]).found[0].place.scope.statements
    assert [statements.span_hash(span) for span in ((4, 9), (3, 3), (4, 6))] == [sha("1.0 +"), sha(""), sha("1.0")]
    assert World("(a)", [mutant("(a)", "(a)")]).entry().anchor.tokens.span == sha("a")
    quoted = "'a'"
    assert World(quoted, [mutant(quoted, quoted)]).entry().anchor.tokens.span == sha('"a')


def test_where_line_and_statement_disagree():
    before = function("f(", "a > 1,", ");", "g(a > 1, 2);")
    entry = world(before).entry(0)
    after = function("f(a > 1);", "g(", "a > 1,", "2);")
    assert found(after, entry) == (0, False)
    assert found(after.replace("2)", "3)"), entry)[0] is Miss.SEVERAL_LINES


def test_a_line_of_the_same_statement_is_no_disagreement():
    before = function("f(a > 1,", "a > 1", ");")
    after = function("other();", "f(", "a > 1", ", a > 1);")
    assert found(after, world(before).entry(1)) == (1, True)
    last_line = function("other();", "f(a > 1,", "a > 1);")
    assert found(last_line, world(function("f(", "a > 1,", "a > 1);")).entry(1)) == (1, True)
    assert World(after, every(after, ">")[:1]).index_for(world(before).entry(1)) is Miss.NOT_REPORTED


def test_a_statement_that_has_got_a_twin_is_ambiguous():
    doubled = function("send(", "a > 1, 'x', b > 1);", "send(", "a > 1, 'x', b > 1);")
    assert found(doubled)[0] is Miss.SEVERAL_LINES


def test_a_mutant_beyond_the_last_word_of_a_statement():
    text = function("f(() => {", "a();", "b();", "}, []);", "c();")
    before = World(text, [mutant(text, "[]")])
    assert before.index_for(before.entry()) == 0
    assert World(text, []).matcher.match(before.entry()).place.line == 3


def test_no_token_anchor_without_a_grammar_or_a_true_span():
    assert World("a > b", [mutant("a > b", ">", file="a.php")], "a.php").entry().anchor.tokens is None
    assert World(CALL, [mutant(CALL, ">", rank=0)]).entry().anchor.tokens is None


def test_the_keys_of_a_token_anchor():
    keys = {"statement": "a", "at": 0, "span": "b", "body": "c", "fields": "d"}
    assert msgspec.to_builtins(msgspec.convert(keys, TokenAnchor)) == keys
    assert TokenAnchor(**keys).marks == (None, None, None, False)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(keys | {"abov": "e"}, TokenAnchor)
    assert fields_hash("a b", None) == sha("ab\n")


def test_a_renamed_function_with_a_clone_is_not_guessed():
    copy = WRAPPED.replace(" f(", " g(")
    assert found(copy, world(CALL + copy).entry(1))[0] is Miss.SCOPE_GONE
    assert found(copy + copy.replace(" g(", " h("))[0] is Miss.SCOPE_GONE
    assert found(CALL.replace(" f(", " g("), without_tokens(ENTRY)) == (1, False)


EDITED = CALL.replace("last", "other")


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([], (Miss.LINE_GONE, True)),
        ([WRAPPED, "", EDITED, CALL], (1, False)),
        ([WRAPPED, EDITED, CALL.replace("last", "third")], (1, True)),
        ([function("send(a > 1, 'x', b > 1);", "send(a > 1, 'x', b > 1);")], (Miss.LINE_GONE, True)),
    ],
)
def test_an_entry_of_the_first_release_is_followed_through_the_history(history, expected):
    assert found(WRAPPED, without_tokens(ENTRY), history) == expected


def test_the_newest_version_with_its_line_counts_if_none_was_approved():
    one, other = function("f(", "a > 1,", "2);"), function("g(", "a > 1,", "2);")
    entry = without_tokens(world(function("h(", "a > 1,", "2);")).entry())
    assert found(function("f(a > 1, 2);", "g(a > 1, 2);"), entry, [other, one]) == (1, True)
    assert world(function("g(a > 1, 2);"), history=[other]).matcher.match(entry).tokens.body == "unknown"


def test_the_history_clears_the_recheck_that_formatting_would_bring():
    requoted = CALL.replace("first();", "first()")
    assert found(requoted, without_tokens(ENTRY), [CALL]) == (1, False)
    assert found(WRAPPED, replace(without_tokens(ENTRY), kind="debt"), [CALL])[0] == 1
    top_level = without_tokens(world("a > 1;").entry())
    assert found("(a > 1)", top_level, ["a > 1;"]) == (0, False)


class Unread:
    def __iter__(self):
        pytest.fail("the history was read")


def test_the_history_is_not_read_without_need():
    twins = function("a > 1;", "a > 1;")
    assert found(CALL, without_tokens(ENTRY), Unread()) == (1, False)
    assert found(EDITED, replace(without_tokens(ENTRY), kind="debt"), Unread())[0] == 1
    assert found(EDITED, ENTRY, Unread()) == (1, True)
    assert found(twins, world(twins).entry(1), Unread()) == (1, False)
    assert found(function("other();"), ENTRY, Unread())[0] is Miss.LINE_GONE


TYPED = Entry(file="a.ts", line="send(a > 1, 'x', b > 1);", mutator="M", replacement="x", reason="why")


@pytest.mark.parametrize(
    ("text", "original", "history", "expected"),
    [
        (WRAPPED, "'x'", [WRAPPED, CALL], 2),
        (WRAPPED, "first", [CALL], Miss.NOT_REPORTED),
        (WRAPPED, "last", [CALL], Miss.NOT_REPORTED),
        (WRAPPED, None, [CALL], Miss.SEVERAL_MUTANTS),
        (WRAPPED, "'x'", [], Miss.LINE_GONE),
        (WRAPPED, "'x'", [CALL + CALL.replace(" f(", " g("), CALL], Miss.LINE_GONE),
        (WRAPPED, "'x'", [CALL.replace(" f(", " g(")], Miss.LINE_GONE),
        (WRAPPED.replace("b >", "c >"), "'x'", [CALL], Miss.LINE_GONE),
    ],
)
def test_a_typed_entry_is_followed_through_the_history(text, original, history, expected):
    mutants = [mutant(text, word) for word in ("first", '"x"', ">", "last")]
    index = World(text, mutants, history=history).index_for(replace(TYPED, original=original))
    assert index == expected


def test_a_typed_entry_needs_all_statements_of_its_line():
    before = function("a > 1; b();")
    entry = replace(TYPED, line="a > 1; b();")
    assert found(function("a > 1;", "b();"), entry, [before]) == (0, False)
    assert found(function("a > 1;", "c();"), entry, [before])[0] is Miss.LINE_GONE
    scope, line = World(function("a", "> 1;", "b();"), [], history=[before]).matcher.match(entry).place
    assert (scope.name, line) == ("f", 1)


@pytest.mark.parametrize("original", ["b > 1", "", "{\n  d();\n  }", "c)"])
def test_the_span_of_an_anchor_is_found_in_the_source(original):
    text = function("if (a && b > 1 && c) {", "d();", "}") + "last"
    start = text.rindex(original) if original else text.index("b >")
    now = World(text, [replace(mutant(text, "a"), start=start, end=start + len(original))])
    entry, place = now.entry(), now.found[0].place
    assert anchored_span(place, entry.anchor, entry.original) == now.found[0].span
    assert anchored_span(place, entry.anchor, "other") is None
    assert anchored_span(place, replace(entry.anchor, at=999), entry.original) is None
    assert anchored_span(place, replace(entry.anchor, at=-1, span=None), "{") is None
    assert derived_token_anchor(entry, place) == entry.anchor.tokens
    for lacking in ({"original": None}, {"original": "other"}, {"anchor": None}):
        assert derived_token_anchor(replace(entry, **lacking), place) is None


def test_a_span_may_end_with_its_scope():
    text = "function f(a);\nfunction f() {\n  a();\n}"
    now = World(text, [mutant(text, "{\n  a();\n}")])
    assert anchored_span(now.found[0].place, now.entry().anchor, "{") == now.found[0].span


def test_the_lines_of_a_statement_and_the_offset_of_a_token():
    text = "a;\nreturn_\n(b,\nc\n);\nd;"
    statements = World(text, [mutant(text, "a")]).found[0].place.scope.statements
    assert statements.lines(1) == range(1, 5)
    assert [text[statements.offset(TokenPosition(1, at))] for at in (0, 5, 6)] == ["r", ")", ")"]
    reaches = [statements.reaches_beyond(TokenPosition(1, 0), (3, end)) for end in (len(text) - 2, len(text))]
    assert reaches == [False, True]


@pytest.mark.parametrize(("above", "below"), [("b();", "other();"), ("other();", "c();")])
def test_an_entry_of_the_first_release_knows_its_twin_by_either_neighbour(above, below):
    entry = without_tokens(world(function("b();", "a > 1;", "c();", "a > 1;")).entry())
    assert found(function(above, "a > 1;", below, "a > 1;"), entry)[0] == 0


def test_a_match_by_line_alone():
    block = function("if (a) {", "b();", "}")
    entry = without_tokens(World(block, [mutant(block, "{\n  b();\n  }")]).entry())
    other = block.replace("b()", "c()")
    changed = World(other, [mutant(other, "{\n  c();\n  }")]).matcher.match(entry)
    assert (changed.miss, changed.place.line, changed.tokens, changed.position) == (Miss.SPAN_CHANGED, 1, None, None)
    assert World(block, []).matcher.match(entry).place.line == 1
    assert found(function("a > 1;", name="g"), entry)[0] is Miss.SCOPE_GONE
    assert Anchor(at=0, body="b").tokens is None


def test_a_line_that_holds_in_a_reindented_python_function_is_rechecked():
    before = "def f():\n    if c:\n        g(\n        a > 1,\n        2)\n    d()\n"
    after = before.replace("    d()", "        d()")
    entry = World(before, [mutant(before, ">", file="a.py")], "a.py").entry()
    unknown_statement = replace(entry, anchor=replace(entry.anchor, tokens=replace(entry.anchor.tokens, statement="x")))
    match = World(after, [mutant(after, ">", file="a.py")], "a.py").matcher.match(unknown_statement)
    assert (match.miss, match.needs_recheck) == (None, True)


@pytest.mark.parametrize(("mutants", "miss"), [(every(CALL, ">"), None), ([], Miss.NOT_REPORTED)])
def test_a_function_that_is_as_approved_is_not_read_token_by_token(mutants, miss):
    now = World(CALL, mutants)
    match = now.matcher.match(ENTRY)
    assert (match.miss, match.needs_recheck, "token_index" in vars(now.source)) == (miss, False, False)
    assert match.current_tokens == ENTRY.anchor.tokens


def test_a_recheck_that_only_the_token_anchor_knows_of_stays():
    pending = listed_for_recheck(ENTRY, without_tokens(ENTRY))
    assert found(CALL, pending) == (1, True)


def test_spacing_in_a_string_of_several_lines_calls_for_a_recheck():
    text = function("send(a > 1);", "return `one", "two`;")
    assert found(text.replace("  two", "two"), world(text).entry()) == (0, True)


def test_a_replacement_that_is_printed_differently_is_found_in_an_unchanged_function():
    entry = World(CALL, [mutant(CALL, ">", "'y'")]).entry()
    assert World(CALL, [mutant(CALL, ">", '"y"')]).index_for(entry) == 0
