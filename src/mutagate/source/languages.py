"""The languages that have a grammar, and parsing them. What counts as a scope or a test is in queries/."""

import importlib
import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import resources
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import tree_sitter

Captures = dict[str, list["tree_sitter.Node"]]

_DIRECTIVE = re.compile(r"[ \t]*#[ \t]*(if|elif|else|endif)\b")
_GO_TYPE = r"(?:\*|\[[\w.]*\]|map\[\w+\])*[a-zA-Z_][\w.]*(?:\[[^()]*\])?\)|struct\b|chan\b|func\b"
_NEW_OF_A_VALUE = re.compile(rf"\bnew\((?!{_GO_TYPE})")
_TYPE_PARAMETERS = re.compile(r"^[ \t]*(?:async def|def|class|type) \w+\[", re.MULTILINE)
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


def _first_branches(text: str) -> str:
    """Blanks `#if` directives and all but their first branch: inside a declaration they break the C# grammar."""
    lines = text.split("\n")
    past_first_branch: list[bool] = []  # for each open `#if`
    for index, line in enumerate(lines):
        directive = _DIRECTIVE.match(line)
        if directive and directive[1] == "if":
            past_first_branch.append(False)
        elif directive and past_first_branch:
            past_first_branch.pop()
            if directive[1] != "endif":
                past_first_branch.append(True)
        if directive or any(past_first_branch):
            lines[index] = " " * len(line)
    return "\n".join(lines)


def _new_as_a_call(text: str) -> str:
    """Since Go 1.26, `new` takes a value too. The grammar knows only types there, so it is shown another name."""
    return _NEW_OF_A_VALUE.sub("neW(", text)


def _without_type_defaults(text: str) -> str:
    """The grammar does not know Python 3.13's `[T = int]`."""
    characters = list(text)
    for opening in _TYPE_PARAMETERS.finditer(text):
        depth, is_default = 0, False
        for index in range(opening.end(), len(text)):
            depth += (text[index] in "[(") - (text[index] in "])")
            if depth < 0:
                break
            if depth == 0 and text[index] in "=,":
                is_default = text[index] == "="
            if is_default and text[index] != "\n":
                characters[index] = " "
    return "".join(characters)


def _ascii_stand_in(character: re.Match[str]) -> str:
    if character[0].isspace() or character[0] == "\ufeff":
        return " "
    return "x"


class Language(NamedTuple):
    """A tree-sitter grammar with its queries."""

    name: str
    grammar: str  # "module.function"
    queries: tuple[str, ...]
    containers: str  # node types that no mutant spans, so that a function inside only these can be tested alone
    prepare: Callable[[str], str] = str
    repair: Callable[[str], str] = str  # for newer syntax. Only a file that does not parse gets it, so no hash changes

    def parse(self, text: str) -> "tree_sitter.Node":
        """Byte offsets in the tree are character offsets in `text`, as the parser is shown only ASCII."""
        return _parse(self, text)

    def find(self, topic: str, root: "tree_sitter.Node") -> list[Captures]:
        import tree_sitter

        return [captures for _, captures in tree_sitter.QueryCursor(_query(self, topic)).matches(root)]

    def nodes_of_kind(self, kinds: str, root: "tree_sitter.Node") -> list["tree_sitter.Node"]:
        """`kinds` is a regular expression for node types, whose names the grammars largely share."""
        import tree_sitter

        return tree_sitter.QueryCursor(_query_for_kinds(self, kinds)).captures(root).get("node", [])


_JS_CONTAINERS = "program export_statement lexical_declaration variable_declaration class_declaration class_body"
_TS_CONTAINERS = f"{_JS_CONTAINERS} abstract_class_declaration"
_JAVASCRIPT = Language("javascript", "tree_sitter_javascript.language", ("ecmascript", "javascript"), _JS_CONTAINERS)
_TYPESCRIPT = Language(
    "typescript", "tree_sitter_typescript.language_typescript", ("ecmascript", "typescript"), _TS_CONTAINERS
)

LANGUAGES = {
    ".py": Language(
        "python",
        "tree_sitter_python.language",
        ("python",),
        "module class_definition block decorated_definition",
        repair=_without_type_defaults,
    ),
    ".go": Language("go", "tree_sitter_go.language", ("go",), "source_file", repair=_new_as_a_call),
    ".cs": Language(
        "cs",
        "tree_sitter_c_sharp.language",
        ("csharp",),
        "compilation_unit namespace_declaration file_scoped_namespace_declaration declaration_list class_declaration "
        "struct_declaration record_declaration interface_declaration extension_declaration extension_body",
        _first_branches,
    ),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), _TYPESCRIPT),
    ".tsx": _TYPESCRIPT._replace(grammar="tree_sitter_typescript.language_tsx"),
    ".rs": Language(
        "rust", "tree_sitter_rust.language", ("rust",), "source_file mod_item impl_item trait_item declaration_list"
    ),
    ".java": Language(
        "java",
        "tree_sitter_java.language",
        ("java",),
        "program class_declaration class_body record_declaration interface_declaration interface_body",
    ),
}


@cache
def language_of(file: str) -> Language | None:
    return LANGUAGES.get(PurePosixPath(file).suffix.lower())


@lru_cache(maxsize=2)  # a file's outline, parts and units are asked for one after another
def _parse(language: Language, text: str) -> "tree_sitter.Node":
    import tree_sitter

    parser = tree_sitter.Parser(_grammar(language))
    prepared = language.prepare(_NON_ASCII.sub(_ascii_stand_in, text))
    root = parser.parse(prepared.encode()).root_node
    if root.has_error:
        repaired = parser.parse(language.repair(prepared).encode()).root_node
        return root if repaired.has_error else repaired
    return root


@cache
def _grammar(language: Language) -> "tree_sitter.Language":
    import tree_sitter

    module, function = language.grammar.split(".")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


@cache
def _query(language: Language, topic: str) -> "tree_sitter.Query":
    import tree_sitter

    files = (resources.files(__package__) / "queries" / f"{name}.{topic}.scm" for name in language.queries)
    return tree_sitter.Query(_grammar(language), "\n".join(file.read_text() for file in files if file.is_file()))


@cache
def _query_for_kinds(language: Language, kinds: str) -> "tree_sitter.Query":
    import tree_sitter

    grammar = _grammar(language)
    patterns = set()
    for kind_id in range(grammar.node_kind_count):
        name = grammar.node_kind_for_id(kind_id) or ""
        if grammar.node_kind_is_named(kind_id) and grammar.node_kind_is_visible(kind_id) and re.fullmatch(kinds, name):
            patterns.add(f"({name}) @node")
    return tree_sitter.Query(grammar, "\n".join(sorted(patterns)))
