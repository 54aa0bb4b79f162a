"""What each command does, with typed arguments and a typed result. Nothing here prints."""
