"""Reading and writing files: size limits, atomic replacement, and staying inside the repository."""

import hashlib
import json
import os
import re
import shutil
import uuid
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mutagate.system.errors import MutagateError

MIB = 2**20
MAX_REPORT_BYTES = 512 * MIB
MAX_YAML_BYTES = 32 * MIB
MAX_SOURCE_BYTES = 32 * MIB

T = TypeVar("T")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_bytes(path: Path, limit: int) -> bytes:
    if not path.is_file():
        raise MutagateError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > limit:
        raise MutagateError(f"{path}: larger than the limit of {limit // MIB} MiB. Split it, or narrow the gate.")
    return path.read_bytes()


def read_document(path: Path) -> str:
    """The text of a file that people edit, with its BOM and line ends, so that an edit can keep them."""
    data = read_bytes(path, MAX_YAML_BYTES)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MutagateError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None


def read_json(path: Path, shape: type[T], what: str) -> T:
    remedy = "Have it written again, and check that it is the right file."
    try:
        return msgspec.convert(json.loads(read_bytes(path, MAX_REPORT_BYTES)), shape, strict=False)
    except json.JSONDecodeError as error:
        raise MutagateError(
            f"{path}:{error.lineno}: the {what} is cut short or not JSON ({error.msg}). {remedy}"
        ) from None
    except RecursionError:
        raise MutagateError(f"{path}: the {what} is nested too deeply. {remedy}") from None
    except (msgspec.ValidationError, ValueError) as error:
        raise MutagateError(f"{path}: not a readable {what}: {error}. {remedy}") from None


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
    real = Path(os.path.realpath(well_formed(str(path))))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None


def well_formed(text: str) -> str:
    """JSON can hold half of a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def value_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
