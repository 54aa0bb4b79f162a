"""Reading XML that comes from elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING

from mutagate.system import files
from mutagate.system.errors import Code, MutagateError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read_xml(path: Path, code: Code, remedy: str) -> "Element":
    from defusedxml import DefusedXmlException, ElementTree

    try:
        return ElementTree.fromstring(files.read_bytes(path, files.MAX_REPORT_BYTES), forbid_dtd=True)
    except DefusedXmlException:
        raise MutagateError(code, f"{path}: XML entities and DTDs are refused. {remedy}") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise MutagateError(code, f"{path}: the file is cut short or not XML ({error}). {remedy}") from None
