"""The folder of run records."""

import datetime
import json
import platform
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from mutagate import __version__
from mutagate.project.workspace import Workspace, ignore_in_git
from mutagate.record.schema import VERSION, GateRecord, RunRecord
from mutagate.source.file import Checkout
from mutagate.system import files
from mutagate.system.errors import MutagateError

KEPT_RUNS = 20

_RUN_ID = re.compile(r"\d{8}T\d{6}-\d{6}-[0-9a-f]{4}")
_VERDICTS = "verdicts.txt"  # the gates that reached one, so that finding a result needs no record read


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def encode(record: RunRecord) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def read_record(path: Path) -> RunRecord:
    path = path / "report.json" if path.is_dir() else path
    data = files.read_json(path, dict[str, object], "run record")
    if "gates" not in data and isinstance(data.get("run_id"), str) and _RUN_ID.fullmatch(str(data["run_id"])):
        return read_record(path.parent / str(data["run_id"]))  # latest.json
    if data.get("version", VERSION) != VERSION:
        raise MutagateError(f"{path}: this mutagate reads records of version {VERSION}. Upgrade mutagate.")
    try:
        return msgspec.json.decode(msgspec.json.encode(data), type=RunRecord)  # which refuses what UTF-8 cannot hold
    except (msgspec.ValidationError, ValueError, OverflowError) as error:
        raise MutagateError(f"{path}: not a run record: {error}. Name a run's report.json.") from None


class RunStore:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.folder = workspace.output

    def begin(self) -> RunRecord:
        """An empty record and its folder, made first so that a folder that cannot be written costs no run."""
        git = self._workspace.git
        run_id = f"{datetime.datetime.now(datetime.UTC):%Y%m%dT%H%M%S-%f}-{uuid.uuid4().hex[:4]}"
        record = RunRecord(
            version=VERSION, run_id=run_id, started=now(), git=git.state(), git_prefix=git.prefix(), gates=[]
        )
        record.platform, record.mutagate_version = f"{platform.system()} {platform.machine()}", __version__
        is_ours = self.folder == self._workspace.state or not any(self.folder.glob("*"))
        (self.folder / run_id).mkdir(parents=True)
        for folder in (self.folder / run_id, *([self.folder] if is_ours else ())):
            ignore_in_git(folder)
            (folder / ".mutagate").touch()  # keeps it out of any port's files
        return record

    def finish(self, record: RunRecord, sources: Mapping[str, str], pages: Mapping[str, str]) -> None:
        folder = self.folder / record.run_id
        for name, text in pages.items():
            (folder / name).write_bytes(text.encode())
        (folder / "sources.json").write_bytes(msgspec.json.encode(sources))
        files.write_atomically(folder / "report.json", encode(record))
        (folder / _VERDICTS).write_text("\n".join(gate.name for gate in record.gates if gate.has_verdict), "utf-8")
        pointer = {"run_id": record.run_id, "report": f"{record.run_id}/report.json"}
        files.write_atomically(self.folder / "latest.json", json.dumps(pointer).encode() + b"\n")
        self._remove_old_runs()

    def path_of(self, run: str | None) -> Path:
        """A run given by its id or as a path; the latest if none is given."""
        if run is None or (run == "latest" and not Path(run).exists()):
            if not (self.folder / "latest.json").exists():
                raise MutagateError(f"no run in {self.folder} yet. Start one with `mutagate run`.")
            return self.folder / "latest.json"
        return self.folder / run if _RUN_ID.fullmatch(run) and not Path(run).exists() else Path(run)

    def latest_result(self, name: str) -> GateRecord | None:
        for folder, names in self._runs():
            if name in names:
                return next(gate for gate in read_record(folder).gates if gate.name == name)
        return None

    def sources_of(self, record: RunRecord) -> dict[str, str]:
        """The text of each mutated file as the run saw it: kept with the run, or still so in the checkout."""
        kept = self.folder / record.run_id / "sources.json"
        if _RUN_ID.fullmatch(record.run_id) and kept.is_file():
            return files.read_json(kept, dict[str, str], "copy of the sources")
        checkout = Checkout(self._workspace.root)
        found = ((checkout.find(file), digest) for gate in record.gates for file, digest in gate.sources.items())
        return {source.file: source.text for source, digest in found if source and source.digest == digest}

    def _runs(self) -> Iterator[tuple[Path, list[str]]]:
        """Newest first."""
        for folder in sorted(self.folder.glob("*"), reverse=True):
            if _RUN_ID.fullmatch(folder.name):
                verdicts = folder / _VERDICTS
                yield folder, verdicts.read_text("utf-8").splitlines() if verdicts.exists() else []

    def _remove_old_runs(self) -> None:
        yesterday = (datetime.datetime.now() - datetime.timedelta(days=1)).timestamp()
        has_result: set[str] = set()
        for age, (folder, names) in enumerate(self._runs()):
            may_be_running = (
                not (folder / _VERDICTS).exists() and folder.exists() and folder.stat().st_mtime > yesterday
            )
            if age >= KEPT_RUNS and has_result.issuperset(names) and not may_be_running:
                shutil.rmtree(folder, ignore_errors=True)
            has_result.update(names)
