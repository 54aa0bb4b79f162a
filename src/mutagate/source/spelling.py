"""One spelling for the literals, and the pieces of code, that formatters write in several ways."""

import re

from mutagate.source.languages import language_of

_ESCAPE = re.compile(r"\\(?:x\w\w|u\w{4}|U\w{8}|.)", re.DOTALL)
_PIECE = r"""
    (?P<comment>{comment})
    | (?P<prefix>\b[a-zA-Z]{{1,2}})?(?P<quote>\"\"\"|'''|["'])(?P<content>(?:\\.|[^\\])*?)(?P=quote)(?P<key>(?=\s*:))?
    | (?P<number>(?:\d|\.\d)[\w.]*(?:(?<=[eE])[+-]\d+)?)
    | \w+ | [^\s\\();]
"""
_PYTHON_PIECE = re.compile(_PIECE.format(comment=r"\#[^\n]*"), re.VERBOSE | re.DOTALL)
_OTHER_PIECE = re.compile(_PIECE.format(comment=r"//[^\n]*|/\*.*?\*/"), re.VERBOSE | re.DOTALL)


def canonical_string(content: str) -> str:
    """What stands between a string's quotes, whichever quotes they are."""

    def canonical_escape(escape: re.Match[str]) -> str:
        if escape[0] in ("\\'", '\\"'):
            return escape[0][1]
        return escape[0][:2] + escape[0][2:].lower()

    return _ESCAPE.sub(canonical_escape, content)


def canonical_number(text: str) -> str:
    try:
        return repr(float(text))
    except ValueError:  # hexadecimal, or with a suffix
        return text.lower()


def canonical_fragment(file: str, code: str) -> str:
    """For a replacement, which need not parse. It is coarser than tokens: parentheses and commas do not count."""
    language = language_of(file)
    pattern = _PYTHON_PIECE if language and language.name == "python" else _OTHER_PIECE
    pieces = []
    for piece in pattern.finditer(code):
        if piece["key"] is not None:
            pieces.append(canonical_string(piece["content"]))
        elif piece["quote"]:
            pieces.append(f'"{canonical_string(piece["content"])}"')
        elif piece["number"]:
            pieces.append(canonical_number(piece["number"]))
        elif not piece["comment"] and piece[0] != ",":
            pieces.append(piece[0])
    return "\0".join(pieces).replace('"\0"', "")  # adjacent strings are one
