"""Where private copies are kept between runs, and when they are removed."""

import contextlib
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path

from mutagate.project.copies.workplace import remove
from mutagate.system.errors import Code, MutagateError
from mutagate.system.hashing import value_digest

_VARIABLE = "MUTAGATE_COPIES_DIR"
_SECONDS_KEPT = 14 * 24 * 3600
_ORIGIN = "mutagate-origin"  # a link to the repository, made anew by each run


def storage_folder(top: Path) -> Path | None:
    """None if there is no usable cache folder, and the copies have to be temporary."""
    import platformdirs

    chosen = os.environ.get(_VARIABLE)
    folder = Path(chosen or platformdirs.user_cache_path("mutagate") / "copies").resolve()
    is_usable = not folder.is_relative_to(top)
    if is_usable:
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        is_usable = os.access(folder, os.W_OK)
    if chosen and not is_usable:
        raise MutagateError(Code.BAD_ARGUMENT, f"{_VARIABLE} must name a writable folder outside the repository.")
    return folder if is_usable else None


@contextlib.contextmanager
def free_slot(storage: Path, origin: Path, kind: str) -> Iterator[Path]:
    """A folder for one copy of a repository, which no other worker or run is using. Copies of one kind are alike."""
    import filelock

    for number in itertools.count():
        slot = storage / f"{value_digest([str(origin), kind])[:12]}-{number}"
        with contextlib.suppress(filelock.Timeout):
            lock = filelock.FileLock(f"{slot}.lock", thread_local=False).acquire(blocking=False)
            break
    with lock:
        slot.mkdir(mode=0o700, exist_ok=True)  # a copy holds ignored files, and so secrets
        (slot / _ORIGIN).unlink(missing_ok=True)
        (slot / _ORIGIN).symlink_to(origin)
        yield slot


def remove_unused_copies(storage: Path) -> None:
    """Those of a repository that is gone, and those that no run has used for two weeks."""
    import filelock

    for origin in (slot / _ORIGIN for slot in storage.iterdir()):
        with contextlib.suppress(filelock.Timeout, OSError):
            if origin.is_symlink() and (not origin.exists() or time.time() - origin.lstat().st_mtime > _SECONDS_KEPT):
                with filelock.FileLock(f"{origin.parent}.lock", blocking=False):
                    remove(str(origin.parent))
