"""The folder of run records."""

import datetime
import json
import platform
import re
import shutil
import time
import uuid
from collections.abc import Mapping
from pathlib import Path

import msgspec

from mutagate import __version__
from mutagate.project.walk import MOVED_FOLDER, OWN_MARKER
from mutagate.project.workspace import Workspace, ignore_in_git
from mutagate.record.schema import VERSION, GateRecord, GitState, RunRecord
from mutagate.source.checkout import Checkout
from mutagate.system import files
from mutagate.system.clock import now
from mutagate.system.errors import Code, MutagateError
from mutagate.system.interrupts import raise_if_interrupted

KEPT_RUNS = 20

_RUN_ID = re.compile(r"\d{8}T\d{6}-\d{6}-[0-9a-f]{4}")
_VERDICTS = "verdicts.txt"  # the gates that reached one, so that finding a result needs no record read


def encode(record: RunRecord) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def read_record(path: Path) -> RunRecord:
    if path.is_dir():
        path /= "report.json"
    data = files.read_json(path, dict[str, object], "run record", Code.INVALID_RECORD)
    run_id = str(data.get("run_id"))
    if "gates" not in data and _RUN_ID.fullmatch(run_id):  # latest.json
        return read_record(path.parent / run_id)
    if data.get("version", VERSION) != VERSION:
        message = f"{path}: this mutagate reads records of version {VERSION}. Upgrade mutagate."
        raise MutagateError(Code.NEWER_FORMAT, message)
    try:
        return msgspec.json.decode(msgspec.json.encode(data), type=RunRecord)  # which refuses what UTF-8 cannot hold
    except (msgspec.ValidationError, ValueError, OverflowError) as error:
        raise MutagateError(
            Code.INVALID_RECORD, f"{path}: not a run record: {error}. Name a run's report.json."
        ) from None


class RunStore:
    """The output folder, which holds one folder for each run."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.folder = workspace.output

    def begin(self) -> RunRecord:
        """A record with no gates, and its folder: made first, so that a folder that cannot be written costs no run."""
        git = self._workspace.git
        record = RunRecord(
            version=VERSION,
            run_id=f"{datetime.datetime.now(datetime.UTC):%Y%m%dT%H%M%S-%f}-{uuid.uuid4().hex[:4]}",
            started=now(),
            git=None if git.problem else GitState(git.commit_of("HEAD"), git.is_dirty()),
            git_prefix=git.prefix(),
            platform=f"{platform.system()} {platform.machine()}",
            mutagate_version=__version__,
            gates=[],
        )
        holds_nothing_else = self.folder == self._workspace.state or not any(self.folder.glob("*"))
        (self.folder / record.run_id).mkdir(parents=True)
        _mark_as_ours(self.folder / record.run_id)
        if holds_nothing_else:
            _mark_as_ours(self.folder)
        return record

    def finish(self, record: RunRecord, sources: Mapping[str, str], pages: Mapping[str, bytes]) -> Path:
        """Saves the record as the latest, and returns the path of its report.json."""
        raise_if_interrupted()
        folder = self.folder / record.run_id
        for name, content in pages.items():
            (folder / name).write_bytes(content)
        (folder / "sources.json").write_bytes(msgspec.json.encode(sources))
        files.write_atomically(folder / "report.json", encode(record))
        (folder / _VERDICTS).write_text("\n".join(gate.name for gate in record.gates if gate.has_verdict), "utf-8")
        pointer = {"run_id": record.run_id, "report": f"{record.run_id}/report.json"}
        files.write_atomically(self.folder / "latest.json", json.dumps(pointer).encode() + b"\n")
        self._remove_old_runs()
        return folder / "report.json"

    def path_of(self, run: str | None) -> Path:
        """A run given by its id or as a path; the latest if none is given."""
        if run is None or (run == "latest" and not Path(run).exists()):
            if not (self.folder / "latest.json").exists():
                raise MutagateError(Code.NO_RESULT, f"no run in {self.folder} yet. Start one with `mutagate run`.")
            return self.folder / "latest.json"
        if _RUN_ID.fullmatch(run) and not Path(run).exists():
            return self.folder / run
        return Path(run)

    def read(self, run: str | None) -> RunRecord:
        return read_record(self.path_of(run))

    def latest_result(self, name: str) -> GateRecord | None:
        for folder in self._run_folders():
            if name in _gates_with_verdict(folder):
                return next(gate for gate in read_record(folder).gates if gate.name == name)
        return None

    def sources_of(self, record: RunRecord) -> dict[str, str]:
        """The text of each mutated file as the run saw it: kept with the run, or still so in the checkout."""
        kept = self.folder / record.run_id / "sources.json"
        if _RUN_ID.fullmatch(record.run_id) and kept.is_file():
            return files.read_json(kept, dict[str, str], "copy of the sources", Code.INVALID_RECORD)
        checkout = Checkout(self._workspace.root)
        sources = {}
        for gate in record.gates:
            for file, digest in gate.sources.items():
                if source := checkout.find_unchanged(file, digest):
                    sources[file] = source.text
        return sources

    def _run_folders(self) -> list[Path]:
        """Newest first."""
        return [folder for folder in sorted(self.folder.glob("*"), reverse=True) if _RUN_ID.fullmatch(folder.name)]

    def _remove_old_runs(self) -> None:
        have_newer_result: set[str] = set()
        for age, folder in enumerate(self._run_folders()):
            gates = _gates_with_verdict(folder)
            is_needed = _may_be_running(folder) or any(folder.glob(f"**/{MOVED_FOLDER}"))
            if age >= KEPT_RUNS and have_newer_result.issuperset(gates) and not is_needed:
                shutil.rmtree(folder, ignore_errors=True)
            have_newer_result.update(gates)


def _mark_as_ours(folder: Path) -> None:
    ignore_in_git(folder)
    (folder / OWN_MARKER).touch()  # keeps it out of any port's files


def _gates_with_verdict(folder: Path) -> list[str]:
    if not (folder / _VERDICTS).exists():
        return []
    return (folder / _VERDICTS).read_text("utf-8").splitlines()


def _may_be_running(folder: Path) -> bool:
    if (folder / _VERDICTS).exists() or not folder.exists():
        return False
    return time.time() - folder.stat().st_mtime < datetime.timedelta(days=1).total_seconds()
