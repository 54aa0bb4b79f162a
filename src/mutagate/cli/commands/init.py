"""`init`: gate files for the ports that a repository has, a noxfile, and a CI workflow. It overwrites nothing."""

import contextlib
import json
import os
from argparse import Namespace
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any

from mutagate.actions.load import load_gate
from mutagate.adapters import ADAPTERS
from mutagate.adapters.base import Adapter
from mutagate.cli.terminal import Terminal
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import is_made_by_tools
from mutagate.project.workspace import Workspace
from mutagate.system.errors import MutagateError

NOXFILE = "from mutagate.nox import register\n\nregister()\n"

_WORKFLOWS = {"github": ".github/workflows/mutagate.yml", "gitlab": ".gitlab/mutagate.yml"}
_NO_PORTS_IN = {"vendor", "testdata", "fixtures", "test", "tests", "examples", "docs", "build", "dist", "target"}
_DEEPEST = 4


def init(args: Namespace, terminal: Terminal) -> int:
    workspace = _workspace()
    root, names = workspace.root, workspace.gate_names()
    gates = [load_gate(workspace, name) for name in names]
    gated = {
        (ADAPTERS[gate.tool].suffixes, (root / gate.path).resolve()) for gate in gates if isinstance(gate, MutationGate)
    }
    ports = list(_ports(root, dict(ADAPTERS), 0))
    if not ports and not gates:
        raise MutagateError(
            f"found no Python, Go, TypeScript, C#, Rust or Java project with tests under {root}. "
            "Write gates/<name>.yaml."
        )
    wanted: dict[Path, str] = {}
    for tool, folder, keys in ports:
        adapter, path = ADAPTERS[tool], folder.relative_to(root).as_posix()
        if (adapter.suffixes, folder) not in gated:
            is_one = sum(other == tool for other, _, _ in ports) == 1 and adapter.language not in names
            name = (
                adapter.language
                if is_one
                else f"{adapter.language}-{path.replace('/', '-').replace('.', 'root' * (path == '.'))}"
            )
            lines = [
                f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in {"path": path, **keys}.items()
            ]
            wanted[workspace.gate_path(name)] = "".join([f"tool: {tool}\n", *lines])
            wanted |= {folder / file: text for file, text in adapter.starter_files(folder).items()}
    wanted[root / "noxfile.py"] = NOXFILE
    if args.ci:
        wanted[root / _WORKFLOWS[args.ci]] = _workflow(
            args.ci, {tool for tool, _, _ in ports} | {gate.tool for gate in gates}
        )
    for target, text in wanted.items():
        _create(target, text, workspace.relative(target), terminal)
    if args.ci:
        terminal.say(
            "Set the CI variable MUTAGATE_SOURCE to what pip installs mutagate from, such as its git+https URL."
        )
    if args.ci == "gitlab":
        terminal.say(f"Add `include: {_WORKFLOWS['gitlab']}` to .gitlab-ci.yml.")
    terminal.say(
        "Next: `mutagate doctor`, `mutagate run`, and `mutagate baseline GATE` to adopt today's survivors as debt."
    )
    return 0


def _workspace() -> Workspace:
    with contextlib.suppress(MutagateError):
        return Workspace.find()
    here = Path.cwd()
    return Workspace(next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here))


def _ports(
    folder: Path, adapters: dict[str, type[Adapter[Any]]], depth: int
) -> Iterator[tuple[str, Path, dict[str, object]]]:
    """A project's subfolders are searched only for other tools."""
    found = {tool: keys for tool, adapter in adapters.items() if (keys := adapter.detect(folder)) is not None}
    yield from ((tool, folder, keys) for tool, keys in found.items())
    names = sorted(path.name for path in folder.iterdir())
    for name in names if depth < _DEEPEST else ():
        inner = folder / name
        if inner.is_dir() and not (
            inner.is_symlink() or name[0] == "." or name in _NO_PORTS_IN or is_made_by_tools(inner, names)
        ):
            yield from _ports(
                inner, {tool: adapter for tool, adapter in adapters.items() if tool not in found}, depth + 1
            )


def _workflow(system: str, tools: set[str]) -> str:
    """A template's line that ends in `# for TOOL` stays only where a gate uses that tool."""
    lines = (resources.files(__package__) / "workflows" / f"{system}.yml").read_text("utf-8").splitlines()
    marked = (line.partition("  # for ") for line in lines)
    return "".join(f"{text}\n" for text, mark, needs in marked if not mark or tools.intersection(needs.split()))


def _create(path: Path, text: str, shown: str, terminal: Terminal) -> None:
    if not os.path.lexists(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
        terminal.say(("wrote ", "green"), shown)
        return
    terminal.say(("kept  ", "yellow"), shown)
    if path.suffix in (".py", ".cfg") and text.partition("\n")[0].encode() not in path.read_bytes():
        terminal.say("  Add these lines to it:")
        for line in text.splitlines():
            terminal.say(f"    {line}")
