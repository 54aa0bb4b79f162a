"""The CI workflow that `init --ci` writes."""

import json
from importlib import metadata, resources

from mutagate.project.workspace import Workspace

WORKFLOWS = {"github": ".github/workflows/mutagate.yml", "gitlab": ".gitlab/mutagate.yml"}


def workflow_text(ci: str, tools: set[str], workspace: Workspace) -> str:
    """A template's line that ends in `# for TOOL` stays only where a gate uses that tool."""
    template = (resources.files(__package__) / "workflows" / f"{ci}.yml").read_text("utf-8")
    template = template.replace("[DEFAULT_BRANCH]", json.dumps([workspace.git.default_branch()]))
    template = template.replace("INSTALLED_FROM", installed_from())
    workflow = ""
    for line in template.splitlines():
        text, _, needed_by = line.partition("  # for ")
        if not needed_by or tools.intersection(needed_by.split()):
            workflow += f"{text}\n"
    return workflow


def installed_from() -> str:
    """What pip takes to install this very commit elsewhere. Empty unless mutagate came from a git URL."""
    origin = json.loads(metadata.distribution("mutagate").read_text("direct_url.json") or "{}")
    if "vcs_info" not in origin or not origin["url"].startswith("https://"):
        return ""
    return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
