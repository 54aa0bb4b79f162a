"""A process that waits for its parent to go, then kills every process that carries the run's mark.

It catches what a signal to a process group cannot: daemons that left the group, and everything that is still running
when mutagate itself is killed outright. It then also removes the temporary folders that it was told about.
"""

import contextlib
import json
import shutil
import sys


def _kill_marked_processes(variable: str, token: str) -> None:
    import psutil

    for _ in range(10):  # a marked process may fork while we look
        any_left = False
        for process in psutil.process_iter(["environ"], ad_value={}):
            if token in (process.info["environ"] or {}).get(variable, ""):
                any_left = True
                with contextlib.suppress(psutil.Error):
                    process.kill()
        if not any_left:
            return


def _read_folders_until_parent_exits() -> set[str]:
    folders = set()
    for line in sys.stdin:
        action, folder = json.loads(line)
        if action == "add":
            folders.add(folder)
        else:
            folders.discard(folder)
    return folders


if __name__ == "__main__":
    temporary_folders = _read_folders_until_parent_exits()
    _kill_marked_processes(*sys.argv[1:])
    for path in temporary_folders:
        shutil.rmtree(path, ignore_errors=True)
