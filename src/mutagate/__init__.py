"""One mutation-testing gate for every port. The public Python surface is `mutagate.nox.register`."""

__version__ = "0.1.0"
