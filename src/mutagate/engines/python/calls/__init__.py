"""The Python side of the search for inputs: calling the port, and writing tests."""
