"""The file that `mutagate plan` writes, from which all shards of a run compute the same split."""

from pathlib import Path

from msgspec import Struct

from mutagate.mutation.plan import RunPlan
from mutagate.mutation.shards import PartSeconds
from mutagate.mutation.source_state import code_digest
from mutagate.project.port import Port
from mutagate.record.shard_checks import shard_error
from mutagate.system import files
from mutagate.system.errors import Code


class GateWork(Struct):
    """What one gate has to test. Only `run --plan` of the same release reads it."""

    code_digest: str
    plan: RunPlan
    seconds: PartSeconds


class WorkPlan(Struct):
    """The work of a run, and the number of shards that it calls for."""

    shards: int
    seconds: float  # an estimate, for all shards together
    gates: dict[str, GateWork]
    since: str | None = None  # the merge base


def total_seconds(work: GateWork) -> float:
    return sum(sum(parts.values()) for parts in work.seconds.values())


def read_plan(path: Path) -> WorkPlan:
    return files.read_json(path, WorkPlan, "plan", Code.WRONG_SHARDS)


def read_work(path: Path, port: Port) -> GateWork:
    work = read_plan(path).gates.get(port.name)
    if work is None or work.code_digest != code_digest(port):
        raise shard_error(f"{path} is not a plan for {port.name} at this commit. Run `mutagate plan` again.")
    return work
