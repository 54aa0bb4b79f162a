import os
import shutil
import subprocess
import sys

import filelock
import pytest

from tests.support import PROJECT, Repo


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"`{program}` is not installed")


@pytest.fixture
def repo(tmp_path, monkeypatch, capfd):
    """An empty git repository, as the current folder."""
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("MUTAGATE_COPIES_DIR", str(tmp_path / "copies"))
    root = tmp_path.resolve() / "repo"
    root.mkdir()
    monkeypatch.chdir(root)
    return Repo(root, monkeypatch, capfd)


@pytest.fixture(scope="session")
def node_modules(tmp_path_factory):
    """The TypeScript port's dependencies, installed once for all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "npm"
    with filelock.FileLock(f"{folder}.lock"):
        if not (folder / "done").exists():
            shutil.copytree(
                PROJECT / "ports/typescript", folder, ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True
            )
            subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=folder, check=True, capture_output=True)
            (folder / "done").touch()
    return folder / "node_modules"


@pytest.fixture
def example(repo, request):
    """Copies an example port into the repository, with its allowlist and a gate that needs no set-up.

    Its verdicts are not checked, which would only add time: the example gates of `nox -s gates` do that.
    """

    def add(name, **keys):
        repo.add_port(name)
        if name == "typescript":
            (repo.root / "ports/typescript/node_modules").symlink_to(request.getfixturevalue("node_modules"))
            repo.write("ports/typescript/.gitignore", "node_modules\n/dist/\n")
        defaults = {
            "python": {"tool": "mutmut", "python": sys.executable},
            "go": {"tool": "go", "exclude": ["driver"]},
            "typescript": {"tool": "strykerjs"},
            "csharp": {"tool": "stryker-net", "exclude": ["driver"]},
        }
        repo.gate(name, path=f"ports/{name}", **defaults[name] | {"verify": False, "audit": 0} | keys)
        return repo

    return add
