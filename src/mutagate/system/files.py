"""Reading and writing files: size limits, atomic replacement, and staying inside the repository."""

import json
import os
import shutil
import uuid
from pathlib import Path
from typing import TypeVar

import msgspec

from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import well_formed

MIB = 2**20
MAX_REPORT_BYTES = 512 * MIB
MAX_YAML_BYTES = 32 * MIB
MAX_SOURCE_BYTES = 32 * MIB

T = TypeVar("T")


def read_bytes(path: Path, limit: int) -> bytes:
    if not path.is_file():
        raise MutagateError(Code.FILE_NOT_FOUND, f"{path}: no such file. Check the path.")
    if path.stat().st_size > limit:
        message = f"{path}: larger than the limit of {limit // MIB} MiB. Split it, or narrow the gate."
        raise MutagateError(Code.FILE_TOO_LARGE, message)
    return path.read_bytes()


def read_document(path: Path, limit: int = MAX_YAML_BYTES) -> str:
    """The text of a file that people edit, with its BOM and line ends, so that an edit can keep them."""
    data = read_bytes(path, limit)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MutagateError(Code.NOT_UTF8, f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None


def read_json(path: Path, shape: type[T], what: str, code: Code = Code.INVALID_REPORT) -> T:
    """`what` names the kind of file in the error, and `code` is that error's code."""
    try:
        return msgspec.convert(json.loads(read_bytes(path, MAX_REPORT_BYTES)), shape, strict=False)
    except json.JSONDecodeError as error:
        problem = f"{path}:{error.lineno}: the {what} is cut short or not JSON ({error.msg})"
    except RecursionError:
        problem = f"{path}: the {what} is nested too deeply"
    except (msgspec.ValidationError, ValueError) as error:
        problem = f"{path}: not a readable {what}: {error}"
    raise MutagateError(code, f"{problem}. Check that it is the right file, and generate it again.")


def write_atomically(path: Path, data: bytes) -> None:
    """Whatever stops the write, `path` holds its old bytes or the new."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def within(root: Path, path: Path) -> str | None:
    """The real path relative to `root`, or None if it leads outside."""
    if "\0" in str(path):
        return None
    real, top = os.path.realpath(well_formed(str(path))), str(root).rstrip("/")
    if not f"{real}/".startswith(f"{top}/"):
        return None
    return real[len(top) + 1 :] or "."
