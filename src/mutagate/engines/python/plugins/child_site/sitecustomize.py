"""Python imports this at start-up, in the processes that a test starts."""

import contextlib
import importlib
import os
import sys

importlib.import_module("mutagate_plugins.child_processes").start_in_child()

# The environment may have a sitecustomize of its own, which this one hides.
sys.path.remove(os.path.dirname(__file__))
_this_module = sys.modules.pop(__name__)
with contextlib.suppress(ModuleNotFoundError):
    importlib.import_module("sitecustomize")
sys.modules.setdefault(__name__, _this_module)
