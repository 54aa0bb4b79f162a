"""The installed Go toolchain, and what it counts as source. Both Go adapters need these."""

import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from mutagate.project.globs import Globs
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.source_rules import SourceRules
from mutagate.system.errors import Code, Unsupported
from mutagate.system.hashing import file_digest
from mutagate.system.versions import require_version

_IGNORED = ("**/@(testdata|vendor)", "**/[._]*")
GO_IGNORED = Globs(_IGNORED)
GO_SOURCES = SourceRules(suffixes=(".go",), tests=("**/*_test.go",), not_sources=_IGNORED)

GO_TEST = ("test", "-vet=off", "-count=1", "-failfast")

_INSTALL = "Install Go 1.22 or later."
_SETTINGS = "GOVERSION GOROOT GOOS GOARCH GOAMD64 GOFLAGS GOEXPERIMENT GOWORK CGO_ENABLED CC CGO_CFLAGS CGO_LDFLAGS"
_LOCAL_PATH = re.compile(r"""(?:=>|^\s*use|^)\s*["`]?((?:\.\.?|/[^/\s])[^\s"`]*)""", re.MULTILINE)


def go_settings(job: Job, go: list[str]) -> dict[str, str]:
    output = job.probe([*go, "env", "-json", *_SETTINGS.split()], _INSTALL)
    try:
        settings = msgspec.json.decode(output, type=dict[str, str])
    except msgspec.DecodeError:
        raise Unsupported(Code.UNSUPPORTED_VERSION, f"`go env -json` printed no settings. {_INSTALL}") from None
    require_version("Go", settings.get("GOVERSION", ""), (1, 22), (2,), _INSTALL)
    return settings


def enclosing_module(folder: Path) -> Path | None:
    for parent in (folder, *folder.parents):
        if (parent / "go.mod").is_file():
            return parent
    return None


def go_fingerprint(port: Port, settings: Mapping[str, str]) -> object:
    """go.mod and go.sum pin all dependencies but those in local folders, which are hashed too."""
    manifests = {port.root / file for file in port.files if file.endswith("go.mod")}
    manifests.add(Path(settings.get("GOWORK") or "off"))
    local_modules = set()
    if module := enclosing_module(port.workdir):
        manifests.add(module / "go.mod")
        local_modules.add(module)
    for manifest in filter(Path.is_file, manifests):
        for path in _LOCAL_PATH.findall(manifest.read_text("utf-8", "replace")):
            local_modules.add((manifest.parent / path).resolve())
    paths = set(manifests)
    for folder in local_modules:
        if not folder.is_relative_to(port.folder):
            paths.update(folder.rglob("*.go"), folder.rglob("*.mod"))
    return [{**settings, "GOWORK": ""}, sorted(map(file_digest, filter(Path.is_file, paths)))]
