"""The state of a port's sources, tests and tracked files; not of stray ones, such as other shards' records."""

from mutagate.adapters import tool_of
from mutagate.project.port import Port
from mutagate.source.languages import LANGUAGES
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.hashing import file_digest, value_digest


def code_digest(port: Port) -> str:
    gate_file = file_digest(port.workspace.gate_path(port.name))
    return value_digest([gate_file, _only_code(port, port.digests())])[:16]


def check_unchanged(port: Port, before: dict[str, str]) -> None:
    after = port.digests()
    changed = _only_code(port, {file: digest for file, digest in before.items() if after.get(file) != digest})
    if changed:
        raise MutagateError(
            Code.CHANGED_DURING_RUN,
            f"{min(changed)} changed during the run, so the verdicts may not be for it. Run the gate again; "
            "if the tool or a test changed it, set `sandbox: true`.",
        )


def _only_code(port: Port, digests: dict[str, str]) -> dict[str, str]:
    git = port.workspace.git
    suffixes = tool_of(port).sources.suffixes or tuple(LANGUAGES)
    report = port.gate.report_file()
    if report:
        report = files.within(port.root, port.workdir / report)
    code = {}
    for file in git.not_ignored(digests):
        if file != report and (file in git.tracked or file.endswith(suffixes)):
            code[file] = digests[file]
    return code
