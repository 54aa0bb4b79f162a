"""The `.git` of a private copy: the user's history, branches and index, but no remote and no hook."""

import json
import shutil
from pathlib import Path

from mutagate.system.git import Git

_COPIED = ("index", "shallow", "info/exclude")
_SETTINGS = ("user.name", "user.email", "core.autocrlf", "extensions.objectformat")


def write_git_folder(git: Git, folder: Path) -> None:
    """The objects stay where they are. git reads them from there, and writes new ones only into the copy."""
    for name in ("objects/info", "refs", "info"):
        (folder / name).mkdir(parents=True)
    objects, *originals = git.internal_paths("objects", *_COPIED)
    (folder / "objects/info/alternates").write_bytes(bytes(objects) + b"\n")
    for name, original in zip(_COPIED, originals, strict=True):
        if original.is_file():
            shutil.copy(original, folder / name)
    for shared_index in originals[0].parent.glob("sharedindex.*"):
        shutil.copy(shared_index, folder)
    (folder / "HEAD").write_bytes(git.head())
    (folder / "packed-refs").write_bytes(b"# pack-refs with: sorted \n" + git.refs())  # MSBuild demands the header
    settings = git.local_settings(_SETTINGS)
    lines = ["[core]", f"repositoryformatversion = {int('extensions.objectformat' in settings)}"]
    for setting, value in settings.items():
        section, name = setting.split(".")
        lines += [f"[{section}]", f"{name} = {json.dumps(value, ensure_ascii=False)}"]
    (folder / "config").write_text("\n".join([*lines, ""]), "utf-8")
