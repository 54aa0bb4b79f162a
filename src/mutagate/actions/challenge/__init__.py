"""`challenge`: trying to refute entries, by running their mutants against more than the tests."""
