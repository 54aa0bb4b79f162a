"""Which survivors share a cause. In the texts, a word that starts with s survives, n is not covered, and k is killed."""

import re

import pytest

from mutagate.core.mutant import Mutant
from mutagate.triage.findings import group_into_findings
from tests.core.helpers import World

STATUSES = {"s": "survived", "n": "no_coverage", "k": "killed"}
MUTATORS = {"s8": "CallRemoval", "s9": "ConditionalBoundary"}


def findings(file, text, *, is_whole=True):
    words = list(re.finditer(r"\b[snk]\d\b", text))
    mutants = [Mutant(file, *word.span(), MUTATORS.get(word[0], "M"), "x", STATUSES[word[0][0]]) for word in words]
    found = World(text, mutants, file).found
    killed = [item for item in found if item.mutant.status == "killed"]
    grouped = group_into_findings([item for item in found if item not in killed], killed, lambda _: is_whole)
    return [(finding.cause, " ".join(item.edit.original for item in finding.mutants)) for finding in grouped]


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("a.py", "def f():\n n1\n if n2: n3", [("function-not-entered", "n1 n2 n3")]),
        ("a.py", "def f():\n s1\n if s2: n3", [("function-not-checked", "s1 s2 n3")]),
        (
            "a.py",
            "def f():\n if s1 + k1:\n  if n2: n3\n elif s4: k2\n else: s5",
            [("branch-not-taken", "s1 n2 n3"), ("branch-not-checked", "s5"), ("statement", "s4")],
        ),
        ("a.py", "def f():\n try: k1\n except s1:\n  n2\n  n3", [("branch-not-taken", "s1 n2 n3")]),
        (
            "a.py",
            "def f():\n k1 < s9\n s1 + s8\n s2 + k2",
            [("call-not-checked", "s8 s1"), ("statement", "s2"), ("detail", "s9")],
        ),
        (
            "a.go",
            "package a\nfunc f() {\n if k1 { k2() } else { n1(); n2() }\n switch k3 {\n case s3: s4(); s5()\n }\n}",
            [("branch-not-taken", "n1 n2"), ("branch-not-checked", "s3 s4 s5")],
        ),
        ("a.ts", "function f() { k1; for (;s1;) { s2; s3 } }", [("branch-not-checked", "s1 s2 s3")]),
        ("a.cs", "class A { void F() { k1(); try { k2(); } catch { n1(); n2(); } } }", [("branch-not-taken", "n1 n2")]),
        ("a.py", "".join(f"def f{n}():\n k1\n g(s1)\n" for n in range(3)), [("repeated", "s1 s1 s1")]),
        ("a.py", "def f():\n a = k1 + s1\n g(a, k2, s2)\n g(k3, s3)", [("statement", "s1 s2"), ("statement", "s3")]),
        ("a.py", "def f():\n if s1:\n  return k1 + s2", [("statement", "s1 s2")]),
        ("a.py", "a = s1\nb = s2", [("statement", "s1"), ("statement", "s2")]),
    ],
)
def test_causes(file, text, expected):
    assert findings(file, text) == expected


def test_nothing_is_said_of_a_function_of_which_only_a_part_was_tested():
    assert findings("a.py", "def f():\n s1\n n2", is_whole=False) == [
        ("statement-not-reached", "n2"),
        ("statement", "s1"),
    ]
