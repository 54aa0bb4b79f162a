"""Checking a tool's verdicts: make the edit in a private copy, and run the project's own tests."""
