"""One mutation-testing gate for every port.

The public Python surface is `mutagate.__version__`, `mutagate.nox.register` and the entry point `mutagate.cli.main`.
Everything else is private, and may change in any release.
"""

__all__ = ["__version__"]

__version__ = "0.1.0"
