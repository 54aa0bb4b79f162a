"""The file in which a gate's verdicts are kept. No release reads another's, so its format is free to change."""

import contextlib
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

import mutagate
from mutagate.adapters.base import Toolchain
from mutagate.core.mutant import LeftOut, Mutant, TestId
from mutagate.mutation.reuse.evidence import Evidence
from mutagate.mutation.reuse.snapshot import Snapshot
from mutagate.project.port import Port
from mutagate.system import files
from mutagate.system.hashing import file_digest, value_digest
from mutagate.system.redaction import redactor

# The keys of a gate that only say how its mutants are judged.
JUDGING_KEYS = (
    "ignore",
    "ignore_noise",
    "rules_off",
    "limits",
    "policy",
    "timeouts",
    "crashes",
    "recheck",
    "unmutated",
    "informational",
    "challenge",
    "timeout",
    "verify",
    "audit",
    "judge",
    "at_risk",
)


class TokenPlace(NamedTuple):
    """Where a mutant starts, in terms that outlast a formatter."""

    token: int  # counted from the first of its unit
    offset: int
    original: str  # a hash of the text that it replaces


class StoredVerdict(Struct, omit_defaults=True, gc=False):
    """A mutant, at its place in the stored snapshot."""

    mutant: Mutant
    unit: str
    place: TokenPlace | None = None
    # These four are about the last time that it was detected, and stay when it survives later.
    was_detected: bool = False
    witnesses: tuple[str, ...] = ()  # the tests that it took; none if that may be any
    last_proof: tuple[TestId, ...] = ()
    runs_at_start: bool = False
    survived_at: str = ""  # a commit at which a full run found it undetected
    seconds: float = 0
    stale: str = ""  # why it has to be tested again
    stale_without_entry: str = ""  # the same, for a survivor that need not be while an entry excuses it
    was_considered: bool = False  # by the stage that checks the tool's verdicts


class StoreFile(Struct, kw_only=True):
    """All verdicts are for one snapshot, unless they are marked as stale."""

    release: str
    environment: str = ""  # a digest of the gate's settings and the toolchain; empty if nothing may be reused
    snapshot: Snapshot = {}
    verdicts: list[StoredVerdict] = []
    listed_units: set[str] = set()  # those of which every mutant is in `verdicts`
    tested_units: set[str] = set()  # those that the last run was to test
    evidence: Evidence = msgspec.field(default_factory=Evidence)
    unaudited: list[str] = []  # the files that changed since reused kills were last audited
    former_killers: dict[str, list[TestId]] = {}  # of the units that changed
    edited_tests: set[str] = set()  # since the last run that tested all that was stale
    suite_has_passed: bool = False  # on this snapshot
    mutable_files: list[str] = []
    left_out: list[LeftOut] = []
    notes: list[str] = []
    tool_version: str | None = None


class Known(NamedTuple):
    """What a store knows of the code as it is now."""

    snapshot: Snapshot
    evidence: Evidence
    verdicts: list[StoredVerdict]
    listed_units: set[str]


def environment_digest(port: Port, toolchain: Toolchain) -> str:
    if toolchain.fingerprint is None:
        return ""
    settings = {key: value for key, value in msgspec.to_builtins(port.gate).items() if key not in JUDGING_KEYS}
    links = {file: sorted(names) for file, names in port.files.items() if names != [port.entry_path(file)]}
    return value_digest([settings, links, toolchain.fingerprint])


def store_path(port: Port) -> Path:
    return port.workspace.state / "cache" / f"{port.name}.json"


def load(port: Port) -> tuple[StoreFile, list[str]]:
    """A file that is damaged or of another release is set aside, and a note says so."""
    path = store_path(port)
    data = path.read_bytes() if path.is_file() else b""
    stored = from_json(data)
    if stored or not data:
        return stored or StoreFile(release=_release()), []
    set_aside = path.replace(path.with_suffix(".unreadable"))
    note = f"The stored verdicts were damaged or of another release, and are now {port.workspace.relative(set_aside)}."
    return StoreFile(release=_release()), [note]


def from_json(data: bytes) -> StoreFile | None:
    with contextlib.suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        stored = msgspec.json.decode(data, type=StoreFile)
        if stored.release == _release() and all(_has_unit(stored.snapshot, verdict) for verdict in stored.verdicts):
            return stored
    return None


def _has_unit(snapshot: Snapshot, verdict: StoredVerdict) -> bool:
    file, _, key = verdict.unit.partition("\0")
    return file == verdict.mutant.file and file in snapshot and key in snapshot[file].units


def save(port: Port, stored: StoreFile) -> None:
    port.workspace.state_folder("cache")
    files.write_atomically(store_path(port), msgspec.json.encode(stored))


@cache
def _release() -> str:
    """Stands for mutagate's version, and also tells apart two installs from git."""
    paths = Path(mutagate.__file__).parent.rglob("*")
    return value_digest(sorted(file_digest(path) for path in paths if path.suffix in (".py", ".go", ".txt", ".scm")))


def exported(port: Port) -> dict[str, Any] | None:
    """The saved store, as a shard's record carries it to `merge`."""
    saved, _ = load(port)
    redact = cache(redactor({**os.environ, **port.env}))
    for verdict in saved.verdicts:
        verdict.mutant.detail = redact(verdict.mutant.detail)
    return dict(msgspec.to_builtins(saved)) if saved.environment else None
