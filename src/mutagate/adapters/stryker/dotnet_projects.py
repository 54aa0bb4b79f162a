"""What the C# project files of a port say."""

import fnmatch
import re
from pathlib import Path
from typing import NamedTuple

from mutagate.project.port import Port
from mutagate.system.errors import Code
from mutagate.system.xml_files import read_xml

_TEST_PACKAGES = re.compile(
    r"Microsoft\.NET\.Test\.Sdk|MSTest(\.TestAdapter)?|NUnit3TestAdapter|TUnit|xunit(\.v3(\.mtp.*)?|\.runner\.visualstudio)?",
    re.IGNORECASE,
)


class CSharpProject(NamedTuple):
    """A .csproj file."""

    path: Path  # from the repository root
    is_test: bool
    linked_names: list[str]  # globs for the names of the files that it compiles from other folders


def read_projects(port: Port) -> list[CSharpProject]:
    return [_read_project(port, Path(file)) for file in port.files if file.endswith(".csproj")]


def project_of(file: str, projects: list[CSharpProject]) -> CSharpProject | None:
    """The innermost project whose folder holds the file."""
    holding = [project for project in projects if Path(file).is_relative_to(project.path.parent)]
    return max(holding, key=lambda project: len(project.path.parts), default=None)


def is_linked(file: str, projects: list[CSharpProject]) -> bool:
    """Whether a project may compile the file from outside its own folder."""
    for project in projects:
        if any(fnmatch.fnmatchcase(Path(file).name, name) for name in project.linked_names):
            return True
    return bool(projects) and project_of(file, projects) is None


def _read_project(port: Port, path: Path) -> CSharpProject:
    root = read_xml(port.root / path, Code.INVALID_TOOL_CONFIG, "Fix the project file.")
    is_test = root.get("Sdk", "").startswith("MSTest.Sdk")
    for package in root.iterfind(".//{*}PackageReference"):
        is_test = is_test or bool(_TEST_PACKAGES.fullmatch(package.get("Include", "")))
    if declared := root.findtext(".//{*}IsTestProject"):
        is_test = declared.strip().lower() == "true"
    linked_names = []
    for item in root.iterfind(".//{*}Compile"):
        for included in item.get("Include", "").replace("\\", "/").split(";"):
            if ".." in included or "$(" in included:
                linked_names.append(included.rpartition("/")[2])
    return CSharpProject(path, is_test, linked_names)
