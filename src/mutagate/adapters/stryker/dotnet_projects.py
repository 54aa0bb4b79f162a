"""What the C# project files of a port say."""

import fnmatch
import os
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mutagate.project.port import Port
from mutagate.system.errors import Code
from mutagate.system.xml_files import read_xml

_TEST_PACKAGES = re.compile(
    r"Microsoft\.NET\.Test\.Sdk|MSTest(\.TestAdapter)?|NUnit3TestAdapter|TUnit|xunit(\.v3(\.mtp.*)?|\.runner\.visualstudio)?",
    re.IGNORECASE,
)


_ONLY_ON_MTP = re.compile(r"TUnit|xunit\.v3.*", re.IGNORECASE)


class CSharpProject(NamedTuple):
    """A .csproj file."""

    path: Path  # from the repository root
    is_test: bool
    linked_names: list[str]  # globs for the names of the files that it compiles from other folders
    references: list[Path]  # other project files, from the repository root
    frameworks: list[str]
    needs_mtp: bool  # its tests run on Microsoft.Testing.Platform, and not under vstest


def read_projects(port: Port) -> list[CSharpProject]:
    return [read_project(port.root, Path(file)) for file in port.files if file.endswith(".csproj")]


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


def read_project(root: Path, path: Path) -> CSharpProject:
    documents = _with_imported_settings(root, path)
    own = documents[0]
    packages = _included(own, "PackageReference")
    for shared in documents[1:]:
        packages += _included(shared, "PackageReference", only_unconditional=True)
    has_mstest_sdk = own.get("Sdk", "").startswith("MSTest.Sdk")
    is_test = has_mstest_sdk or any(map(_TEST_PACKAGES.fullmatch, packages))
    if declared := own.findtext(".//{*}IsTestProject"):
        is_test = declared.strip().lower() == "true"

    linked = [item for item in _included(own, "Compile") if ".." in item or "$(" in item]
    return CSharpProject(
        path,
        is_test,
        linked_names=[item.rpartition("/")[2] for item in linked],
        references=[Path(os.path.normpath(path.parent / item)) for item in _included(own, "ProjectReference")],
        frameworks=_frameworks(documents),
        needs_mtp=has_mstest_sdk or any(map(_ONLY_ON_MTP.fullmatch, packages)),
    )


def _with_imported_settings(root: Path, path: Path) -> list[Element]:
    """The project file, then each Directory.Build.props above it."""
    paths = [root / path, *(root / folder / "Directory.Build.props" for folder in path.parents)]
    return [read_xml(file, Code.INVALID_TOOL_CONFIG, "Fix the project file.") for file in paths if file.is_file()]


def _included(document: Element, tag: str, *, only_unconditional: bool = False) -> list[str]:
    values = []
    for group in document.iterfind("{*}ItemGroup" if only_unconditional else ".//{*}ItemGroup"):
        for item in group.iterfind(f"{{*}}{tag}"):
            if not (only_unconditional and (group.get("Condition") or item.get("Condition"))):
                values += item.get("Include", "").replace("\\", "/").split(";")
    return values


def _frameworks(documents: list[Element]) -> list[str]:
    """Those of the first file that names any, under whatever condition."""
    for document in documents:
        elements = [*document.iterfind(".//{*}TargetFramework"), *document.iterfind(".//{*}TargetFrameworks")]
        if names := re.findall(r"\bnet[\w.-]+", ";".join(element.text or "" for element in elements)):
            return list(dict.fromkeys(names))
    return []
