"""What a formatter changes is not in the tokens, and what changes the meaning is."""

import pytest

from mutagate.source.file import Source
from mutagate.source.spelling import canonical_fragment


def body(file, text):
    source = Source(file, text)
    assert source.outline.parses
    return source.token_index.body("")


@pytest.mark.parametrize(
    ("file", "one", "other"),
    [
        ("a.py", "f(a, b)", "f(\n    a,  # first\n    b,\n)"),
        ("a.py", "x = 'it\\'s' + U'\\xAB'", 'x = "it\'s" + "\\xab"'),
        ("a.py", "x = f'{a}b' 'c'", 'x = (\n    F"{a}bc"\n)'),
        ("a.py", "if a and \\\n  b: c; d", "if (\n    a\n    and b\n):\n    c\n    d"),
        ("a.py", "for a, b in c: return a, b", "for (a, b) in c:\n  return (\n    a,\n    b,\n  )"),
        ("a.py", "a.b = a.c = 0", "a.b = (\n    a.c\n) = 0"),
        ("a.py", "class A():\n  'Doc.'\n  x = 1E+5, 0XFF, .5", "class A:\n    x = 1e5, 0xff, 0.5"),
        ("a.py", "from a import b, c\nwith a as b, c as d: e", "from a import (b, c,)\nwith (a as b, c as d,): e"),
        ("a.ts", "const f = x => new A; g('a', {'b': 1.0})", 'const f = (x) => new A();\ng("a", { b: 1, },);'),
        ("a.ts", "if (a) { b() } // eslint-disable-line", "if (a) {\n  b();\n}"),
        ("a.ts", "type A = 1 | 2; interface B { a: 1, b: 2 }", "type A =\n | 1\n | 2\ninterface B { a: 1; b: 2; }"),
        ("a.ts", "x = a && b || c % d * e", "x = (a && b) || (c % d) * e"),
        ("a.tsx", "x = <a b='c'>one two <b/></a>", 'x = (<a b="c">\n one\n two{" "}\n <b />\n</a>)'),
        ("a.go", "package a\nfunc f() { if (a) { g(1, 2); return }; }", "package a\nfunc f() {\nif a {\ng(\n1,\n2,\n)\nreturn\n}\n}"),
        ("a.cs", "class A { int F() { return (a + b); } }", "class A\n{\n  int F()\n  {\n    return a + b;\n  }\n}"),
    ],
)  # fmt: skip
def test_formatting_changes_no_token(file, one, other):
    assert body(file, one) == body(file, other)


@pytest.mark.parametrize(
    ("file", "one", "other"),
    [
        ("a.py", "if a:\n    b\nc", "if a:\n    b\n    c"),
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = (a,)", "x = (a)"),
        ("a.py", "x = a[1,]", "x = a[1]"),
        ("a.py", "f((a, b))", "f(a, b)"),
        ("a.py", "f(())", "f()"),
        ("a.py", "x = 'a b'", "x = 'a  b'"),
        ("a.py", "x = 'a'", "x = b'a'"),
        ("a.py", "x = f'{a}'", "x = '{a}'"),
        ("a.py", "x = 1", "x = 1.0"),
        ("a.ts", "x = 'a'", "x = a"),
        ("a.ts", "x = !(a && b)", "x = !a && b"),
        ("a.ts", "for (a;;) b", "for (;a;) b"),
        ("a.ts", "x = `a ${b}`", "x = `a  ${b}`"),
        ("a.cs", "class A {\n#if X\nint a;\n#else\nint b = 1;\n#endif\n}", "class A {\n#if X\nint a;\n#else\nint b = 2;\n#endif\n}"),
    ],
)  # fmt: skip
def test_another_meaning_is_other_tokens(file, one, other):
    assert body(file, one) != body(file, other)


def test_a_long_chain_of_operators_is_no_problem():
    assert len(Source("a.py", "x = " + " + ".join(["a"] * 3000)).token_index.tokens) == 6001


def test_a_replacement_is_compared_without_its_formatting():
    assert canonical_fragment("a.ts", "f('a', {'b': 1.0}) /* c */") == canonical_fragment("a.ts", 'f("a", {b: 1},);')
    assert canonical_fragment("a.py", "a // 2") != canonical_fragment("a.py", "a // 3")
    assert canonical_fragment("a.py", '"Ab"') != canonical_fragment("a.py", '"ab"')
    assert canonical_fragment("a.py", '" "') != canonical_fragment("a.py", "")
