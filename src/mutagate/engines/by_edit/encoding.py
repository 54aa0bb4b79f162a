"""Writing an edit of a file's normalized text back into the file's own bytes."""

import codecs
import itertools
import json
import re
from difflib import SequenceMatcher

from mutagate.source.text import decode

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_UNDECODABLE = re.compile("[\udc80-\udcff\ufffd]+")
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def with_edit(original: bytes, edited_text: str) -> bytes:
    """The BOM, the line ends and the bytes of an unknown code page all stay as they are."""
    text = decode(original)
    if text.encode() == original:
        return edited_text.encode()
    bom = next(filter(original.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom) or json.detect_encoding(original)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    own_lines = _LINE.findall(original[len(bom) :].decode(encoding, errors))
    new_lines = _LINE.findall(edited_text)
    lines = []
    for kind, first, stop, new_first, new_stop in SequenceMatcher(None, _LINE.findall(text), new_lines).get_opcodes():
        if kind == "equal":
            lines += own_lines[first:stop]
        else:
            edited = _with_own_bytes("".join(new_lines[new_first:new_stop]), "".join(own_lines[first:stop]))
            lines.append(_with_line_ends(edited, "".join(own_lines[first:stop] or own_lines)))
    return bom + "".join(lines).encode(encoding, errors)


def _with_line_ends(edited: str, own: str) -> str:
    ends = _LINE_END.findall(own) or ["\n"]
    in_order = itertools.chain(ends, itertools.repeat(ends[-1]))
    return re.sub("\n", lambda _: next(in_order), edited)


def _with_own_bytes(edited: str, own: str) -> str:
    """Each run of bytes that are not UTF-8 was read as placeholders, and is put back where those still stand."""
    runs = _UNDECODABLE.findall(own)
    if not runs:
        return edited
    before, after = _UNDECODABLE.sub("\ufffd", own), _UNDECODABLE.sub("\ufffd", edited)
    run_at = dict(zip((mark.start() for mark in _UNDECODABLE.finditer(before)), runs, strict=True))
    characters = list(after)
    for old_start, new_start, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        for offset in range(size):
            characters[new_start + offset] = run_at.get(old_start + offset, after[new_start + offset])
    return "".join(characters)
