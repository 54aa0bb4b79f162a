import os
import shutil

import pytest

from tests.dotnet.support import RECORDINGS


@pytest.fixture
def dotnet(repo, tmp_path_factory):
    """The repository, with the stand-in for `dotnet` in front of the real one."""
    base = tmp_path_factory.getbasetemp()
    answers = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "msbuild-answers"
    answers.mkdir(exist_ok=True)
    variables = {"REAL_DOTNET": shutil.which("dotnet"), "ANSWERS": answers, "CALLS": repo.outside / "calls"}
    for variable, value in variables.items():
        repo.monkeypatch.setenv(variable, str(value))
    repo.install("dotnet.py", "dotnet")
    return repo


@pytest.fixture
def replay(example, dotnet):
    def start(name, **keys):
        recording, repo = RECORDINGS / name, example("csharp", **keys)
        if (recording / "changes.patch").exists():
            repo.git("apply", "--whitespace=nowarn", "--directory=ports/csharp", recording / "changes.patch")
        repo.monkeypatch.setenv("RECORDING", str(recording))
        return repo

    return start
