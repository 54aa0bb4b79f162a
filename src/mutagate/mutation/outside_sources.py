"""The source files of a port's language that no gate is responsible for."""

from collections import Counter
from collections.abc import Iterable

from mutagate.adapters import tool_of
from mutagate.project.port import Port
from mutagate.system.text import pluralize, truncate


def sources_outside(port: Port, all_ports: Iterable[Port]) -> list[str]:
    """A file that `exclude` names was left out on purpose."""
    sources = tool_of(port).sources
    peers = [other for other in (port, *all_ports) if tool_of(other).sources.suffixes == sources.suffixes]
    outside = []
    for file in sources.files(port):
        if not any(peer.covers(file) or peer.excludes(file) for peer in peers if peer.holds(file)):
            outside.append(file)
    return outside


def note_on_sources_outside(port: Port, all_ports: Iterable[Port]) -> str:
    """Empty if there are none."""
    files = [port.entry_path(file) for file in sources_outside(port, all_ports)]
    if not files:
        return ""
    counts = Counter("".join(file.partition("/")[:2]) for file in files)
    places = [
        f"{place} ({pluralize(count, 'file')})" if place.endswith("/") else place for place, count in counts.items()
    ]
    listed = truncate(", ".join(places), 500)
    return f"These sources are outside the perimeter: {listed}. Add each to `mutate`, or to `exclude` if that is meant."
