"""Running commands side by side."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor

from mutagate.system.process.runner import Runner


@contextlib.contextmanager
def worker_pool(runner: Runner, workers: int) -> Iterator[Executor]:
    """Threads for the runner's commands. If the block is left by an exception, the commands are stopped."""
    with ThreadPoolExecutor(workers) as pool:
        try:
            yield pool
        except BaseException:
            with runner.cancelling():
                pool.shutdown(cancel_futures=True)
            raise
