"""What StrykerJS and Stryker.NET have in common."""

from collections.abc import Iterable
from pathlib import Path

from mutagate.project.job import Job


def find_user_config(job: Job, usual_names: Iterable[str]) -> Path | None:
    """`usual_names` are those that the tool looks for, in its order."""
    if path := job.config_path():
        return path
    for name in usual_names:
        if (job.port.workdir / name).is_file():
            return job.port.workdir / name
    return None
