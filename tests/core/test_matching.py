import random

import pytest
from msgspec import structs
from msgspec.structs import replace

from mutagate.core.entry import Entry
from mutagate.core.matching import Miss
from mutagate.core.mutant import FormerEdit
from tests.core.helpers import World, every, function, mutant

T = "x > 1;"


def world(text):
    return World(text, every(text, ">"))


def after(before, index, later):
    """What an entry for the index-th `>` of one text is for in another."""
    return world(later).index_for(world(before).entry(index))


@pytest.mark.parametrize(
    ("before", "index", "later", "expected"),
    [
        pytest.param(["a", T, "b"], 0, ["c", "d", T, "e"], 0, id="alone, moved"),
        pytest.param(["a", T, "b", T, "c"], 0, ["a", T, "b", T, "c"], 0, id="first of two"),
        pytest.param(["a", T, "b", T, "c"], 1, ["a", T, "b", T, "c"], 1, id="second of two"),
        pytest.param(["a", T, "b", T, "c"], 0, ["b", T, "c", "a", T, "b"], 1, id="the twins change places"),
        pytest.param(
            ["a", T, "b", T, "c"], 0, ["a", "b", T, "c"], Miss.SEVERAL_LINES, id="the approved one is deleted"
        ),
        pytest.param(["a", T, T, "b"], 0, ["a", T, "b"], Miss.SEVERAL_LINES, id="one of two adjacent is deleted"),
        pytest.param(["a", T, "b", T, "c"], 1, ["a", "b", T, "c"], 0, id="the other one is deleted"),
        pytest.param(["a", T, "b", T, "c"], 0, ["z", T, "a", T, "b", T, "c"], 1, id="a third is pasted above"),
        pytest.param(["a", T, "b"], 0, ["z", T, "a", T, "b"], 1, id="a twin is pasted"),
        pytest.param(["a", T, "b"], 0, ["z", T, "a", T, "y"], 1, id="a twin is pasted, and the line below changes"),
        pytest.param(["a", T, "b"], 0, ["a", T, "y", "a", T, "b"], 1, id="only both neighbours tell"),
        pytest.param(["a", T, "b"], 0, ["a", T, "b", "a", T, "b"], Miss.SEVERAL_LINES, id="pasted with its neighbours"),
        pytest.param(["a", T, "b", T, "c"], 0, ["b", T, "c", "a", T, "y"], 1, id="the line above, with as many twins"),
        pytest.param(["a", T, "b", "a", T, "b"], 1, ["a", T, "b", "a", T, "b"], 1, id="alike, by rank"),
        pytest.param(["a", T, "b", "a", T, "b"], 1, ["a", T, "b", "z", T, "b"], 1, id="alike, kept the line below"),
        pytest.param(["a", T, "b", "a", T, "b"], 1, ["a", T, "b", "a", T, "z"], 1, id="alike, kept the line above"),
        pytest.param(
            ["a", T, "b", "a", T, "b"], 1, ["a", T, "b", "y", T, "z"], Miss.SEVERAL_LINES, id="alike, kept neither"
        ),
        pytest.param(["a", T, "b", "a", T, "b"], 0, ["a", T, "b"], Miss.SEVERAL_LINES, id="alike, one is deleted"),
        pytest.param(["a", T, "b"], 0, ["a", "y > 1;", "b"], Miss.LINE_GONE, id="the line is edited"),
    ],
)
def test_twins(before, index, later, expected):
    assert after(function(*before), index, function(*later)) == expected


def test_a_report_that_holds_only_the_other_twin_gives_the_entry_nothing():
    text = function("a", T, "b", T, "c")
    assert World(text, [mutant(text, ">", nth=1)]).index_for(world(text).entry(0)) is Miss.NOT_REPORTED


def test_a_renamed_function_is_found_by_its_body():
    assert after(function(T), 0, function("y > 2;", name="h") + function("// new", T, name="g")) == 1
    assert after(function(T), 0, function(T, "more();", name="g")) is Miss.SCOPE_GONE
    assert after(function(T), 0, function(T, name="g") + function(T, name="h")) is Miss.SCOPE_GONE


def test_an_entry_never_passes_to_a_clone_of_its_function():
    assert after(function(T) + function(T, name="g"), 0, function(T, name="g")) is Miss.SCOPE_GONE


def test_an_entry_outside_any_function():
    assert after(T, 0, f"a();\n{T}") == 0


def test_the_parts_of_a_condition_are_told_apart():
    text = "if (a && a) go();"
    parts = [
        mutant(text, "a", "true"),
        mutant(text, "a && a", "true"),
        mutant(text, "a", "true", 1),
        mutant(text, "a", "false"),
    ]
    whole = World(text, parts)
    assert [whole.index_for(whole.entry(index)) for index in range(4)] == [0, 1, 2, 3]
    first = World(text, parts[:1]).entry()
    assert World(text, parts[2:]).index_for(first) is Miss.NOT_REPORTED
    assert World(text, parts[1:]).index_for(first) is Miss.NOT_REPORTED


def test_another_mutator_is_another_mutant():
    assert World(T, [mutant(T, ">", mutator="Other")]).index_for(world(T).entry()) is Miss.NOT_REPORTED


def test_a_span_of_several_lines_must_be_unchanged():
    def block(inner):
        return World(text := f"if (a) {{\n  {inner}\n}}", [mutant(text, text[7:], "{}")])

    assert block("b( );\n// why").index_for(block("b();").entry()) == 0
    assert block("c();").index_for(block("b();").entry()) is Miss.SPAN_CHANGED


def test_a_match_says_where_its_line_is():
    text = function("a", T)
    full, empty = world(text), World(text, [])
    for entry in (full.entry(), typed()):
        assert full.matcher.match(entry).place == full.found[0].place
        place = empty.matcher.match(entry).place
        assert (place.scope.name, place.line) == ("f", 2)


def test_an_entry_that_misses_on_its_line_still_says_where_that_is():
    block = "if (a) {\n  b();\n}"
    entry = World(block, [mutant(block, block[7:], "{}")]).entry()
    changed = block.replace("b()", "c()")
    assert World(changed, [mutant(changed, changed[7:], "{}")]).matcher.match(entry).place.line == 0
    assert world("\na > b > c;").matcher.match(typed(line="a > b > c;")).place.line == 1


def test_a_missing_file():
    assert world(T).index_for(replace(world(T).entry(), file="b.ts")) is Miss.FILE_GONE


def typed(**fields):
    return Entry(**{"file": "a.ts", "line": "x>1 ;", "mutator": "m", "replacement": " x", "reason": "why"} | fields)


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        (function("y > 2;", T), {}, 1),
        (function(T, T), {}, Miss.SEVERAL_LINES),
        (function(T) + function(T, name="g"), {}, Miss.SEVERAL_LINES),
        (function(T) + function(T, name="g"), {"scope": "g"}, 1),
        (function(T), {"scope": "g"}, Miss.SCOPE_GONE),
        (function("y > 2;"), {}, Miss.LINE_GONE),
        (function(T), {"replacement": "y"}, Miss.NOT_REPORTED),
        (function(T), {"original": "<"}, Miss.NOT_REPORTED),
        (function(T), {"original": " > "}, 0),
        (function("a > b > c;"), {"line": "a > b > c;"}, Miss.SEVERAL_MUTANTS),
    ],
)
def test_an_entry_typed_by_hand(text, fields, expected):
    assert world(text).index_for(typed(**fields)) == expected


def test_a_typed_entry_on_a_line_that_two_scopes_share():
    text = "function f() { a(); } function g() { x > 1; } function h() { b(); }"
    shared = world(text)
    assert shared.matcher.match(typed(line=text)).place.scope.name == "g"
    assert World(text, []).matcher.match(typed(line=text)).place.scope.name == "h"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(200))
def test_unrelated_edits_lose_and_misplace_no_entry(seed):
    rng = random.Random(seed)
    functions = [
        [f"f{n}", [rng.choice([T, T, "y > 2;", "a();", "b();"]) for _ in range(rng.randint(1, 8))]] for n in range(4)
    ]

    def text():
        return "".join(function(*lines, name=name) for name, lines in functions)

    def labels():
        return [(id(lines), n) for _, lines in functions for n in range(sum(">" in line for line in lines))]

    before = world(text())
    entries = dict(zip(labels(), map(before.entry, range(len(before.found))), strict=True))
    for step in range(12):
        lines = rng.choice(functions)[1]
        at, edit = rng.randrange(len(lines)), rng.randrange(5)
        code = [line for line in lines if line.strip() and "//" not in line]
        if edit == 0:
            lines.insert(at, rng.choice(["", "// note", "   "]))
        elif edit == 1:
            lines[at] = "\t" + lines[at].replace(" ", rng.choice(["", "  "]))
        elif edit == 2:
            functions.insert(rng.randrange(len(functions)), [f"new{step}", [T, f"c{step}();"]])
        elif edit == 3:
            rng.shuffle(functions)
        elif ">" not in code[0]:  # new code, and not between a twin and its neighbours
            lines.insert(0, f"first{step}();")
    later, now = world(text()), labels()
    assert {label: now[later.index_for(entry)] for label, entry in entries.items()} == {
        label: label for label in entries
    }


def test_an_entry_for_a_mutants_former_span_still_matches():
    text = function('first = f"a";', 'second = f"a";')
    old_world = World(text, every(text, 'a"'))
    mutants = []
    for old in every(text, 'a"'):
        former = FormerEdit(old.start, old.end, old.mutator, old.replacement)
        mutants.append(structs.replace(old, start=old.start - 2, former=former))
    new_world = World(text, mutants)
    match = new_world.matcher.match(old_world.entry(1))
    assert (match.mutant.id, match.mutant.mutant) == (new_world.found[1].id, mutants[1])
    assert new_world.index_for(new_world.entry(1)) == 1


def test_a_former_span_may_start_on_another_line():
    text = function('greeting = f"""', 'hello""";')
    old = mutant(text, 'hello"""')
    new = mutant(text, 'f"""\n  hello"""', former=FormerEdit(old.start, old.end, old.mutator, old.replacement))
    assert World(text, [new]).matcher.match(World(text, [old]).entry()).mutant.mutant == new
