"""Identity, matching and judging with no files and no tool."""

from msgspec.structs import replace

from mutagate.core.entry import entry_for
from mutagate.core.identity import Scopes, identify
from mutagate.core.matching import Matcher
from mutagate.core.mutant import Mutant
from mutagate.source.file import Source


def mutant(text, original, replacement="x", nth=0, *, status="survived", mutator="M", file="a.ts", **more):
    start = -1
    for _ in range(nth + 1):
        start = text.index(original, start + 1)
    return Mutant(file, start, start + len(original), mutator, replacement, status, **more)


def every(text, original, replacement="x", **more):
    return [mutant(text, original, replacement, nth, **more) for nth in range(text.count(original))]


class Files(dict):
    """The sources of a port, by name. `history` has the earlier texts of every file, the newest first."""

    def __init__(self, texts, renames=(), history=()):
        super().__init__({name: Source(name, text) for name, text in texts.items()})
        self.renames = dict(renames)
        self.history = history

    def entry_source(self, name):
        return self.get(name)

    def renamed_source(self, name):
        return self.get(self.renames.get(name))

    def earlier_versions(self, name):
        return [Source(name, text) for text in self.history]

    def all_sources(self):
        return list(self.values())


class World:
    def __init__(self, text, mutants, file="a.ts", history=()):
        files = Files({file: text}, history=history)
        self.source = files[file]
        self.scopes = Scopes()
        self.found = identify(mutants, {file: self.source}, self.scopes)
        self.matcher = Matcher(self.found, self.scopes, files)

    def entry(self, index=0, kind="equivalent"):
        return entry_for(self.found[index], self.source.file, kind, "why")

    def index_for(self, entry):
        """Which mutant the entry is for, or why none."""
        match = self.matcher.match(entry)
        assert match.entry is entry
        assert (match.mutant is None) != (match.miss is None)
        return match.miss or self.found.index(match.mutant)


def function(*lines, name="f"):
    return "\n".join([f"function {name}() {{", *(f"  {line}" for line in lines), "}", ""])


def without_tokens(entry):
    """As the first release wrote it."""
    return replace(entry, anchor=replace(entry.anchor, tokens=None))
