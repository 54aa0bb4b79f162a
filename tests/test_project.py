"""The docs, the schemas and the public surface stay true. `python -m tests.test_project` writes the generated files."""

import ast
import json
import re
import subprocess
import sys
import typing
from importlib import metadata

import jsonschema
import msgspec
import pytest
import yaml

from mutagate.actions.load import GATE_TYPES
from mutagate.cli import arguments
from mutagate.core.mutant import Kind
from mutagate.core.rules import Limits, Policy
from mutagate.engines.go.protocol import Operator
from mutagate.render.formats import FORMATS
from mutagate.system.errors import Code
from tests.support import PROJECT, app

PACKAGE = PROJECT / "src/mutagate"
SCHEMAS = {"gate": "gates/*.yaml", "allowlist": "allowlists/*.yaml", "scenario": "parity/scenarios/*.yaml"}
KINDS = (*SCHEMAS, "record")


def doc(name):
    return (PROJECT / "docs" / name).read_text()


def command_reference():
    [commands] = arguments.build_parser()._subparsers._group_actions
    lines = [
        "# Commands",
        "",
        "Generated from the command line's own definitions. Exit codes are in [errors.md](errors.md).",
    ]
    for name, parser in commands.choices.items():
        actions = [action for action in parser._actions if action.dest != "help"]
        values = {a.dest: a.metavar or "\\|".join(a.choices or ()) for a in actions}
        forms = {"*": "[{}...]", "+": "{}...", "?": "[{}]", None: "{}"}
        words = [forms[a.nargs].format(values[a.dest]).replace("\\", "") for a in actions if not a.option_strings]
        lines += [
            "",
            f"## `{' '.join(['mutagate', name, *words])}`",
            "",
            f"{parser.description[0].upper()}{parser.description[1:]}.",
        ]
        rows = [f"| `{' '.join([*a.option_strings, values[a.dest]]).strip()}` | {a.help} |" for a in actions if a.help]
        lines += ["", "| argument | meaning |", "|---|---|", *rows] if rows else []
    return "\n".join(lines) + "\n"


def generated_schema(kind):
    return subprocess.run(
        [sys.executable, "-m", "mutagate", "schema", kind], check=True, capture_output=True, text=True
    ).stdout


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_command_reference_is_current():
    assert doc("commands.md") == command_reference()


def test_the_command_line_offers_every_format_and_kind():
    assert (("text", *FORMATS), typing.get_args(Kind)) == (arguments.FORMATS, arguments.KINDS)


@pytest.mark.parametrize(
    ("library", "owner"),
    [("subprocess", "system/process"), ("git", "system/git.py"), ("rich.console", "cli/terminal.py")],
)
def test_one_place_owns_each_way_out(library, owner):
    users = [
        path for path in PACKAGE.rglob("*.py") if any(f"{name}.".startswith(f"{library}.") for name in imports(path))
    ]
    assert users
    in_our_process = [path for path in users if "plugins" not in path.parts]  # those run in the port's Python
    assert [path for path in in_our_process if not path.is_relative_to(PACKAGE / owner)] == []


def test_the_public_surface_is_where_it_was_released():
    import mutagate.cli
    import mutagate.nox

    assert (mutagate.__all__, mutagate.nox.__all__) == (["__version__"], ["register"])
    assert [point.load() for point in metadata.entry_points(name="mutagate")] == [mutagate.cli.main]
    for package in PACKAGE.glob("*/__init__.py"):
        assert "Private" in ast.get_docstring(ast.parse(package.read_text())), package


def test_every_error_code_has_a_section_and_is_in_use():
    assert re.findall(r"^### `(.+)`$", doc("errors.md"), re.MULTILINE) == list(Code)
    source = "".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    assert [code for code in Code if f"Code.{code.name}" not in source] == []


def test_the_record_schema_is_current_and_fits_new_and_released_records(repo):
    text = (PROJECT / "schemas/record.json").read_text()
    assert text == generated_schema("record")
    app(repo, "a > 1;\nb > 1;\n").check()
    repo.approve_all()
    repo.gate("broken", tool="nothing")
    record = repo("run", "--format", "json").json
    for stored in (record, json.loads((PROJECT / "tests/formats/v1/record.json").read_text())):
        jsonschema.validate(stored, json.loads(text))
    record["gates"][0]["counts"]["killed"] = "many"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(record, json.loads(text))


def test_every_gate_key_and_go_operator_is_documented():
    text = "".join(map(doc, ("gate-files.md", "tools.md", "go.md", "csharp.md", "scenarios.md")))
    names = {field.name for shape in (*GATE_TYPES.values(), Limits, Policy) for field in msgspec.structs.fields(shape)}
    assert [name for name in (*names, *typing.get_args(Operator)) if f"`{name}`" not in text] == []


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in (*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in anchors, f"{page.name}: {file}#{anchor}"
    assert [
        page.name
        for page in PROJECT.glob("docs/*.md")
        if f"docs/{page.name}" not in (PROJECT / "README.md").read_text()
    ] == []


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^.*nox -s tests$", (PROJECT / "README.md").read_text(), re.MULTILINE)
    assert command in (PROJECT / ".ci/run").read_text()


@pytest.mark.parametrize("kind", SCHEMAS)
def test_a_schema_is_current_and_fits_our_own_files(kind):
    text = (PROJECT / f"schemas/{kind}.json").read_text()
    assert text == generated_schema(kind)
    for path in PROJECT.glob(SCHEMAS[kind]):
        data = yaml.safe_load(path.read_text())
        jsonschema.validate(data, json.loads(text))
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(data | {"typo": 1}, json.loads(text))


if __name__ == "__main__":
    (PROJECT / "docs/commands.md").write_text(command_reference())
    for name in KINDS:
        (PROJECT / f"schemas/{name}.json").write_text(generated_schema(name))
