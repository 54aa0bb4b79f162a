"""An allowlist entry, and making one for a mutant."""

from msgspec import Struct, structs

from mutagate.core.identity import Anchor, IdentifiedMutant, Place, anchor_of, original_of
from mutagate.core.mutant import Kind
from mutagate.source.text import squeeze


class Entry(Struct, forbid_unknown_fields=True, kw_only=True, frozen=True):
    """The approval of one mutant. The fields are in the order in which they are written. Dates are YYYY-MM-DD."""

    file: str
    scope: str | None = None
    line: str
    mutator: str
    original: str | None = None
    replacement: str
    kind: Kind = "equivalent"
    reason: str
    approved_by: str | None = None
    approved_on: str | None = None
    expires: str | None = None
    anchor: Anchor | None = None

    def sort_key(self) -> tuple[str | int, ...]:
        at, twin = 0, ""
        if self.anchor:
            at, twin = self.anchor.at, self.anchor.twin or ""
        return self.file, self.scope or "", self.line, twin, at, self.mutator, self.replacement


def entry_for(identified: IdentifiedMutant, file: str, kind: Kind, reason: str) -> Entry:
    scope, line = identified.place
    return Entry(
        file=file,
        scope=scope.name,
        line=scope.source.lines[line].strip(),
        mutator=identified.mutant.mutator,
        original=original_of(scope.source, identified.mutant).strip(),
        replacement=identified.mutant.replacement.strip(),
        kind=kind,
        reason=reason,
        anchor=anchor_of(identified.place, identified.edit.at, identified.edit.span),
    )


def pointed_at(entry: Entry, identified: IdentifiedMutant, file: str) -> Entry:
    """The same approval for the mutant as it is now. Texts that differ only in spacing stay as they were typed."""
    new = entry_for(identified, file, entry.kind, entry.reason)
    kept = {}
    for key in ("line", "original", "replacement"):
        typed = getattr(entry, key)
        if typed and squeeze(typed) == squeeze(getattr(new, key)):
            kept[key] = typed
    return structs.replace(
        new, approved_by=entry.approved_by, approved_on=entry.approved_on, expires=entry.expires, **kept
    )


def placed_at(entry: Entry, place: Place, file: str) -> Entry:
    """An anchored entry, brought up to date from the source alone. Its `body` stays, and so does a pending recheck."""
    assert entry.anchor
    anchor = anchor_of(place, entry.anchor.at, entry.anchor.span)
    if anchor.body != entry.anchor.body:
        anchor = structs.replace(anchor, body=entry.anchor.body, clone=entry.anchor.clone)
    return structs.replace(entry, file=file, scope=place.scope.name, anchor=anchor)
