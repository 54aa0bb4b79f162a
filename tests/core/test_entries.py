"""Making entries, bringing them up to date, and the policy that they must meet."""

import contextlib

import msgspec
import pytest
from msgspec.structs import replace

from mutagate.core.entry import Entry, listed_for_recheck, placed_at, pointed_at
from mutagate.core.policy import entry_problem, reason_problem
from mutagate.core.rules import IgnoreRule, JudgeRules, Limits, Policy, Verify
from mutagate.core.scope_names import scopes_named
from tests.core.helpers import World, every, function, mutant, without_tokens

TEXT = function("first();", "if (a > b) stop();")
ENTRY = World(TEXT, [mutant(TEXT, "a > b", "a >= b")]).entry()


def test_entries_sort_by_their_place():
    text = function("a > b;", "a > b;")
    second = World(text, every(text, ">")).entry(1)
    assert second.sort_key() == ("a.ts", "f", "a > b;", "2 of 2", 1, "M", "x")
    assert ENTRY.sort_key()[3:5] == ("", 3)
    assert replace(second, anchor=None, scope=None).sort_key() == ("a.ts", "", "a > b;", "", 0, "M", "x")


def test_an_entry_needs_only_five_fields_and_takes_no_others():
    fields = {"file": "a", "line": "b", "mutator": "c", "replacement": "d", "reason": "e"}
    entry = msgspec.convert(fields, Entry)
    assert {key: value for key, value in msgspec.to_builtins(entry).items() if value is not None} == fields | {
        "kind": "equivalent"
    }
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(fields | {"resaon": "e"}, Entry)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"at": 1, "body": "b", "abov": "a"}, type(ENTRY.anchor))


def test_pointing_an_entry_at_a_mutant_keeps_the_approval_and_the_spacing():
    approval = {
        "kind": "debt",
        "reason": "r",
        "approved_by": "me",
        "approved_on": "2026-01-01",
        "expires": "2027-01-01",
        "reviewed": True,
    }
    typed = replace(ENTRY, line="if(a>b)stop();", original="a>b", replacement="a>=b", **approval)
    [same] = World(TEXT, [mutant(TEXT, "a > b", "a >= b")]).found
    assert pointed_at(typed, same, "b.ts") == replace(typed, file="b.ts")
    text = function("if (c > d) stop();", name="g")
    other = World(text, [mutant(text, "c > d", "c >= d")])
    assert pointed_at(replace(typed, original=None), other.found[0], "a.ts") == replace(other.entry(), **approval)


def test_placing_an_entry_renews_its_anchor_from_the_source():
    text = function("other();", "if (a > b) stop();", name="g")
    world = World(text, [mutant(text, "a > b", "a >= b")])
    now = world.entry()
    entry = replace(ENTRY, anchor=replace(ENTRY.anchor, span="several"))
    placed = placed_at(entry, world.found[0].place, now.anchor.tokens, "b.ts")
    assert placed == replace(now, file="b.ts", anchor=replace(now.anchor, span="several"))


def test_placing_an_entry_on_a_reformatted_line_renews_only_its_tokens():
    text = function("first();", "if (a > b)", "stop();")
    world = World(text, [mutant(text, "a > b", "a >= b")])
    tokens = replace(ENTRY.anchor.tokens, above="new")
    assert placed_at(ENTRY, world.found[0].place, tokens, "a.ts").anchor == replace(ENTRY.anchor, tokens=tokens)


def test_an_entry_that_is_listed_for_recheck_keeps_the_bodies_that_were_approved():
    text = function("other();", "if (a > b) stop();")
    now = World(text + text.replace(" f(", " g("), [mutant(text, "a > b", "a >= b")]).entry()

    def bodies(entry, approved):
        anchor = listed_for_recheck(entry, approved).anchor
        assert (anchor.at, anchor.above) == (entry.anchor.at, entry.anchor.above)
        return anchor.body, anchor.clone, anchor.tokens and (anchor.tokens.body, anchor.tokens.clone)

    assert bodies(now, ENTRY) == (ENTRY.anchor.body, False, (ENTRY.anchor.tokens.body, False))
    assert bodies(ENTRY, now) == (now.anchor.body, True, (now.anchor.tokens.body, True))
    assert bodies(now, without_tokens(ENTRY)) == (ENTRY.anchor.body, False, ("unknown", True))
    assert bodies(now, replace(ENTRY, anchor=None)) == ("unknown", False, ("unknown", True))
    assert bodies(without_tokens(now), ENTRY) == (ENTRY.anchor.body, False, None)


@pytest.mark.parametrize(
    "reason",
    [
        "",
        " ... ",
        "TODO: later\non",
        "n/a",
        "Your reason here.",
        "Your reason",
        "text",
        "<a reason>",
        "Equivalent",
        "<why>",
        " <why> ",
        "12",
    ],
)
def test_a_placeholder_is_no_reason(reason):
    assert (
        reason_problem(reason)
        == "the reason is blank or a placeholder. Say why no test can kill the mutant, for the next reader"
    )


@pytest.mark.parametrize("reason", ["Equivalent, as both are 0.", "Todos are sorted later.", "a < b > c"])
def test_a_real_reason(reason):
    assert reason_problem(reason) is None


@pytest.mark.parametrize(
    ("policy", "fields", "problem"),
    [
        ({}, {"reason": ""}, None),
        ({}, {"kind": "debt"}, None),
        ({}, {"kind": "unreachable"}, None),
        ({"min_reason_length": 3}, {}, None),
        ({"min_reason_length": 4}, {"reason": " why "}, "requires a reason of at least 4 characters. Say more"),
        (
            {"kinds": ["debt", "unreachable"]},
            {},
            "allows no `equivalent` entries. Write a test, or use: debt, unreachable",
        ),
        ({"approvers": ["a", "b"]}, {"approved_by": "b"}, None),
        ({"approvers": ["a", "b"]}, {}, "requires approval by one of: a, b. Have one of them approve it"),
        ({"require_approver": True}, {"approved_by": "b"}, None),
        ({"require_approver": True}, {}, "requires `approved_by`. Approve with --by NAME, or set git's user.name"),
    ],
)
def test_the_policy(policy, fields, problem):
    assert entry_problem(replace(ENTRY, **fields), Policy(**policy)) == (problem and f"the gate's policy {problem}")


def test_the_defaults_that_the_manual_gives():
    assert (Verify(), Policy().suppressions, Policy().approvers) == (Verify(0.2, 5, 3), "allow", [])

    assert (Policy().require_approver, *JudgeRules("2026-01-01")[1:]) == (False, False, False, False)


@pytest.mark.parametrize(
    ("key", "value", "is_valid"),
    [
        ("lost", 0, True),
        ("lost", -1, False),
        ("lost_share", 0, True),
        ("lost_share", 1, True),
        ("lost_share", -0.1, False),
        ("lost_share", 1.1, False),
    ],
)
def test_the_range_of_a_limit(key, value, is_valid):
    with contextlib.nullcontext() if is_valid else pytest.raises(msgspec.ValidationError):
        assert getattr(msgspec.convert({key: value}, Limits), key) == value


def test_an_ignore_rule_has_only_the_keys_that_it_gives():
    rule = IgnoreRule(reason="why")
    assert (rule.file, rule.scope, rule.mutator, rule.call, rule.error_message) == (None, None, None, None, False)
    assert msgspec.to_builtins(rule) == {"reason": "why"}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("f", {"f", "f.g"}), ("g", {"f.g"}), ("A.*", {"A.f", "A.h"}), ("h", {"A.h"}), ("other", set())],
)
def test_a_scope_is_found_by_its_full_name_or_else_by_its_end(pattern, expected):
    assert scopes_named(pattern, ["f", "f.g", "A.f", "A.h"]) == expected
