"""An allowlist entry, and making one for a mutant."""

from msgspec import Struct, structs

from mutagate.core.identity import Anchor, IdentifiedMutant, Place, anchor_of, anchored_span, original_of
from mutagate.core.mutant import Kind
from mutagate.core.token_anchor import TokenAnchor, fields_hash
from mutagate.source.text import squeeze

UNKNOWN_BODY = "unknown"  # equal to no hash, so that the entry is listed for recheck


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
    reviewed: bool | None = None  # on debt that a person chose, as against what `baseline` recorded
    anchor: Anchor | None = None

    def sort_key(self) -> tuple[str | int, ...]:
        at, twin = 0, ""
        if self.anchor:
            at, twin = self.anchor.at, self.anchor.twin or ""
        return self.file, self.scope or "", self.line, twin, at, self.mutator, self.replacement

    @property
    def token_anchor(self) -> TokenAnchor | None:
        """None for an entry that is older than token anchors, or was typed or edited by hand."""
        tokens = self.anchor.tokens if self.anchor else None
        if tokens and tokens.fields == fields_hash(self.line, self.original):
            return tokens
        return None


def entry_for(identified: IdentifiedMutant, file: str, kind: Kind, reason: str) -> Entry:
    scope, line = identified.place
    text = scope.source.lines[line].strip()
    original = original_of(scope.source, identified.mutant).strip()
    tokens = None
    if identified.mutant.rank is None:  # otherwise the tool gives no true span
        tokens = scope.statements.anchor(identified.span, fields_hash(text, original))
    return Entry(
        file=file,
        scope=scope.name,
        line=text,
        mutator=identified.mutant.mutator,
        original=original,
        replacement=identified.mutant.replacement.strip(),
        kind=kind,
        reason=reason,
        anchor=anchor_of(identified.place, identified.edit.at, identified.edit.span, tokens),
    )


def pointed_at(entry: Entry, identified: IdentifiedMutant, file: str) -> Entry:
    """The same approval for the mutant as it is now. Texts that differ only in spacing stay as they were typed."""
    new = entry_for(identified, file, entry.kind, entry.reason)
    kept = {key: getattr(entry, key) for key in ("approved_by", "approved_on", "expires", "reviewed")}
    for key in ("line", "original", "replacement"):
        typed = getattr(entry, key)
        if typed and squeeze(typed) == squeeze(getattr(new, key)):
            kept[key] = typed
    return structs.replace(new, **kept)


def placed_at(entry: Entry, place: Place, tokens: TokenAnchor | None, file: str) -> Entry:
    """An anchored entry, brought up to date from the source alone."""
    assert entry.anchor
    scope, line = place

    if scope.texts[line] == squeeze(entry.line):
        anchor = anchor_of(place, entry.anchor.at, entry.anchor.span, tokens)
    else:  # it was reformatted, and only a run can tell the new texts
        anchor = structs.replace(entry.anchor, tokens=tokens)
    return structs.replace(entry, file=file, scope=scope.name, anchor=anchor)


def derived_token_anchor(entry: Entry, place: Place) -> TokenAnchor | None:
    """The token anchor that the entry would have been given, had it been written for the code at this place."""
    if entry.anchor is None or entry.original is None:
        return None
    span = anchored_span(place, entry.anchor, entry.original)
    if span is None:
        return None
    return place.scope.statements.anchor(span, fields_hash(entry.line, entry.original))


def listed_for_recheck(entry: Entry, approved: Entry) -> Entry:
    """The entry with the bodies that it was approved for, so that bringing it up to date clears no recheck."""
    assert entry.anchor
    body, clone, signature = UNKNOWN_BODY, False, None
    if approved.anchor:
        body, clone, signature = approved.anchor.body, approved.anchor.clone, approved.anchor.signature
    tokens = entry.anchor.tokens
    if tokens and approved.token_anchor:
        tokens = structs.replace(tokens, body=approved.token_anchor.body, clone=approved.token_anchor.clone)
    elif tokens:
        tokens = structs.replace(tokens, body=UNKNOWN_BODY)
    anchor = structs.replace(entry.anchor, body=body, clone=clone, signature=signature, tokens=tokens)
    return structs.replace(entry, anchor=anchor)
