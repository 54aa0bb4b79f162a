"""A process that waits for its parent to go, then kills every process that carries the run's mark.

It catches what a signal to a process group cannot: daemons that left the group, and everything that is still running
when mutagate itself is killed outright.
"""

import sys


def _reap(variable: str, token: str) -> None:
    import psutil

    for _ in range(10):  # a marked process may fork while we look
        marked = [
            process
            for process in psutil.process_iter(["environ"], ad_value={})
            if token in (process.info["environ"] or {}).get(variable, "")
        ]
        if not marked:
            return
        for process in marked:
            try:
                process.kill()
            except psutil.Error:
                continue


if __name__ == "__main__":
    sys.stdin.buffer.read()
    _reap(*sys.argv[1:])
