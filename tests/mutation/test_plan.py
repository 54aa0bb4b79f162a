"""A plan can name files, functions or single mutants."""

from mutagate.actions.load import load_port
from mutagate.adapters import tool_of
from mutagate.allowlist.reader import read_allowlist
from mutagate.mutation.gate_result import gate_record
from mutagate.mutation.plan import Extent, RunPlan
from mutagate.project.selection import FileTarget, MutantTarget, PartTarget
from mutagate.project.workspace import Workspace
from tests.support import app

SOURCE = "function f(a) {\n  return a > 1 || a > 2;\n}\nfunction g(b) {\n  return b > 3;\n}\n"


def test_only_what_a_plan_names_is_judged(repo):
    first, second, third, other = (mutant["id"] for mutant in app(repo, SOURCE).check()["mutants"])
    port = load_port(Workspace(repo.root), "app")
    result = tool_of(port).parse(port, repo.marked_report())

    def judged(*targets):
        plan = RunPlan(extent=Extent.TARGETS, why="the test names them", targets=targets)
        record = gate_record(port, plan, result, read_allowlist(port), strict=False)
        return [mutant.id for mutant in record.mutants], record.partial.parts

    file = "port/app.ts"
    assert judged(FileTarget("port/other.ts")) == ([other], {"port/other.ts": None})
    assert judged(PartTarget(file, "f")) == ([first, second], {file: ["f"]})
    assert judged(MutantTarget(file, "f", second), PartTarget(file, "g")) == ([second, third], {file: ["g"]})
