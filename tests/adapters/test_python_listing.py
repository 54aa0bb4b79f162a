"""The mutants of `runner: mutagate`. Allowlists store these spans and names, so a change to one is a change of format."""

import importlib.metadata

import pytest

from mutagate.adapters.mutmut.toolchain import LIBRARY_VERSION
from mutagate.engines.python.listing.edits import list_mutants
from mutagate.source.file import Source


def edits(text):
    mutants = [listed.mutant for listed in list_mutants(Source("m.py", text), "m.", [])]
    return [(mutant.mutator, text[mutant.start : mutant.end], mutant.replacement) for mutant in mutants]


def test_the_version_in_records_is_the_pinned_one():
    assert importlib.metadata.version("mutmut") == LIBRARY_VERSION


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("if a:\n pass", [("ConditionTrue", "a", "(a) or True"), ("ConditionFalse", "a", "(a) and False")]),
        ("if(a):\n pass", [("ConditionTrue", "(a)", " (a) or True"), ("ConditionFalse", "(a)", " (a) and False")]),
        ("f(); b", [("CallRemoval", "f()", "pass")]),
        ("async def f():\n await g", [("CallRemoval", "await g", "pass")]),
        ("raise Error from e", [("RaiseRemoval", "raise Error from e", "pass")]),
        ("def f():\n return g()", [("ValueToNone", "g()", "None")]),
        ("def f():\n yield from g()", [("ValueToNone", "g()", "None")]),
        ("class A:\n b = c", [("ValueToNone", "c", "None")]),
        ("[lambda: a]", [("ValueToNone", "a", "None")]),
        ("match a:\n case b: c\n case d: e\n", [("CaseRemoval", "case b: c", ""), ("CaseRemoval", "case d: e", "")]),
    ],
)
def test_the_edits_that_mutmut_lacks(text, expected):
    assert edits(text) == expected


@pytest.mark.parametrize(
    "header",
    [
        "@route('/')\ndef f():",
        "class A:\n @property\n def f(self):",
        "class A:\n class B:\n  def f(self):",
        "class A:\n def __new__(cls):",
        "try:\n pass\nexcept E:\n def f():",
    ],
)
def test_the_functions_that_mutmut_skips(header):
    assert edits(f"{header}\n    return a < b\n") == [("ConditionalBoundary", "<", "<=")]


@pytest.mark.parametrize(
    "text",
    [
        "'Docstring.'\n@cache\ndef f(a: Literal[1]) -> 'B':\n 'Docstring.'",
        "__all__ = ['a']\n__all__ += ['b']\n__all__.append('c')",
        "if typing.TYPE_CHECKING:\n A = 1",
        "@overload\ndef f(a=1): ...",
        "T = TypeVar('T')\nA: TypeAlias = int | None\nB = typing.Literal['b']",
        "if __name__ == '__main__':\n pass",
        "def f():\n raise NotImplementedError",
        "@cache\ndef f():  # pragma: no mutate block\n return 1",
    ],
)
def test_what_has_no_behaviour_has_no_mutant(text):
    assert edits(text) == []


def test_only_mutmuts_own_mutants_take_its_numbers():
    text = "def f():\n @cache\n def g():\n  return 1\n h()\n return 2\n"
    names = [listed.mutant.name for listed in list_mutants(Source("m.py", text), "m.", [])]
    assert names == ["", "", "m.x_f__mutmut_1"]
