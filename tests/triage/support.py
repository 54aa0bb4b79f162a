"""A mutant that is marked in a text: «original» or «original→replacement»."""

from mutagate.core.mutant import Mutant
from mutagate.source.file import Source
from mutagate.triage.syntax import Site, Syntax


def marked(file, text):
    before, _, rest = text.partition("«")
    change, _, after = rest.partition("»")
    original, _, replacement = change.partition("→")
    mutant = Mutant(file, len(before), len(before) + len(original), "M", replacement, "survived")
    return Site(mutant, Syntax(Source(file, before + original + after)))
