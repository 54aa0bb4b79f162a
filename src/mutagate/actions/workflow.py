"""The CI workflow that `init --ci` writes."""

import json
import re
from importlib import metadata, resources
from pathlib import Path

from mutagate.project.workspace import Workspace
from mutagate.system import files

WORKFLOWS = {"github": ".github/workflows/mutagate.yml", "gitlab": ".gitlab/mutagate.yml"}

_OLDEST_NODE = 22  # that StrykerJS 10 runs on
_STAGES = re.compile(r"^stages:(.*?)(?=^[^\s#-]|\Z)", re.MULTILINE | re.DOTALL)


def workflow_path(ci: str, workspace: Workspace) -> Path:
    """A CI system reads it only at the top of the git repository, which may lie above gates/."""
    return _git_root(workspace) / WORKFLOWS[ci]


def workflow_text(ci: str, tools: set[str], workspace: Workspace, node_version: int = 0) -> str:
    """A template's line that ends in `# for WORD` stays only where a gate uses that tool, or the word holds."""
    template = (resources.files(__package__) / "workflows" / f"{ci}.yml").read_text("utf-8")
    branch, prefix = workspace.git.default_branch(), _prefix(workspace)
    own_pipeline = _git_root(workspace) / ".gitlab-ci.yml"
    pipeline = files.read_document(own_pipeline) if ci == "gitlab" and own_pipeline.is_file() else ""
    words = set(tools)
    if prefix:
        words.add("subfolder")
    if not pipeline or re.search(r"(?i)merge_?request", pipeline):
        words.add("merge-requests")
    values = {
        "[DEFAULT_BRANCH]": json.dumps([branch]),
        "BRANCH_SLUG": re.sub(r"[^a-z0-9]", "-", branch.lower())[:63].strip("-"),
        "INSTALLED_FROM": installed_from(),
        "NODE_VERSION": str(max(node_version, _OLDEST_NODE)),
        "STAGE": json.dumps(_gitlab_stage(pipeline)),
        "PREFIX/": prefix,
    }
    workflow = ""
    for line in template.splitlines():
        text, _, needed_by = line.partition("  # for ")
        if not needed_by or words.intersection(needed_by.split()):
            workflow += f"{text}\n"
    return re.sub("|".join(map(re.escape, values)), lambda name: values[name[0]], workflow)


def installed_from() -> str:
    """What pip takes to install this very commit elsewhere. Empty unless mutagate came from a git URL."""
    origin = json.loads(metadata.distribution("mutagate").read_text("direct_url.json") or "{}")
    if "vcs_info" not in origin or not origin["url"].startswith("https://"):
        return ""
    return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"


def _prefix(workspace: Workspace) -> str:
    return "" if workspace.git.problem else workspace.git.prefix()


def _git_root(workspace: Workspace) -> Path:
    return (workspace.root / ("../" * _prefix(workspace).count("/"))).resolve()


def _gitlab_stage(pipeline: str) -> str:
    """One that the project has. The file is not parsed, since it may use tags and anchors of GitLab's own."""
    listed = _STAGES.search(re.sub(r"#.*", "", pipeline))
    stages = [name for name in re.findall(r"[\w.][\w. -]*", listed[1] if listed else "") if not name.startswith(".")]
    return "test" if "test" in map(str.strip, stages) or not stages else stages[0].strip()
