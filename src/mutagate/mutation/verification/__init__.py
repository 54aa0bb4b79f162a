"""Checking a tool's verdicts: make the edit in a throwaway copy, and run the project's own tests."""
