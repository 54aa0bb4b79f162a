"""Adding each port's tool to the project."""

import shlex

from mutagate.adapters import tool_of
from mutagate.adapters.detection import InstallStep
from mutagate.mutation.session import new_job
from mutagate.project.port import Port
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.project.workspace import Workspace
from mutagate.system.process.log import CommandLog
from mutagate.system.progress import Progress, no_progress
from mutagate.system.tempdir import scratch_folder


def missing_steps(port: Port) -> list[InstallStep]:
    with scratch_folder() as logs, new_job(port, RunContext(RunOptions(), CommandLog(logs), no_progress)) as job:
        return tool_of(port).install_steps(job)


def shell_text(step: InstallStep, workspace: Workspace) -> str:
    """The step as it is typed in the repository's root."""
    if step.folder == workspace.root:
        return shlex.join(step.argv)
    return f"(cd {shlex.quote(workspace.relative(step.folder))} && {shlex.join(step.argv)})"


def run_steps(port: Port, progress: Progress) -> None:
    # Asked anew, since another gate of the same project may have installed the tool by now.
    steps = missing_steps(port)
    with scratch_folder() as logs, new_job(port, RunContext(RunOptions(), CommandLog(logs), progress)) as job:
        for step in steps:
            progress(f"installing: {job.runner.shown(step.argv)}")
            job.runner.check(step.argv, step.folder)
