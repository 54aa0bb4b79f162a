"""What an outside tool is asked for, when single statements are selected."""

import pytest

from mutagate.actions.load import load_port
from mutagate.mutation.widening import as_the_tool_tests
from mutagate.project.selection import Selection, SpanTarget
from mutagate.project.workspace import Workspace

SOURCE = """\
export const first = { size: 1, grow(a) { const b = a + 1; return b } }
export const second = { size: 2 }
export function third(a) { const c = a - 3; return c }
"""


@pytest.mark.parametrize(
    ("statement", "asked"), [("size: 1", ["size: 1", "a + 1"]), ("size: 2", ["size: 2"]), ("return c", ["a - 3"])]
)
def test_a_statement_is_widened_to_its_declaration_and_no_further(repo, statement, asked):
    repo.write("port/lib.ts", SOURCE)
    repo.gate("app", tool="strykerjs", path="port")
    port = load_port(Workspace(repo.root), "app")
    start = SOURCE.index(statement)
    target = SpanTarget("port/lib.ts", port.checkout["port/lib.ts"].part_at(start), start, start + len(statement))
    selection = as_the_tool_tests(port, Selection(port.checkout, [target]))
    pieces = ("size: 1", "a + 1", "size: 2", "a - 3")
    assert [piece for piece in pieces if selection.contains("port/lib.ts", SOURCE.index(piece))] == asked
