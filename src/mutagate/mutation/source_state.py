"""The state of a port's sources, tests and tracked files; not of stray ones, such as other shards' records."""

from mutagate.adapters import ADAPTERS
from mutagate.adapters.generic import ReportGate
from mutagate.project.port import Port
from mutagate.source.languages import LANGUAGES
from mutagate.system import files
from mutagate.system.errors import MutagateError


def code_digest(port: Port, digests: dict[str, str] | None = None) -> str:
    code = _code(port, port.digests() if digests is None else digests)
    return files.value_digest([files.file_digest(port.workspace.gate_path(port.name)), code])[:16]


def check_unchanged(port: Port, before: dict[str, str]) -> None:
    after = port.digests()
    if changed := _code(port, {file: digest for file, digest in before.items() if after.get(file) != digest}):
        raise MutagateError(
            f"{min(changed)} changed during the run, so the verdicts may not be for it. Run the gate again; "
            "if the tool or a test changed it, set `sandbox: true`."
        )


def _code(port: Port, digests: dict[str, str]) -> dict[str, str]:
    git, gate = port.workspace.git, port.gate
    suffixes = ADAPTERS[gate.tool].suffixes or tuple(LANGUAGES)
    visible = git.not_ignored() if digests else None
    report = (
        files.within(port.root, port.workdir / gate.report) if isinstance(gate, ReportGate) and gate.report else None
    )
    return {
        file: digest
        for file, digest in digests.items()
        if file != report
        and (file in git.tracked or (file.endswith(suffixes) and (visible is None or file in visible)))
    }
