"""Scope names are stored in allowlists. A change to any of these is a change of format."""

import re

import pytest

from mutagate.source.file import Source
from mutagate.source.text import count_non_space, squeeze

# Each `«name»` stands for an expression, and holds the scope that it has to be in.
SOURCES = {
    "a.py": """
LIMIT = «LIMIT»
print(«»)
square = lambda x: «square»
class A:
    size = «A»
    @property
    def b(self, n=«A.b»):
        def c():
            return «A.b.c»
        self.hook = lambda: «A.b.hook»
        local = «A.b»
        return sorted(n, key=lambda x: «A.b»)
    class D:
        async def e(self):
            return "é😀" + «A.D.e»
""",
    "a.go": """package p
const one = «one»
var (
	two, three = «two», 3
)
func F() { go func() { _ = «F» }(); g := func() { _ = «F.g» }; x := «F»; _ = T{Run: func() { _ = «F.Run» }} }
func (b *Bucket) refill() { _ = «Bucket.refill» }
func (s Set[T]) Has() { _ = «Set.Has» }
func (*List[K, V]) Len() { _ = «List.Len» }
""",
    "a.cs": """namespace N.M {
class A {
    int field = «A»;
    Func<int> lazy = () => «A.lazy»;
    A() { x = «A.A»; }
    int P { get { return «A.P»; } }
    int Q => «A.Q»;
    int this[int i] => «A.this»;
    public static A operator +(A a, A b) => «A.operator»;
    int M(int n) => «A.M»;
    int M(long n) { int L() => «A.M.L»; return xs.Sum(x => «A.M»); }
    struct B { int C() => «A.B.C»; }
#if NET
    public int D(int a)
#else
    public int D(long a)
#endif
    { return «A.D»; }
}
class Program;
static class E { extension(string s) { public int Twice() => «E.Twice»; public bool IsOdd => «E.IsOdd»; } }
record R(int X) { int Y() => «R.Y»; }
}""",
    "a.ts": """namespace N { export function f(): number { return «f»; } }
export const limit = «limit», g = async (x: number) => «g»;
const api = { h() { return «api.h»; }, i: () => «api.i», j: «api» };
abstract class A { size = «A»; k = () => «A.k»; get l() { return «A.l»; } constructor() { const y = «A.constructor»; } #m() { «A.#m»; } }
describe("x", () => { const local = «»; });
exports.n = function named() { return «n»; };
enum E { One = «E» }
""",
    "a.tsx": "export function App() { const click = () => «App.click»; return <a onClick={() => «App»}>{«App»}</a>; }",
    "a.js": "class A { k = function () { return «A.k»; }; static *g() { yield «A.g»; } }\nvar B = class "
    "{ m() { «B.m»; } };\nconst V = () => <p>{«V»}</p>;",
    "a.rs": "const A: i32 = «A»;\nmod m "
    "{ impl<T> Tr for S<T> { fn a() { let f = |x| «S.a.f»; «S.a»; } } fn b() { «b»; } }\ntrait T { fn d() { «T.d»; } }",
    "A.java": "package p;\nclass A "
    "{ int x = «A»; A() { x = «A.A»; } int m() { return «A.m»; } class B { Runnable r = () -> f(«A.B.r»); } }",
    "a.scala": "object A { def f = «» }",
}


@pytest.mark.parametrize("file", SOURCES)
def test_scope_names(file):
    marks = list(re.finditer("«(.*?)»", SOURCES[file]))
    source = Source(file, re.sub("«.*?»", lambda mark: "v" * len(mark[0]), SOURCES[file]))
    assert source.outline.parses
    assert [source.scope_at(mark.start()) for mark in marks] == [mark[1] for mark in marks]


def test_a_file_that_does_not_parse_says_so():
    assert not Source("a.go", "package p\nfunc ( {").outline.parses


@pytest.mark.parametrize(
    ("text", "squeezed"),
    [
        ("\ufeff a  >\tb ", "a>b"),
        ("f( \"a  b\" , 'c d' , `e f` )", "f(\"a  b\",'c d',`e f`)"),
        ('"a \\" b" + c', '"a \\" b"+c'),
        ("x // don't  ask \n  y + 1", "x//don't  asky+1"),
    ],
)
def test_space_is_dropped_outside_quotes(text, squeezed):
    assert squeeze(text) == squeezed


def test_a_bom_is_no_character():
    assert count_non_space("\ufeff a b") == 2


@pytest.mark.parametrize(
    ("file", "text", "lines"),
    [
        ("a.go", "package p\n/* a\nb */\nfunc f() {\n*p = 1 // c\n}\n", [0, 3, 4]),
        ("a.rb", "# a\nb\n * c\n*d = 1\n// e\n{\n", [1, 3]),
    ],
)
def test_lines_of_code(file, text, lines):
    assert Source(file, text).code_lines == lines


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.go", 'package a\nfunc f() { g(new(30), new(h("a")), new([]int), new(T{A: 1})) }\n'),
        ("a.py", "def f[T = dict[str, int], *Ts = *tuple[int], **P = [int]](a: T = 1):\n    return a\n"),
    ],
)
def test_syntax_that_is_newer_than_the_grammar(file, text):
    source = Source(file, text)
    assert (source.outline.parses, list(source.scopes)) == (True, ["", "f"])
