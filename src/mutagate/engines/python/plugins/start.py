"""The program that mutagate starts. It enters the workplace before anything of the project can be imported."""

from __future__ import annotations

import importlib
import json
import os
import sys

from .places import Places

if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as stream:
        settings = json.load(stream)
    # A launcher such as `uv run` had to be started in the user's tree, where it finds the environment.
    os.chdir(settings["workdir"])
    os.environ["PWD"] = settings["workdir"]
    places = Places(settings["places"])
    places.redirect_imports()
    sys.exit(importlib.import_module(f"{__package__}.{settings['program']}").main(settings, places))
