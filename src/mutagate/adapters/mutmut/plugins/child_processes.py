"""Carrying the mutant, or the tracer, into each Python process that a test starts."""

from __future__ import annotations

import json
import os
import subprocess
from typing import Any

from .line_tracer import LineTracer
from .mutant_loader import Edit, MutantLoader, replace_main_script

_VARIABLE = "MUTAGATE_CHILD"
_PLUGINS_FOLDER = os.path.dirname(__file__)
_SITE_FOLDER = os.path.join(_PLUGINS_FOLDER, "child_site")


def pass_on(instructions: dict[str, Any]) -> None:
    """Also where a test gives its child an environment of its own."""
    text = json.dumps(instructions)
    os.environ.update(_with_hook(os.environ, text))
    plain_init: Any = subprocess.Popen.__init__

    def init(popen: Any, *args: Any, env: Any = None, **options: Any) -> None:
        base = os.environ if env is None else env
        plain_init(popen, *args, env={**base, **_with_hook(base, text)}, **options)

    subprocess.Popen.__init__ = init  # type: ignore[assignment]


def start_in_child() -> None:
    instructions = json.loads(os.environ.get(_VARIABLE, "{}"))
    if "trace" in instructions:
        LineTracer(instructions["trace"], instructions["children_file"], is_child=True).start()
    if instructions.get("edit"):
        loader = MutantLoader()
        loader.edit = Edit(instructions["edit"])
        loader.install()
        replace_main_script(loader.edit)


def _with_hook(env: Any, instructions: str) -> dict[str, str]:
    folders = [folder for folder in str(env.get("PYTHONPATH", "")).split(os.pathsep) if folder]
    python_path = dict.fromkeys([_SITE_FOLDER, *folders, os.path.dirname(_PLUGINS_FOLDER)])
    return {_VARIABLE: instructions, "PYTHONPATH": os.pathsep.join(python_path), "PYTHONDONTWRITEBYTECODE": "1"}
