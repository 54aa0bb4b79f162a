"""Source files: their text, lines and scopes."""
