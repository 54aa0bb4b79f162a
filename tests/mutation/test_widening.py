"""What an outside tool is asked for, when single statements are selected."""

import pytest

from mutagate.actions.load import load_port
from mutagate.allowlist.reader import read_allowlist
from mutagate.mutation.planning import plan_run
from mutagate.mutation.widening import as_the_tool_tests
from mutagate.project.run_context import RunOptions
from mutagate.project.selection import Selection, SpanTarget
from mutagate.project.workspace import Workspace
from mutagate.source.statement_spans import statement_at, statement_spans

TYPESCRIPT = """\
export const first = { size: 1, grow(a) { return a + 2 } }
export function second(a) {
  const b = a - 3
  if (b > 4) { a *= 5 } else { a /= 6 }
  for (;;) { a += 7 }
}
export class Third extends Base { size = 8 }
"""
CSHARP = """\
class Sizes {
  int first = 1 + 2;
  int second = 3;
  int Third(int a) { a += 4; return a - 5; }
}
"""


def numbers_asked_for(repo, tool, file, text, piece):
    repo.write(file, text)
    repo.gate("app", tool=tool, path="port")
    port = load_port(Workspace(repo.root), "app")
    source = port.checkout[file]
    _, _, start, end = statement_at(statement_spans(source), text.index(piece))
    selection = as_the_tool_tests(
        port, Selection(port.checkout, [SpanTarget(file, source.part_at(end - 1), start, end)])
    )
    return "".join(digit for offset, digit in enumerate(text) if digit.isdigit() and selection.contains(file, offset))


@pytest.mark.parametrize(
    ("piece", "asked"),
    [
        ("size: 1", "12"),
        ("second(a)", "34567"),
        ("a - 3", "3"),
        ("b > 4", "45"),
        ("else", "6"),
        ("for (", "7"),
        ("extends", ""),
    ],
)
def test_strykerjs_gets_a_statement_with_all_that_starts_in_it(repo, piece, asked):
    assert numbers_asked_for(repo, "strykerjs", "port/lib.ts", TYPESCRIPT, piece) == asked


@pytest.mark.parametrize(("piece", "asked"), [("second", "123"), ("return", "45")])
def test_stryker_net_gets_a_whole_declaration_or_function(repo, piece, asked):
    assert numbers_asked_for(repo, "stryker-net", "port/Sizes.cs", CSHARP, piece) == asked


def test_the_sample_of_the_code_at_risk_passes_over_a_large_block(repo):
    body = "".join(f"    total += a * {number}\n" for number in range(30))
    repo.write("port/lib.js", f"export function sum(a, total) {{\n  a -= 1\n  if (a) {{\n{body}  }}\n}}\n")
    repo.gate("app", tool="strykerjs", edition=3, path="port", at_risk=10)
    repo.commit()
    repo.edit("port/lib.js", "a -= 1", "a -= 2")
    port = load_port(Workspace(repo.root), "app")
    targets = plan_run(port, RunOptions(since="HEAD"), read_allowlist(port)).targets
    text = port.checkout["port/lib.js"].text
    chosen = [text[target.start : target.end].strip() for target in targets]
    assert chosen == ["a -= 2", "total += a * 0", "total += a * 1", "total += a * 2"]
