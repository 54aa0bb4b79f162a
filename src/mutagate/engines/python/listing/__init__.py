"""Listing a Python file's mutants, with mutmut's operators used as a library."""
