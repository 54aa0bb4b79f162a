"""What an adapter tells `init`: the gates that a folder calls for, and what has to be installed for them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mutagate.project.walk import GeneratedFolders
from mutagate.system.errors import MutagateError
from mutagate.system.process.runner import Runner

_AUXILIARY = re.compile(
    r"(^|[._-])(bench|benches|benchmarks?|perf|performance|profiler?|fuzz|fuzzer|samples?|examples?|demos?|playground"
    r"|docs?|website|scripts|vendor|third_party|testdata|fixtures?|drivers?|parity)$",
    re.IGNORECASE,
)
_NODE_VERSION_FILES = {
    "package.json": rb'"engines"\s*:\s*\{[^}]*"node"\s*:\s*"([^"<\d]*\d[^"]*)"',
    ".nvmrc": rb"^v?(\d+)",
    ".node-version": rb"^v?(\d+)",
}


@dataclass(frozen=True)
class Search:
    """The repository in which `init` looks for projects."""

    root: Path
    generated: GeneratedFolders
    runner: Runner
    notes: list[str] = field(default_factory=list)  # on what gets no gate

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def upwards(self, folder: Path) -> list[Path]:
        return folders_up_to(self.root, folder)

    def files(self, folder: Path) -> Iterator[Path]:
        """The files under a folder, relative to it, without hidden and generated ones."""
        for parent, folders, names in os.walk(folder):
            kept = [name for name in folders if not self.generated.match(Path(parent, name), names)]
            folders[:] = sorted(name for name in kept if not name.startswith("."))
            for name in sorted(names):
                yield Path(parent, name).relative_to(folder)

    def output_of(self, *argv: str) -> str:
        """Empty if the program is missing."""
        try:
            return self.runner.capture(argv, self.root).stdout
        except MutagateError:
            return ""


@dataclass
class Detection:
    """A gate for a project."""

    keys: dict[str, object] = field(default_factory=dict)  # beyond `tool` and `path`
    files: dict[Path, str] = field(default_factory=dict)  # for the tool; an existing one is kept
    notes: list[str] = field(default_factory=list)  # what the user has to know or decide
    name: str = ""  # tells it from other gates for the same folder


class InstallStep(NamedTuple):
    """A command that adds a tool to a project, once."""

    argv: list[str]
    folder: Path
    changes: tuple[Path, ...] = ()  # manifests and lock files


def folders_up_to(root: Path, folder: Path) -> list[Path]:
    """A folder and its parents inside the repository, nearest first."""
    return [parent for parent in (folder, *folder.parents) if parent.is_relative_to(root)]


def is_auxiliary(name: str) -> bool:
    """Whether the name of a folder or a project says that it is not the product: benchmarks, samples and the like."""
    return bool(_AUXILIARY.search(name))


def wanted_node_version(folder: Path, root: Path) -> int:
    """The oldest major version of Node.js that a package accepts, or the one that it pins. 0 if it does not say."""
    for parent in folders_up_to(root, folder):
        for name, pattern in _NODE_VERSION_FILES.items():
            match = re.search(pattern, (parent / name).read_bytes()) if (parent / name).is_file() else None
            if match:
                return min(map(int, re.findall(rb"(?<![.\d])\d+", match[1])))
    return 0
