"""The `go` command: finding packages, building test binaries, and building the engine's Go half."""

import contextlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from mutagate.adapters.base import Adapter, Job, require_version
from mutagate.system import files
from mutagate.system.errors import Unsupported
from mutagate.system.process.runner import Outcome

INSTALL = "Install Go 1.22 or later."

T = TypeVar("T")
_SETTINGS = "GOVERSION GOROOT GOOS GOARCH GOAMD64 GOFLAGS GOEXPERIMENT GOWORK CGO_ENABLED CC CGO_CFLAGS CGO_LDFLAGS"
_VALUED_TEST_FLAGS = ("run", "skip", "count", "parallel", "cpu", "shuffle", "timeout")
_PLAIN_TEST_FLAGS = ("short", "v", "failfast", "fullpath")
_REFUSED_FLAGS = (
    "cover",
    "covermode",
    "coverpkg",
    "coverprofile",
    "overlay",
    "json",
    "bench",
    "fuzz",
    "exec",
    "o",
    "c",
)
# The compiler and the linker live for a moment, and spend a third of it collecting garbage.
_BUILD_ENV = {"GOGC": "400"}


class Module(Struct, rename="pascal"):
    go_version: str = "1.16"


class Package(Struct, rename="pascal"):
    import_path: str
    dir: str = ""
    go_files: list[str] = []
    cgo_files: list[str] = []
    ignored_go_files: list[str] = []
    test_go_files: list[str] = []
    x_test_go_files: list[str] = []
    imports: list[str] = []
    test_imports: list[str] = []
    x_test_imports: list[str] = []
    export: str = ""
    module: Module | None = None

    @property
    def has_tests(self) -> bool:
        return bool(self.test_go_files or self.x_test_go_files)


class Flags(NamedTuple):
    """`go test` flags, by who reads them."""

    build: list[str]
    test: list[str]
    run: str  # the user's -run


def split_flags(args: Iterable[str]) -> Flags:
    build: list[str] = []
    test: list[str] = []
    run, words = "", iter(args)
    for word in words:
        name, has_value, value = word.lstrip("-").removeprefix("test.").partition("=")
        if not word.startswith("-"):
            build.append(word)
        elif name in _REFUSED_FLAGS:
            raise Unsupported(f"`{word}` does not work with the Go engine. Remove it from `args`.")
        elif name == "args":
            test += words
        elif name in _VALUED_TEST_FLAGS:
            value = value if has_value else next(words, "")
            run = value if name == "run" else run
            # The deadline is kept outside: a timer in the binary stops the runtime from seeing a deadlock.
            test += [] if name in ("run", "timeout") else [f"-test.{name}={value}"]
        elif name in _PLAIN_TEST_FLAGS:
            test += [] if name == "failfast" else [f"-test.{name}{has_value}{value}"]
        else:
            build.append(word)
    return Flags(build, test, run)


def go_settings(adapter: Adapter[Any], go: list[str]) -> dict[str, str]:
    said = adapter.probe([*go, "env", "-json", *_SETTINGS.split()], INSTALL)
    try:
        settings = msgspec.json.decode(said, type=dict[str, str])
    except msgspec.DecodeError:
        raise Unsupported(f"`go env -json` printed no settings. {INSTALL}") from None
    require_version("Go", settings.get("GOVERSION", ""), (1, 22), (2,), INSTALL)
    return settings


def fingerprint(adapter: Adapter[Any], settings: Mapping[str, str]) -> object:
    """go.mod and go.sum pin all dependencies but those in local folders, which are hashed too."""
    workdir, root = adapter.port.workdir, adapter.port.root
    above = [folder / "go.mod" for folder in (workdir, *workdir.parents) if (folder / "go.mod").is_file()][:1]
    manifests = {
        *above,
        Path(settings.get("GOWORK") or "off"),
        *(root / f for f in adapter.port.files if f.endswith("go.mod")),
    }
    folders = {manifest.parent for manifest in above}
    for manifest in filter(Path.is_file, manifests):
        local = re.findall(
            r"""(?:=>|^\s*use|^)\s*["`]?((?:\.\.?|/[^/\s])[^\s"`]*)""", manifest.read_text("utf-8", "replace"), re.M
        )
        folders |= {(manifest.parent / path).resolve() for path in local}
    outside = [folder for folder in folders if not folder.is_relative_to(adapter.port.folder)]
    paths = {*manifests, *(path for folder in outside for path in folder.rglob("*") if path.suffix in (".go", ".mod"))}
    return [dict(settings) | {"GOWORK": ""}, sorted(files.file_digest(path) for path in paths if path.is_file())]


class Go:
    def __init__(self, job: Job, command: list[str], settings: Mapping[str, str], flags: Flags) -> None:
        self.job = job
        self.settings = settings
        self.flags = flags
        self._command = command
        given = " ".join([*flags.build, settings.get("GOFLAGS", "")])
        self._no_debug_info = [flag for flag in ("-ldflags=-s -w", "-gcflags=-dwarf=false") if flag[:8] not in given]

    def packages(self, module: Path) -> list[Package]:
        return self._list(module, ["./..."])

    def exports(self, package: Package) -> dict[str, str]:
        """The export data of what the package, its tests and the switch import."""
        paths = sorted({*package.imports, *package.test_imports, "os", "strconv", "strings"} - {"C"})
        return {found.import_path: found.export for found in self._list(Path(package.dir), ["-export", *paths])}

    def build(self, package: Package, overlay: Path | None, *, record: bool = True) -> tuple[Path | None, Outcome]:
        """The package's test binary, or for a package with no tests just a path; None if the code does not compile."""
        binary = self.job.scratch / f"{uuid.uuid4().hex[:12]}.test"
        verb = ["test", "-c", "-vet=off", "-o", str(binary)] if package.has_tests else ["build", "-o", os.devnull]
        argv = [
            *self._command,
            *verb,
            *self._no_debug_info,
            *self.flags.build,
            *([f"-overlay={overlay}"] if overlay else []),
            ".",
        ]
        start = self.job.runner.run if record else self.job.runner.capture
        outcome = start(argv, Path(package.dir), env=_BUILD_ENV)
        if outcome.exit_code == 0 and (binary.exists() or not package.has_tests):
            return binary, outcome
        if outcome.exit_code == 0 or outcome.stopped or not re.search(r"\.\w+:\d+(:\d+)?: ", outcome.output):
            raise self.job.runner.failure(f"go could not build {package.import_path}. Mend what it reports", outcome)
        return None, outcome

    def overlay(self, replacements: Mapping[str, str]) -> Path:
        path = self.job.scratch / f"{uuid.uuid4().hex[:12]}.json"
        path.write_text(json.dumps({"Replace": replacements}))
        return path

    def engine(self) -> Path:
        """Built on first use, once for each toolchain: it has to read that toolchain's export data."""
        import platformdirs

        sources = sorted(path for path in Path(__file__).with_name("engine").iterdir() if path.name != "go.mod")
        key = files.value_digest(
            [self.settings["GOVERSION"], self.settings.get("GOEXPERIMENT"), *map(files.file_digest, sources)]
        )
        binary = platformdirs.user_cache_path("mutagate") / f"go-engine-{key[:16]}"
        if not binary.exists():
            self.job.progress("building the Go engine, once")
            # Without a go.mod, go/types runs with the toolchain's own defaults, and so knows its newest features.
            folder = self.job.scratch / "engine"
            folder.mkdir()
            names = [shutil.copy(path, folder) for path in sources]
            env = {
                "GOFLAGS": "-buildvcs=false",
                "GOWORK": "off",
                "GOTOOLCHAIN": "local",
                "GOOS": "",
                "GOARCH": "",
                "CGO_ENABLED": "0",
            }
            go = str(Path(self.settings["GOROOT"], "bin", "go"))
            binary.parent.mkdir(parents=True, exist_ok=True)
            draft = binary.with_name(f"{binary.name}.{uuid.uuid4().hex[:8]}")
            self.job.runner.check(
                [go, "build", "-o", str(draft), *(str(n) for n in names if str(n).endswith(".go"))], folder, env=env
            )
            draft.replace(binary)
        return binary

    def answer(self, argv: list[str], cwd: Path, shape: type[T], *, stream: bool = False) -> T:
        """The JSON that a command prints; with `stream`, its objects one after another as a list."""
        outcome = self.job.runner.capture(argv, cwd)
        text = "[" + outcome.stdout.replace("}\n{", "},{") + "]" if stream else outcome.stdout
        if outcome.exit_code == 0 and outcome.stdout + outcome.stderr:
            with contextlib.suppress(msgspec.DecodeError):
                return msgspec.json.decode(text, type=shape)
        what = "was stopped at the `timeout`" if outcome.stopped else f"gave no answer (exit {outcome.exit_code})"
        raise self.job.runner.failure(
            f"`{Path(argv[0]).name}` {what}. Check that `go vet ./...` passes in {cwd}", outcome
        )

    def _list(self, cwd: Path, arguments: list[str]) -> list[Package]:
        fields = ",".join(
            field.encode_name
            for field in msgspec.structs.fields(Package)
            if field.name != "export" or "-export" in arguments
        )
        return self.answer(
            [*self._command, "list", "-e", f"-json={fields}", *self.flags.build, *arguments],
            cwd,
            list[Package],
            stream=True,
        )
