"""The Go side of the search for inputs: calling a package, and writing tests."""
