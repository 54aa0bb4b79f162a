"""Source files: their text, lines and scopes.

Private: it may change in any release.
"""
