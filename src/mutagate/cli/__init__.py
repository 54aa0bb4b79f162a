"""The command line: parsing arguments, printing, reading keys and choosing an exit code.

Private, except for `main`.
"""

from mutagate.cli.entry_point import INTERRUPTED, main

__all__ = ["INTERRUPTED", "main"]
