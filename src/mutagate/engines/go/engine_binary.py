"""Building the engine's Go half."""

import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

from mutagate.project.job import Job
from mutagate.system.hashing import file_digest, value_digest

_BUILD_ENV = {
    "GOFLAGS": "-buildvcs=false",
    "GOWORK": "off",
    "GOTOOLCHAIN": "local",
    "GOOS": "",
    "GOARCH": "",
    "CGO_ENABLED": "0",
}


def engine_binary(job: Job, settings: Mapping[str, str]) -> Path:
    """Built on first use, once for each toolchain: it has to read that toolchain's export data."""
    import platformdirs

    paths = sorted(Path(__file__).with_name("engine").iterdir())
    sources = [path for path in paths if not path.name.endswith(("go.mod", "_test.go"))]
    key = value_digest([settings["GOVERSION"], settings.get("GOEXPERIMENT"), *map(file_digest, sources)])
    binary = platformdirs.user_cache_path("mutagate") / f"go-engine-{key[:16]}"
    if binary.exists():
        return binary
    job.progress("building the Go engine, once")
    # Without a go.mod, go/types runs with the toolchain's own defaults, and so knows its newest features.
    folder = job.scratch / "engine"
    folder.mkdir()
    for path in sources:
        shutil.copy(path, folder)
    binary.parent.mkdir(parents=True, exist_ok=True)
    draft = binary.with_name(f"{binary.name}.{uuid.uuid4().hex[:8]}")
    go = Path(settings["GOROOT"], "bin", "go")
    job.runner.check(
        [str(go), "build", "-o", str(draft), *map(str, sorted(folder.glob("*.go")))], folder, env=_BUILD_ENV
    )
    draft.replace(binary)
    return binary
