"""The workflows that `init --ci` writes: valid, and right when their steps are replayed in fresh clones."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from mutagate.actions.workflow import WORKFLOWS

LIB = "def double(a):\n    return a * 2\n\n\ndef untested(a):\n    return a\n"
TESTS = "from lib import *\n\ndef test_double():\n    assert double(3) == 6\n"


@pytest.mark.needs("actionlint")
@pytest.mark.parametrize("folder", [".", "sub/folder"])
def test_the_workflows_are_valid_and_lie_at_the_top_of_the_repository(repo, folder):
    for name, tool in (("a", "go"), ("b", "strykerjs")):
        repo.write(f"{folder}/gates/{name}.yaml", f"tool: {tool}\npath: .\n")
    repo.write(f"{folder}/package.json", '{"engines": {"node": ">=24.1"}}')
    repo.write(".gitlab-ci.yml", "stages: # ours\n  - check\n  - ship\nbuild: {script: [make]}\n")
    repo.monkeypatch.chdir(repo.root / folder)
    assert [repo("init", "--ci", ci).code for ci in WORKFLOWS] == [0, 0]
    gitlab_schema = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.gitlab-ci"]
    for command in (["actionlint"], [*gitlab_schema, WORKFLOWS["gitlab"]]):
        result = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout
    github, gitlab = (repo.read(path) for path in WORKFLOWS.values())
    assert ["setup-go" in github, "cargo" in github, "node-version: 24" in github] == [True, False, True]
    job = yaml.safe_load(gitlab)[".mutagate"]
    assert (job["stage"], job["rules"]) == ("check", [{"if": "$CI_COMMIT_BRANCH"}])


class Replay:
    """Runs a workflow's scripts as its CI system would: each job in a fresh clone, with its cache and its artifacts."""

    def __init__(self, repo, ci):
        self.repo, self.ci = repo, ci
        self.jobs = yaml.safe_load(repo.read(WORKFLOWS[ci]))
        self.clone, self.temp = repo.outside / "clone", repo.outside / "temp"
        self.cache, self.artifacts = repo.outside / "cache", repo.outside / "artifacts"

    def run(self, event, base=""):
        """The exit code of the last job, and its gate."""
        for folder in (self.temp, self.artifacts):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        self.variables = (
            self.github_variables(event, base) if self.ci == "github" else self.gitlab_variables(event, base)
        )
        for job in ("plan", "shard", "merge"):
            shutil.rmtree(self.clone, ignore_errors=True)
            self.repo.git("clone", "--quiet", ".", str(self.clone))
            state = self.clone / "sub/build/mutagate"
            shutil.copytree(self.artifacts, state)
            if job == "plan" and self.cache.exists() and self.variables.get("FULL_RUN") != "true":
                shutil.copytree(self.cache, state / "cache")
            code = self.run_job(job)
            assert code == 0 or job == "merge"
            if job == "plan":
                shutil.copytree(state, self.artifacts, dirs_exist_ok=True)
            elif job == "shard" and self.ci == "gitlab":
                shutil.copytree(state / "shards", self.artifacts / "shards", dirs_exist_ok=True)
            elif job == "shard":
                shutil.copytree(self.temp, self.temp / "shards", ignore=shutil.ignore_patterns("shards", "output"))
        if (state / "cache").exists():
            shutil.copytree(state / "cache", self.cache, dirs_exist_ok=True)
        return code, json.loads(max(state.glob("*/report.json")).read_text())["gates"][0]

    def run_job(self, job):
        if self.ci == "github":
            scripts = [step["run"] for step in self.jobs["jobs"][job]["steps"] if "run" in step]
            scripts.insert(0, f"cd {self.jobs['defaults']['run']['working-directory']}")
        else:
            name = "mutagate" if job == "merge" else f"mutagate-{job}"
            scripts = self.jobs[".mutagate"]["before_script"] + self.jobs[name]["script"]
        script = "\n".join(text for text in scripts if not text.startswith("pip install"))
        env = os.environ | self.variables | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script], cwd=self.clone, env=env, check=False
        ).returncode

    def github_variables(self, event, base):
        files = {"RUNNER_TEMP": str(self.temp), "GITHUB_OUTPUT": str(self.temp / "output")}
        return files | {"BASE": base, "FULL_RUN": json.dumps(event == "schedule"), "SHARD": "1", "SHARDS": "1"}

    def gitlab_variables(self, event, base):
        variables = {
            "CI_PIPELINE_SOURCE": event,
            "CI_DEFAULT_BRANCH": "main",
            "CI_NODE_INDEX": "1",
            "CI_NODE_TOTAL": "1",
        }
        if event == "merge_request_event":
            return variables | {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
        return variables | {"CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": base}


@pytest.mark.slow
@pytest.mark.parametrize("ci", WORKFLOWS)
def test_a_first_pull_request_a_push_a_scheduled_run_and_a_cached_pull_request(repo, ci):
    repo.monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.write_all({"sub/lib.py": LIB, "sub/test_lib.py": TESTS})
    repo.commit()
    first = repo.git("rev-parse", "HEAD").strip()
    repo.git("checkout", "-qb", "branch")
    repo.write("sub/gates/app.yaml", f"tool: mutmut\nedition: 3\npath: .\npython: {sys.executable}\nmutate: [lib.py]\n")
    repo.monkeypatch.chdir(repo.root / "sub")
    repo("init", "--ci", ci)
    repo.edit("sub/lib.py", "a * 2", "2 * a")
    repo.commit()
    replay = Replay(repo, ci)

    code, gate = replay.run("merge_request_event", first)
    assert (code, gate["status"], gate["partial"]["since"]) == (0, "passed", first)

    repo.git("checkout", "-qB", "main")
    code, gate = replay.run("push", "0" * 40)
    assert (code, gate["partial"]["since"]) == (0, first)

    code, gate = replay.run("schedule")
    assert (code, gate["status"], gate["partial"], gate["counts"].get("reused", 0)) == (0, "failed", None, 0)

    merged = repo.git("rev-parse", "HEAD").strip()
    repo.git("checkout", "-qb", "weaker")
    repo.edit("sub/test_lib.py", "== 6", "!= 0")
    repo.commit()
    code, gate = replay.run("merge_request_event", merged)
    assert (code, {mutant["scope"] for mutant in gate["mutants"] if mutant["verdict"] == "unexcused"}) == (
        1,
        {"double"},
    )

    repo("baseline", "--from", max(replay.clone.glob("sub/build/mutagate/*/report.json")), "--grow")
    repo.commit()
    assert replay.run("schedule")[0] == 1
