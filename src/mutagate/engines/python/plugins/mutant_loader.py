"""An import hook that serves one source file with a mutant in it, and keeps the bytecode of all others."""

from __future__ import annotations

import _imp
import hashlib
import marshal
import posix
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import cache_from_source, decode_source
from types import CodeType
from typing import Any

from .unpatched import append_bytes, exists, read_bytes, real_path


class Edit:
    """A mutant. The offsets count characters of the decoded file, with its line ends normalized."""

    def __init__(self, fields: dict[str, Any], original: bytes) -> None:
        self.fields = fields
        self.path: str = fields["path"]
        self.original_source = decode_source(original)
        self._code: CodeType | None = None

    def mutated_source(self) -> str:
        source = self.original_source
        return source[: self.fields["start"]] + str(self.fields["replacement"]) + source[self.fields["end"] :]

    def module_code(self) -> CodeType:
        if self._code is None:
            self._code = compile(self.mutated_source(), self.path, "exec", dont_inherit=True)
        return self._code


class MutantLoader:
    """Changes how every source file is loaded in this process, whichever finder found it.

    In a private copy the mutant is in the file as well. In the user's own tree, this is all that brings it in.
    """

    def __init__(self, cache_folder: str | None = None) -> None:
        self.edit: Edit | None = None
        self.loaded: set[str] = set()
        self.before_load: Callable[[str], None] = lambda _: None
        self._cache_folder = cache_folder

    def install(self) -> None:
        plain_get_code = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = loader.get_filename(name)
            is_plain = type(loader) is SourceFileLoader
            if edit := self.edit_for(path):
                if is_plain and path == edit.path:
                    return edit.module_code()
                return loader.source_to_code(edit.mutated_source().encode(), path)
            if is_plain and not exists(cache_from_source(path)):
                return self.cached(path, "plain", lambda: loader.source_to_code(read_bytes(path), path))
            return plain_get_code(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment]

    def edit_for(self, path: str) -> Edit | None:
        """To be called just before a file is loaded."""
        path = real_path(path)
        self.before_load(path)
        self.loaded.add(path)
        if self.edit and self.edit.path == path:
            return self.edit
        return None

    def cached(self, path: str, kind: str, compile_file: Callable[[], CodeType]) -> CodeType:
        """No bytecode is written beside the sources, so it is kept here for the many forks that import them."""
        if self._cache_folder is None:
            return compile_file()
        key = hashlib.sha256(kind.encode() + read_bytes(path)).hexdigest()
        cache_file = f"{self._cache_folder}/{key}"
        if exists(cache_file):
            code: CodeType = marshal.loads(read_bytes(cache_file))
            # It may have been compiled in another copy.
            _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
            return code
        tracer = sys.gettrace()
        sys.settrace(None)  # rewriting a test file's assertions would be much slower under it
        try:
            code = compile_file()
        finally:
            sys.settrace(tracer)
        draft = f"{cache_file}.{posix.urandom(8).hex()}"
        append_bytes(draft, marshal.dumps(code))
        posix.rename(draft, cache_file)
        return code


def replace_main_script(edit: Edit) -> None:
    """Python runs a script without any loader. So the mutant runs as soon as the script starts, and in its place."""

    def on_call(frame: Any, _event: str, _arg: object) -> None:
        if frame.f_globals.get("__name__") == "__main__":
            sys.settrace(None)
            exec(edit.module_code(), frame.f_globals)
            sys.exit()

    if real_path(sys.argv[0]) == edit.path:
        sys.settrace(on_call)
