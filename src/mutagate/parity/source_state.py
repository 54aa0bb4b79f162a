"""The state of the files that a parity gate's result is for."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from mutagate.parity.cases.corpus import Corpus
from mutagate.parity.config import ParityGate, load_scenarios
from mutagate.project.walk import GENERATED_BY_ANY_TOOL, FileListing
from mutagate.project.workspace import Workspace
from mutagate.source.languages import LANGUAGES
from mutagate.system import files
from mutagate.system.errors import MutagateError
from mutagate.system.hashing import file_digest, value_digest


def parity_digest(workspace: Workspace, name: str, gate: ParityGate) -> str:
    """Of the gate file, the scenarios, their cases, and the ports' sources and tracked files; not of a build."""
    root, git = workspace.root, workspace.git
    paths = set(files_under(root, root / gate.path / gate.scenarios))
    with contextlib.suppress(MutagateError):  # that is an error of the run
        for scenario_file in load_scenarios(root, gate):
            paths.update(Corpus(root, scenario_file).data_files())
    for port in gate.ports.values():
        for file in git.not_ignored(files_under(root, root / port.path)):
            if file in git.tracked or (git.problem and file.endswith(tuple(LANGUAGES))):
                paths.add(file)
    digests = {file: file_digest(root / file) for file in paths}
    return value_digest([file_digest(workspace.gate_path(name)), digests])[:16]


def files_under(root: Path, folder: Path) -> Iterable[str]:
    path = files.within(root, folder)
    if path is None or not folder.is_dir():
        return []
    return FileListing(root, root / path, GENERATED_BY_ANY_TOOL).aliases
