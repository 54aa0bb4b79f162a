"""What a package declares, and which of its functions may reach outside the process."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from mutagate.source.file import Source
from mutagate.source.languages import LANGUAGES

if TYPE_CHECKING:
    from tree_sitter import Node

_HARMLESS = re.compile(
    r"os\.(Getenv|LookupEnv|Environ|Expand\w*|Std\w+|Err\w+|Is\w+|Path\w*Separator|File(Mode|Info)|Mode\w+)"
    r"|io/ioutil\.(ReadAll|Discard|NopCloser)|net\.(IP\w*|Parse\w+|JoinHostPort|SplitHostPort|HardwareAddr|CIDRMask)"
    r"|net/http\.(Header|Status\w+|Method\w+|CanonicalHeaderKey|Cookie|TimeFormat)"
)
_REACHES_OUTSIDE = re.compile(r"os(/.*)?|syscall|io/ioutil|net(/(http|rpc|smtp).*)?|plugin|log/syslog|database/sql|C")
_UNSTEADY = re.compile(r"time\.(Now|Since|Until|Local)|(math|crypto)/rand.*")
_NAMES = ("identifier", "field_identifier")


class Declaration(NamedTuple):
    """A function or a method."""

    key: str  # `Name`, or `Type.Name`
    expression: str  # for it as a value
    source: Source
    node: "Node"
    parameter_names: list[str]  # with the receiver. One that has no name is empty
    is_generic: bool

    @property
    def is_public(self) -> bool:
        return self.key.rpartition(".")[2][0].isupper()


def reaches_outside(import_path: str) -> bool:
    return bool(_REACHES_OUTSIDE.fullmatch(import_path))


class PackageDeclarations:
    """A call cannot be watched in Go, so a function is taken to do all that anything which it names may do."""

    def __init__(self, sources: list[Source], names: Mapping[str, str], unsafe_imports: set[str]) -> None:
        """`names` has the name of each imported package, by its path."""
        self.name = ""
        self.functions: list[Declaration] = []
        self.types: list[str] = []
        self.error_variables: list[str] = []
        self._mentions: dict[str, set[str]] = defaultdict(set)  # by name, so methods of one name count as one
        self._unsafe_imports = unsafe_imports
        for source in sources:
            self._read(source, names)
        for name in self._mentions["init"] & self._mentions.keys():  # it may put anything into a variable
            if name[:1].isalpha() and not any(function.key == name for function in self.functions):
                self._mentions[name].add("init")

    def effect_of(self, function: Declaration) -> str:
        """The first thing outside the package by which it may start a process, use the network or touch a file."""
        for use in self._reachable_uses(function):
            path = use.rpartition(".")[0]
            if (reaches_outside(path) or path in self._unsafe_imports) and not _HARMLESS.fullmatch(use):
                return use
        return ""

    def is_unsteady(self, function: Declaration) -> bool:
        return any(map(_UNSTEADY.fullmatch, self._reachable_uses(function)))

    def _reachable_uses(self, function: Declaration) -> list[str]:
        reached = [function.key.rpartition(".")[2]]
        seen = set(reached)
        for name in reached:
            new = sorted(self._mentions.get(name, set()) - seen)
            reached += new
            seen.update(new)
        return [name for name in reached if "." in name]

    def _read(self, source: Source, names: Mapping[str, str]) -> None:
        root = LANGUAGES[".go"].parse(source.text)
        imports = {}
        for spec in descendants(root, ("import_spec",)):
            path = text_of(spec.child_by_field_name("path"), source)[1:-1]
            imports[text_of(spec.child_by_field_name("name"), source) or names.get(path, path)] = path
        for node in root.named_children:
            if node.type == "package_clause":
                self.name = text_of(node.named_children[0], source)
            elif node.type in ("function_declaration", "method_declaration"):
                self._add_function(node, source, imports)
            else:
                self._add_types_and_variables(node, source, imports)

    def _add_function(self, node: "Node", source: Source, imports: Mapping[str, str]) -> None:
        name = text_of(node.child_by_field_name("name"), source)
        self._mentions[name] |= _mentions_in(node, source, imports)
        receiver = node.child_by_field_name("receiver")
        if name == "_" or (receiver is None and name in ("init", "main")):
            return
        key = expression = name
        is_generic = node.child_by_field_name("type_parameters") is not None
        if receiver:
            owner = text_of(receiver.named_children[0].child_by_field_name("type"), source)
            key, expression, is_generic = (
                f"{owner.lstrip('* ').partition('[')[0]}.{name}",
                f"({owner}).{name}",
                "[" in owner,
            )
        names = [*parameter_names(receiver, source), *parameter_names(node.child_by_field_name("parameters"), source)]
        self.functions.append(Declaration(key, expression, source, node, names, is_generic))

    def _add_types_and_variables(self, node: "Node", source: Source, imports: Mapping[str, str]) -> None:
        for spec in descendants(node, ("type_spec", "var_spec")):
            declared = [text_of(name, source) for name in spec.children_by_field_name("name")]
            kind = spec.child_by_field_name("type")
            if spec.type == "var_spec":
                self.error_variables += [name for name in declared if name.startswith("Err")]
                for name in declared:
                    self._mentions[name] |= _mentions_in(spec, source, imports)
            elif kind and kind.type != "interface_type" and not spec.child_by_field_name("type_parameters"):
                self.types += [name for name in declared if name != "_"]


def parameter_names(parameters: "Node | None", source: Source) -> list[str]:
    names = []
    for declaration in parameters.named_children if parameters else ():
        if declaration.type != "comment":
            own = [text_of(name, source) for name in declaration.children_by_field_name("name")]
            names += ["" if name == "_" else name for name in own] or [""]
    return names


def text_of(node: "Node | None", source: Source) -> str:
    return source.text[node.start_byte : node.end_byte] if node else ""


def descendants(node: "Node", types: tuple[str, ...]) -> Iterator["Node"]:
    """The outermost of these types, in order."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        if current.type in types:
            yield current
        else:
            waiting += reversed(current.named_children)


def _mentions_in(node: "Node", source: Source, imports: Mapping[str, str]) -> set[str]:
    """Names of the package, and those of others as `import/path.Name`."""
    mentions = {f"{imports['.']}.*"} if "." in imports else set()
    for name in descendants(node, _NAMES):
        word, parent = text_of(name, source), name.parent
        if word in imports and parent and parent.type == "selector_expression" and name.type == "identifier":
            mentions.add(f"{imports[word]}.{text_of(parent.child_by_field_name('field'), source)}")
        else:
            mentions.add(word)
    return mentions
