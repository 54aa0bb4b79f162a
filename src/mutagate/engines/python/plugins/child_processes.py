"""Carrying the way to the copy, and the tracer or the mutant, into each Python process that a test starts."""

from __future__ import annotations

import json
import os
import subprocess
from typing import Any

from .mutant_loader import Edit, MutantLoader, replace_main_script
from .places import Places
from .tracer import Tracer
from .unpatched import read_bytes

_VARIABLE = "MUTAGATE_CHILD"
_PLUGINS_FOLDER = os.path.dirname(__file__)
_SITE_FOLDER = os.path.join(_PLUGINS_FOLDER, "child_site")


class ChildProcesses:
    """Creating it changes `subprocess`, since a test may give its child an environment of its own."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self.instruct()
        plain_init: Any = subprocess.Popen.__init__

        def init(popen: Any, *args: Any, env: Any = None, **options: Any) -> None:
            base = os.environ if env is None else env
            plain_init(popen, *args, env={**base, **self._with_hook(base)}, **options)

        subprocess.Popen.__init__ = init  # type: ignore[assignment]

    def instruct(self, **instructions: Any) -> None:
        self._instructions = json.dumps({"places": self._places.settings, **instructions})
        os.environ.update(self._with_hook(os.environ))

    def _with_hook(self, env: Any) -> dict[str, str]:
        folders = [folder for folder in str(env.get("PYTHONPATH", "")).split(os.pathsep) if folder]
        python_path = os.pathsep.join(dict.fromkeys([_SITE_FOLDER, *folders, os.path.dirname(_PLUGINS_FOLDER)]))
        return {_VARIABLE: self._instructions, "PYTHONPATH": python_path, "PYTHONDONTWRITEBYTECODE": "1"}


def start_in_child() -> None:
    if _VARIABLE not in os.environ:
        return
    instructions = json.loads(os.environ[_VARIABLE])
    places = Places(instructions["places"])
    places.redirect_imports()
    if "trace" in instructions:
        Tracer(places, instructions["trace"], instructions["children_file"], is_child=True).start()
    if instructions.get("edit"):
        loader = MutantLoader()
        loader.edit = Edit(instructions["edit"], read_bytes(instructions["edit"]["path"]))
        loader.install()
        replace_main_script(loader.edit)
