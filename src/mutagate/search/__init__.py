"""Finding the calls that tell a mutant from the original. docs/suggest.md has the method.

Private: it may change in any release.
"""
