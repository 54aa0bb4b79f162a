"""What the `call` and `error_message` keys of a rule fit."""

import pytest

from mutagate.triage.messages import message_around
from tests.triage.support import marked


@pytest.mark.parametrize(
    ("file", "text", "calls"),
    [
        ("a.py", "self.log.info(str(«1»))", ["str", "self.log.info"]),
        ("a.py", "«log.info(1)»", ["log.info"]),
        ("a.py", "get(«1»).info(2)", ["get"]),
        ("a.ts", "retry(() => { «go»; })", []),
        ("a.ts", "log?.info(«1»)", ["log.info"]),
        ("a.cs", "class A { void F() { «_log.Warn(1);» } }", ["_log.Warn"]),
        ("a.php", "f(«1»)", []),
    ],
)
def test_the_calls_around_a_span(file, text, calls):
    assert [call.callee for call in marked(file, text).calls()] == calls


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("a.py", "raise E(«'bad'»)", True),
        ("a.py", "raise E(f'too big: {«n + 1»}', 3) from None", True),
        ("a.py", "raise E('too big: %d' % «n»)", True),
        ("a.py", "def f():\n message = «'bad'»\n raise E(message)", True),
        ("a.py", "raise E(«'not_found'», 'no such user')", False),
        ("a.py", "raise E('no such user', «404»)", False),
        ("a.py", "«raise E('bad')»", False),
        ("a.py", "return E(«'bad'»)", False),
        ("a.py", "def f():\n message = «'bad'»\n raise E(other)", False),
        ("a.ts", "throw new Error(«`bad ${n}`»)", True),
        ("a.cs", 'class A { void F() { throw new E(«"too big"», n); } }', True),
        ("a.go", 'package a\nvar e = errors.New(«"bad"»)', True),
        ("a.go", 'package a\nvar e = fmt.Errorf(«"bad: %w"», e)', False),
    ],
)
def test_the_message_of_a_raised_error(file, text, expected):
    assert bool(message_around(marked(file, text))) is expected
