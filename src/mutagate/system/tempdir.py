"""Temporary folders."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="mutagate-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()
