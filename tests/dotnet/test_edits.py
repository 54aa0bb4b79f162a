"""Our edit has to be the mutant that the tool ran."""

import json
import re
import subprocess

import pytest

from mutagate.adapters.dotnet.edits import apply
from mutagate.adapters.stryker.printed_trees import replace_node
from mutagate.core.mutant import Mutant
from mutagate.engines.by_edit.encoding import with_edit
from mutagate.source.line_directives import lines_by_number
from mutagate.source.positions import Positions
from mutagate.source.text import decode, normalize
from tests.core.helpers import mutant
from tests.dotnet.support import CONSOLE_PROJECT, NO_PACKAGE_SOURCES, RECORDINGS
from tests.support import PROJECT


def recorded_mutants():
    """Each distinct mutant that the tool has built, with its source and the first recording that has it."""
    found = {}
    for path in sorted(RECORDINGS.glob("*/mutation-report.json"), key=lambda path: "printed" not in path.parent.name):
        for file in json.loads(path.read_text())["files"].values():
            text = normalize(file["source"])
            positions, true_lines = Positions(text, "utf-16-le"), lines_by_number(text.split("\n"))
            for item in file["mutants"]:
                if item["status"] in ("Killed", "Survived", "NoCoverage", "Timeout"):
                    edges = [item["location"][edge] for edge in ("start", "end")]
                    span = [positions.offset(true_lines.get(e["line"], [e["line"]])[0], e["column"]) for e in edges]
                    edit = Mutant("a.cs", *span, item["mutatorName"], normalize(item["replacement"]), "pending")
                    found.setdefault((text, edit.edit_key), (path.parent.name, text, edit, item["status"]))
    return list(found.values())


@pytest.mark.needs("dotnet")
def test_every_recorded_edit_builds_and_the_printed_trees_get_the_tools_verdicts(tmp_path):
    """One program holds them all, each in a namespace of its own."""
    patch = (RECORDINGS / "printed-trees/changes.patch").read_text()
    tests = re.sub(r"(?m)^\+", "", patch[patch.index("+namespace Turnstile.Tests") :])
    files = {path.name: path.read_text() for path in (PROJECT / "ports/csharp/src/Turnstile").glob("*.cs")}
    killed = set()
    for number, (recording, text, edit, status) in enumerate(recorded_mutants()):
        files[f"Mutant{number}.cs"] = re.sub(r"namespace \w+", f"namespace Turnstile.M{number}", apply(text, edit))
        if recording == "printed-trees":
            files[f"Tests{number}.cs"] = tests.replace("Turnstile.Tests", f"Turnstile.M{number}")
            killed |= {str(number)} if status == "Killed" else set()
    files["All.csproj"] = re.sub("<ProjectReference.*", "", CONSOLE_PROJECT)
    files["Directory.Build.props"] = (PROJECT / "ports/csharp/Directory.Build.props").read_text()
    files |= {"Xunit.cs": (PROJECT / "tests/stand_ins/Xunit.cs").read_text(), "nuget.config": NO_PACKAGE_SOURCES}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = ["dotnet", "run", "--disable-build-servers", "-p:RunAnalyzers=false", "-p:Configuration=Release"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, len(files) > 200) == (2, True), re.findall(".*error.*", result.stdout)
    assert set(re.findall(r"failed Turnstile\.M(\d+)\.", result.stdout)) == killed


@pytest.mark.parametrize(
    ("code", "original", "replacement", "edited"),
    [
        ("return a || b || c;", "a || b || c", "a || b && c", "return (a || b) && c;"),
        ("return a && b && c;", "a && b", "a || b", "return (a || b) && c;"),
        ("return a ?? F(a) ?? c;", "a ?? F(a) ?? c", "F(a) ?? c ?? a", "return (F(a) ?? c) ?? a;"),
        ("return a*b + a*b;", "a*b + a*b", "a*b - a*b", "return (a*b) - (a*b);"),
        ("return a+-b;", "a+-b", "a--b", "return a-(-b);"),
        ("return c is 1 or 2 or 3;", "1 or 2", "1 and 2", "return c is (1 and 2) or 3;"),
        ("return xs.First().Y;", "xs.First", "xs.Last", "return xs.Last().Y;"),
        ("a += b * c;", "a += b * c", "a -= b * c", "a -= (b * c);"),
        ("if (a) F();", "F();", ";", "if (a) { }"),
        (
            "if (a) { return 1; } else { return 2; }",
            "{ return 2; }",
            "{}",
            "if (a) { return 1; } else {}  return default;",
        ),
        ("while (true) { G(); }", "true", "false", "while (false) { G(); }  return default;"),
        ("if (a) { yield return 1; }", "{ yield return 1; }", "{}", "if (a) {}  yield break;"),
        ("Action f = () => { return; };", "{ return; }", "{}", "Action f = () => {};"),
        ("\n#if A\nreturn 1;\n#else\nreturn a | b | c;\n#endif\n", "a | b", "a & b", "return (a & b) | c;"),
    ],
)
def test_csharp(code, original, replacement, edited):
    text = f"class C {{ int M() {{ {code} }} }}"
    mutated = apply(text, mutant(text, original, replacement, file="a.cs"))
    assert edited in mutated
    assert mutated.count("return default") == edited.count("return default")


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        ("async Task M(out int a)", "{ a = default;}"),
        ("async Task<int> M()", "{ return default; }"),
        ("Task M()", "{ return default; }"),
        ("C()", "{}"),
    ],
)
def test_an_emptied_body_that_only_threw(signature, body):
    text = f"class C {{ {signature} {{ throw e; }} }}"
    assert apply(text, mutant(text, "{ throw e; }", "{}", file="a.cs")) == f"class C {{ {signature} {body} }}"


@pytest.mark.parametrize(
    ("code", "original", "replacement", "edited"),
    [
        ("f(!(a || b) && c)", "!(a || b)", "a || b", "f((a || b) && c)"),
        ("f((a + b).trim().length)", "(a + b).trim()", "a + b", "f((a + b).length)"),
        ("f(a?.b.trim().c)", "a?.b.trim()", "a?.b", "f(a?.b.c)"),
        ("f(a+-b)", "-b", "+b", "f(a+(+b))"),
        ("if (a < b) f()", "a < b", "a <= b", "if (a <= b) f()"),
    ],
)
def test_strykerjs_loses_the_outer_parentheses_too(code, original, replacement, edited):
    assert replace_node(code, mutant(code, original, replacement)) == edited


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "shift_jis"])
def test_an_edit_keeps_every_other_byte(encoding):
    word = "表" if encoding == "shift_jis" else "café»"
    text = f'// {word}\r\nx = "{word}" + a + "{word}";\nreturn y;\r\n// end'
    edited = decode(text.encode(encoding)).replace("+ a", "- a").replace("return y;", "{ }")
    assert with_edit(text.encode(encoding), edited) == text.replace("+ a", "- a").replace("return y;", "{ }").encode(
        encoding
    )
