"""An import hook that serves one source file with a mutant in it, so that no file has to be written."""

from __future__ import annotations

import hashlib
import marshal
import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import cache_from_source, decode_source
from types import CodeType
from typing import Any


class Edit:
    """A mutant. The offsets count characters of the decoded file, with its line ends normalized."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.path: str = fields["path"]
        self._code: CodeType | None = None

    def original_source(self) -> str:
        return decode_source(_read(self.path))

    def mutated_source(self) -> str:
        source = self.original_source()
        return source[: self.fields["start"]] + str(self.fields["replacement"]) + source[self.fields["end"] :]

    def module_code(self) -> CodeType:
        if self._code is None:
            self._code = compile(self.mutated_source(), self.path, "exec", dont_inherit=True)
        return self._code


class MutantLoader:
    """Changes how every source file is loaded in this process, whichever finder found it."""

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
            if is_plain and not os.path.exists(cache_from_source(path)):
                return self.cached(path, "plain", lambda: loader.source_to_code(_read(path), path))
            return plain_get_code(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment]

    def edit_for(self, path: str) -> Edit | None:
        """To be called just before a file is loaded."""
        real_path = os.path.realpath(path)
        self.before_load(real_path)
        self.loaded.add(real_path)
        if self.edit and self.edit.path == real_path:
            return self.edit
        return None

    def cached(self, path: str, kind: str, compile_file: Callable[[], CodeType]) -> CodeType:
        """No bytecode is written beside the sources, so it is kept here for the many forks that import them."""
        if self._cache_folder is None:
            return compile_file()
        key = hashlib.sha256(os.fsencode(f"{kind} {path}") + _read(path)).hexdigest()
        cache_file = os.path.join(self._cache_folder, key)
        if os.path.exists(cache_file):
            code: CodeType = marshal.loads(_read(cache_file))
            return code
        code = compile_file()
        with open(f"{cache_file}.{os.getpid()}", "wb") as stream:
            marshal.dump(code, stream)
        os.replace(stream.name, cache_file)
        return code


def replace_main_script(edit: Edit) -> None:
    """Python runs a script without any loader. So the mutant runs as soon as the script starts, and in its place."""

    def on_call(frame: Any, _event: str, _arg: object) -> None:
        if frame.f_globals.get("__name__") == "__main__":
            sys.settrace(None)
            exec(edit.module_code(), frame.f_globals)
            sys.exit()

    if os.path.realpath(sys.argv[0]) == edit.path:
        sys.settrace(on_call)


def _read(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read()
